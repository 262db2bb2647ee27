"""Finds the rows of a squad file that have a cell too many or too few, so that their skills are in the wrong columns.

A row's length alone does not tell: spreadsheets pad rows, and people leave off empty cells at the end. Most shifts
leave a skill empty or a value beyond the header, which the file's reader refuses. The rest show only where a row is
unlike the others.
"""

from collections.abc import Callable, Sequence
from statistics import median_low

from ..core.checks import InputError, short
from .squad import KEEPER_RATINGS, RATINGS

BLANKS = ("", "-", "–", "NA", "N/A", "n/a", "NaN", "nan")  # how people, R and pandas write a missing rating

Row = Sequence[str]


def refuse_shift(header: Row, row: Row, rows: Sequence[Row], outfield: Sequence[Row]) -> None:
    """Raise `InputError` if the cells of `row` look shifted against the `header`.

    `rows` are all the file's footballers, `row` among them, and `outfield` are those who are not keepers.
    """
    first_skill = min(map(header.index, RATINGS))
    ignored = [at for at, column in enumerate(header) if column not in ("name", "role", *RATINGS)]
    # `ignored` are the columns that the reader skips, and `spare` the keeper's skills if this footballer needs none.
    spare = sorted(map(header.index, KEEPER_RATINGS)) if row in outfield else []
    usual = median_low(map(len, rows))

    # A cell too many: the row is long, and a number or part of a name has spilt into a column that is mostly empty.
    if len(row) > max(len(header), usual):
        for at in spare + ignored:
            spilt = (at > first_skill and _cell(row, at)[:1].isdigit()) or (at > 0 and header[at - 1] == "name")
            if spilt and _cell(row, at) and not _most(outfield if at in spare else rows, _fills(at)):
                raise InputError(
                    f"it has {len(row)} cells and the header {len(header)}, and {short(_cell(row, at))} stands "
                    f"under {short(header[at])}; remove the cell too many"
                )

    # A shift by one cell can also leave an outfield player with just the first of the keeper's two skills.
    def has_only_first(cells: Row) -> bool:
        return bool(_cell(cells, spare[0])) and not _cell(cells, spare[1])

    if spare and has_only_first(row) and not _most(outfield, has_only_first):
        given, lacking = (header[at] for at in spare)
        raise InputError(
            f"an outfield player has a {given} rating and no {lacking}, as when a cell too many or too few "
            f"shifts the ratings; check the row, and leave {given} empty"
        )

    # A cell too few: the row ends, with no gap in its skills, just before a column where most rows have a number.
    end = len(row)
    gapless = all(_cell(row, at) for at in range(first_skill, end))
    if end in ignored and gapless and _most(rows, lambda cells: _cell(cells, end)[:1].isdigit()):
        raise InputError(
            f"it has {end} cells and the header {len(header)}, so the ratings may be shifted; "
            f"add the cell that is missing, or a - under {short(header[end])}"
        )


def _cell(row: Row, at: int) -> str:
    """Return the text in column `at`, or "" if that cell is blank or the row ends before it."""
    return "" if at >= len(row) or row[at].strip() in BLANKS else row[at].strip()


def _fills(at: int) -> Callable[[Row], bool]:
    """Return a test of whether a row has something in column `at`."""
    return lambda row: bool(_cell(row, at))


def _most(rows: Sequence[Row], holds: Callable[[Row], bool]) -> bool:
    """Return whether the test `holds` for more than half of the rows."""
    return 2 * sum(map(holds, rows)) > len(rows)
