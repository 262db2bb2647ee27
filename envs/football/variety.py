"""Boards, squads and rule options drawn from a seed, so that an agent can train on some and be tested on others.

Each function returns plain data that `make_game` and the environments take as rule options.
"""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.chance import Stream, as_seeds, below, next_seeds, random_bits, stream
from ..core.checks import InputError, whole_number
from ..games import make_game
from .board import DEFAULT_BOARD, MAX_FILES, MAX_RANKS, Board
from .game import Football
from .random_squads import column_tables, draw_skills
from .squad import DEFAULT_SQUAD, Member, Squad

__all__ = ["draw_board", "draw_rules", "draw_squads", "resized_board"]

_SIZES = ((7, 9), (7, 13), (9, 11), (9, 13), (9, 13), (9, 15), (11, 15), (11, 17))  # files and ranks
_FEWEST_RANKS = 9  # on fewer, the default lineup would stand on the goal line
_PERCENTAGES = 35, 60, 20, 25  # how often `draw_rules` gives another board, other squads, basic rules, row tackles


def draw_squads(seed: int) -> list[list[dict[str, Any]]]:
    """Return the two squads that the match with this seed has under `squads="random"`."""
    squads = DEFAULT_SQUAD, DEFAULT_SQUAD
    (skills,) = draw_skills(column_tables(squads, squads), as_seeds(seed))
    return _with_skills(squads, skills)


def draw_board(seed: int) -> dict[str, Any]:
    """Return a `resized_board` of one of seven sizes, from 7 × 9 to 11 × 17, none of which is the default."""
    (size,) = below(random_bits(stream(as_seeds(seed), Stream.VARIETY), len(_PERCENTAGES)), len(_SIZES))
    return resized_board(*_SIZES[size])


def draw_rules(seed: int, game: str | Football = "football") -> dict[str, Any]:
    """Return all rule options of `game`, with its board, squads, `advanced` and `row_tackles` varied at random.

    The result always differs from the default game. Other squads are variations of the game's own, and come from two
    draws, so one side may be the stronger. A game with `squads="random"` keeps that option in the other cases.
    """
    if not isinstance(football := make_game(game), Football):
        raise InputError(f"only football has boards and squads to vary, not {football.name}")
    seeds = as_seeds(seed)
    rolls = below(random_bits(stream(seeds, Stream.VARIETY), np.arange(len(_PERCENTAGES))), 100)
    board, squads, basic, row_tackles = (rolls < _PERCENTAGES).tolist()
    options = football.options() | {"advanced": not basic, "row_tackles": row_tackles}
    if board:
        options["board"] = draw_board(seed)
    if squads or not (board or basic or row_tackles):
        tables = column_tables(football.squads, football.squads)
        first, second = draw_skills(tables, np.concatenate([seeds, next_seeds(seeds)]))
        options |= {"squads": _with_skills(football.squads, np.stack([first[0], second[1]])), "lineups": None}
    return options


def resized_board(files: int, ranks: int) -> dict[str, Any]:
    """Return the default board at another size. The keeper's marks stay by the goal, and the lineup stays central.

    Both numbers must be odd, with at least 7 files and 9 ranks. A size that no board can have is an InputError.
    """
    files = whole_number("files", files, DEFAULT_BOARD.files, MAX_FILES)
    ranks = whole_number("ranks", ranks, _FEWEST_RANKS, MAX_RANKS)

    def moved(name: str, forward: int = 0) -> str:
        rank, file = divmod(DEFAULT_BOARD.point(name), DEFAULT_BOARD.files)
        return f"{ascii_lowercase[file + (files - DEFAULT_BOARD.files) // 2]}{rank + forward + 1}"

    keeper, *outfield = DEFAULT_BOARD.start
    return Board(
        files=files,
        ranks=ranks,
        keeper_point=moved(keeper),
        penalty_spot=moved(DEFAULT_BOARD.penalty_spot),
        box=tuple(map(moved, DEFAULT_BOARD.box)),
        start=(moved(keeper), *(moved(name, (ranks - DEFAULT_BOARD.ranks) // 2) for name in outfield)),
    ).to_data()


def _with_skills(squads: Sequence[Squad], skills: Ints) -> list[list[dict[str, Any]]]:
    """Return both squads as plain data, with `skills` [2, 16, 8] in place of their own."""
    return [
        Squad(tuple(map(Member.with_skills, squad.members, side))).to_data()
        for squad, side in zip(squads, skills.tolist(), strict=True)
    ]
