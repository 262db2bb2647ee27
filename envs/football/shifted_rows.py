"""Rows of a squad file that have a cell too many or too few, so that their ratings stand in the wrong columns.

Length alone does not tell: spreadsheets pad rows, and people leave off empty cells at the end. Most shifts leave a
rating empty or a value beyond the header. The rest show only where a row is unlike the others.
"""

from collections.abc import Callable, Sequence
from statistics import median_low

from ..core.checks import InputError, short
from .squad import KEEPER_RATINGS, RATINGS

BLANKS = ("", "-", "–", "NA", "N/A", "n/a", "NaN", "nan")  # how people, R and pandas write a missing rating

Row = Sequence[str]


def refuse_shift(header: Row, row: Row, rows: Sequence[Row], outfield: Sequence[Row]) -> None:
    """`row` is one of `rows`, and `outfield` are those that are no keeper's."""
    first_rating = min(map(header.index, RATINGS))
    ignored = [at for at, column in enumerate(header) if column not in ("name", "role", *RATINGS)]
    spare = sorted(map(header.index, KEEPER_RATINGS)) if row in outfield else []
    usual = median_low(map(len, rows))

    if len(row) > max(len(header), usual):
        for at in spare + ignored:
            spilt = (at > first_rating and _cell(row, at)[:1].isdigit()) or (at > 0 and header[at - 1] == "name")
            if spilt and _cell(row, at) and not _most(outfield if at in spare else rows, _fills(at)):
                raise InputError(
                    f"it has {len(row)} cells and the header {len(header)}, and {short(_cell(row, at))} stands "
                    f"under {short(header[at])}; remove the cell too many"
                )

    def one_of_two(cells: Row) -> bool:
        return bool(_cell(cells, spare[0])) and not _cell(cells, spare[1])

    if spare and one_of_two(row) and not _most(outfield, one_of_two):
        given, lacking = (header[at] for at in spare)
        raise InputError(
            f"an outfield player has a {given} rating and no {lacking}, as when a cell too many or too few "
            f"shifts the ratings; check the row, and leave {given} empty"
        )

    end = len(row)
    gapless = all(_cell(row, at) for at in range(first_rating, end))
    if end in ignored and gapless and _most(rows, lambda cells: _cell(cells, end)[:1].isdigit()):
        raise InputError(
            f"it has {end} cells and the header {len(header)}, so the ratings may be shifted; "
            f"add the cell that is missing, or a - under {short(header[end])}"
        )


def _cell(row: Row, at: int) -> str:
    return "" if at >= len(row) or row[at].strip() in BLANKS else row[at].strip()


def _fills(at: int) -> Callable[[Row], bool]:
    return lambda row: bool(_cell(row, at))


def _most(rows: Sequence[Row], holds: Callable[[Row], bool]) -> bool:
    return 2 * sum(map(holds, rows)) > len(rows)
