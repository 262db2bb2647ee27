"""`bordsport review`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .flags import AsJson
from .output import print_json, print_line, print_table, progress_bar

if TYPE_CHECKING:
    from ..agents.analysis.review import MatchReview
    from ..envs.records import Record

_COLUMNS, _ROWS = 70, 11


def review(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of match records.", show_default=False)],
    match: Annotated[int, typer.Option(help="Which match in the file, from 1.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Go through a recorded match: the chances, the costliest mistakes, and how much was luck."""
    from ..agents.analysis.review import reviewing
    from ..envs.records import read_record

    record = read_record(file, match)
    work, result = reviewing(record)
    with progress_bar("Reviewing", len(record.actions)) as advance:
        for _ in work:
            advance(1)
    print_json(result()) if as_json else _tell(record, result())


def _tell(record: "Record", found: "MatchReview") -> None:
    from ..agents.analysis.review import costliest, verdict
    from ..envs.records import replay

    home, away = names = record.players
    print_line(f"{home} {record.score[0]}-{record.score[1]} {away}. The chances of {home} above, and of {away} below:")
    for line in _graph([*(move.chances for move in found.moves), found.chances]):
        print_line(line)
    print()
    rows = [(side.name, f"{100 * side.luck:+.0f}", f"{100 * side.loss:.0f}") for side in found.players]
    print_table(("", "luck", "lost by mistakes"), rows)
    print_line(verdict(found, names))
    steps, mistakes = list(replay(record)), costliest(found)
    for move in mistakes:
        print()
        print_line(f"Move {move.number} cost {names[move.player]} {100 * move.loss:.1f} points: {move.words}")
        print_line(f"Better: {move.best_words}")
        for line in record.game.text(steps[move.number - 1].matches.state, 0).splitlines():
            print_line(f"    {line}")
    if not mistakes:
        print_line("Neither side made a mistake worth naming.")


def _graph(chances: Sequence[float]) -> Iterator[str]:
    width = min(len(chances), _COLUMNS)
    heights = [round((_ROWS - 1) * chances[round(at * (len(chances) - 1) / max(width - 1, 1))]) for at in range(width)]
    for row in reversed(range(_ROWS)):
        even = "-" if 2 * row == _ROWS - 1 else " "
        marks = ("#" if min(height, _ROWS // 2) <= row <= max(height, _ROWS // 2) else even for height in heights)
        yield f"{row / (_ROWS - 1):>5.0%} |{''.join(marks)}".rstrip()
    yield f"{'':7}move 0{len(chances) - 1:>{max(width - 6, 2)}}"
