"""A board as plain data. The printed board is lost, so `Board()` is a reconstruction that a user can replace."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from string import ascii_lowercase
from typing import Any, Self

import numpy as np

from ..core.arrays import Ints
from ..core.checks import InputError, items, keyed, one_of, short, whole_number
from .actions import DIRECTIONS, SLOTS, STRIKERS

MIN_FILES, MAX_FILES = 5, 15
MIN_RANKS, MAX_RANKS = 7, 25
MAX_POINTS = 255  # with one more number for "off the board", a point fits in a byte
MAX_MISSING_LINES = 1000
DIAGONALS = ("all", "none", "even", "odd")


@dataclass(frozen=True, kw_only=True)
class Board:
    """Points, lines and marks as player 0 sees them. Player 1's are the same, turned half a circle.

    A point is named by file and rank ("d1"), and numbered `rank * files + file` with both counted from 0. The
    constructor tidies the names, and raises an InputError for a board on which the rules cannot be played.
    """

    files: int = 7
    ranks: int = 11
    diagonals: str = "all"  # the points that have them: "even" is a1, c1, b2 and so on; "odd" is b1, a2 and so on
    missing_lines: tuple[str, ...] = ()  # such as "a1-b2"; the same line turned half a circle is missing too
    keeper_point: str = "d1"
    penalty_spot: str = "d2"
    box: tuple[str, ...] = ("c1", "d1", "e1", "c2", "d2", "e2")
    start: tuple[str, ...] = ("d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", "e5")  # by slot

    def __post_init__(self) -> None:
        self._tidy(
            files=whole_number("files", self.files, MIN_FILES, MAX_FILES),
            ranks=whole_number("ranks", self.ranks, MIN_RANKS, MAX_RANKS),
        )
        self._check_size()
        diagonals = self.diagonals.strip().lower() if isinstance(self.diagonals, str) else self.diagonals
        self._tidy(
            diagonals=one_of("diagonals", diagonals, DIAGONALS),
            keeper_point=self._own_half("keeper_point", [self.keeper_point])[0],
            penalty_spot=self._own_half("penalty_spot", [self.penalty_spot])[0],
            box=self._own_half("box", items("box", self.box)),
            start=self._own_half("start", items("start", self.start, SLOTS)),
        )
        missing = items("missing_lines", self.missing_lines)
        if len(missing) > MAX_MISSING_LINES:
            raise InputError(f"missing_lines may have at most {MAX_MISSING_LINES:,} entries, not {len(missing):,}")
        self._tidy(missing_lines=tuple(self._line(line) for line in missing))
        self._check_marks()
        self._check_lines()

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """Make a board from a mapping like `to_data`'s. Without `diagonals` and `missing_lines` it has every line."""
        optional = ("diagonals", "missing_lines")
        required = [field.name for field in fields(cls) if field.name not in optional]
        return cls(**keyed("the board", data, required, optional))

    def to_data(self) -> dict[str, Any]:
        """Return the fields as a JSON-ready dict."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in values.items()}

    @property
    def size(self) -> int:
        """The number of points, which is also the number that stands for "off the board"."""
        return self.files * self.ranks

    def name(self, point: int) -> str:
        """Return the name of a numbered point, such as "d1"."""
        rank, file = divmod(int(point), self.files)
        return f"{ascii_lowercase[file]}{rank + 1}"

    def point(self, name: Any, key: str = "a point") -> int:
        """Return the number of a named point. If there is none, the InputError says that the name came from `key`."""
        parts = re.fullmatch(r"([a-z])([1-9][0-9]?)", name.strip().lower()) if isinstance(name, str) else None
        if parts:
            file, rank = ascii_lowercase.index(parts[1]), int(parts[2]) - 1
            if file < self.files and rank < self.ranks:
                return rank * self.files + file
        raise InputError(f"{key}: {short(name)} is not a point from a1 to {self.name(self.size - 1)}")

    @cached_property
    def neighbours(self) -> Ints:
        """The next point [size + 1, 8] from each point in each direction, or `size` if no line leads there."""
        table = np.full((self.size + 1, 8), self.size, np.intp)
        for point in range(self.size):
            for direction in range(8):
                table[point, direction] = self._drawn_neighbour(point, direction)
        for line in self.missing_lines:
            ends = np.array([self.point(name) for name in line.split("-")])
            turned = self.size - 1 - ends  # the same line in the other half
            for one, other in ends, ends[::-1], turned, turned[::-1]:
                table[one, table[one] == other] = self.size
        return table

    @cached_property
    def distances(self) -> Ints:
        """The fewest lines [size + 1, size + 1] between two points, or `size` if no way leads there."""
        table = np.full((self.size + 1, self.size + 1), self.size, np.int16)
        np.fill_diagonal(table[:-1, :-1], 0)
        while True:
            shorter = np.minimum(table, table[self.neighbours].min(axis=1) + 1)
            if np.array_equal(shorter, table):
                return table
            table = shorter

    def _drawn_neighbour(self, point: int, direction: int) -> int:
        """Return the next point in a direction, or `size`, as if no line were missing."""
        rank, file = divmod(point, self.files)
        right, up = DIRECTIONS[direction]
        has_diagonals = self.diagonals in ("all", "odd" if (file + rank) % 2 else "even")
        on_board = 0 <= file + right < self.files and 0 <= rank + up < self.ranks
        if on_board and (has_diagonals or right == 0 or up == 0):
            return point + up * self.files + right
        return self.size

    def _tidy(self, **values: Any) -> None:
        """Overwrite fields, although the dataclass is frozen."""
        for key, value in values.items():
            object.__setattr__(self, key, value)

    def _own_half(self, key: str, names: Iterable[Any]) -> tuple[str, ...]:
        """Return `names` in their usual spelling. They must be distinct points in player 0's half."""
        found: list[str] = []
        for given in names:
            point = self.point(given, key)
            name = self.name(point)
            if point // self.files >= self.ranks // 2:
                raise InputError(f"{key}: {name} is not in player 0's half, ranks 1 to {self.ranks // 2}")
            if name in found:
                raise InputError(f"{key}: {name} is there twice")
            found.append(name)
        return tuple(found)

    def _line(self, line: Any) -> str:
        """Return an entry of `missing_lines` in its usual spelling. It must be a line that the board would have."""
        if not isinstance(line, str) or line.count("-") != 1:
            raise InputError(f"missing_lines: a line is written like 'a1-b2', not {short(line)}")
        one, other = (self.point(name, "missing_lines") for name in line.split("-"))
        if all(self._drawn_neighbour(one, direction) != other for direction in range(8)):
            raise InputError(f"missing_lines: no line joins {self.name(one)} and {self.name(other)} to begin with")
        return f"{self.name(one)}-{self.name(other)}"

    def _check_size(self) -> None:
        for key, count in ("files", self.files), ("ranks", self.ranks):
            if count % 2 == 0:
                raise InputError(f"{key} must be odd, so that the board has a centre point, not {count}")
        if self.size > MAX_POINTS:
            raise InputError(f"files × ranks may be at most {MAX_POINTS}, not {self.files} × {self.ranks}")

    def _check_marks(self) -> None:
        """Check the keeper point, the penalty spot, the box and the keeper's start against each other."""
        if self.point(self.keeper_point) >= self.files:
            raise InputError(f"keeper_point must be on the goal line, rank 1, not {self.keeper_point}")
        if self.penalty_spot == self.keeper_point:
            raise InputError("penalty_spot must not be the keeper point")
        for key, name in ("keeper_point", self.keeper_point), ("penalty_spot", self.penalty_spot):
            if name not in self.box:
                raise InputError(f"box must include the {key}, {name}")
        for corner in self.name(0), self.name(self.files - 1):
            if corner in self.box:
                raise InputError(f"box must not include {corner}, the corner point that crosses come from")
        if self.start[0] != self.keeper_point:
            raise InputError(f"start must begin with the keeper point, {self.keeper_point}, not {self.start[0]}")

    def _check_lines(self) -> None:
        """Check that every point can be reached, and that both strikers can kick off."""
        centre = self.size // 2
        cut_off = np.flatnonzero(self.distances[centre, :-1] == self.size)
        if len(cut_off):
            raise InputError(f"missing_lines: no way is left from the centre to {self.name(cut_off[0])}")
        for slot in STRIKERS:
            if self.distances[centre, self.point(self.start[slot])] != 1:
                raise InputError(
                    f"start: the last two points are the strikers', who kick off, "
                    f"so a line must join {self.start[slot]} to the centre, {self.name(centre)}"
                )


DEFAULT_BOARD = Board()
