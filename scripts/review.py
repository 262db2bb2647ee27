"""The command `bordsport review`, and its report in text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .flags import AsJson
from .output import print_json, print_line, print_table, progress_bar, with_interval

if TYPE_CHECKING:
    from ..agents.analysis.review import RecordReview

_COLUMNS, _ROWS = 70, 11  # of the graph, in characters


def review(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of match records.", show_default=False)],
    match: Annotated[int | None, typer.Option(help="Which match in the file, from 1.", show_default="1")] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Instead, give each player's mean loss over all matches, by theme.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Go through a recorded match: the chances, the costliest mistakes, and how much was luck."""
    from ..agents.analysis.review import RecordReview
    from ..envs import InputError
    from ..envs.records import read_record

    if summary:
        if match is not None:
            raise InputError("--summary is of all the matches in the file, so it takes no --match")
        _summarise(file, as_json)
        return
    reviewed = RecordReview(read_record(file, 1 if match is None else match))
    with progress_bar("Reviewing", len(reviewed.record.actions)) as advance:
        for _ in reviewed.work():
            advance(1)
    if as_json:
        print_json(vars(reviewed.result()) | {"mistakes": reviewed.mistakes()})
    else:
        _report(reviewed)


def _summarise(file: Path, as_json: bool) -> None:
    """Print each player's mean loss in a match, in all and by theme."""
    from ..agents.analysis import read_sample
    from ..agents.analysis.summary import PlayerLoss, ThemeLoss, summarise

    sample = read_sample(file)
    with progress_bar("Reviewing", len(sample)) as advance:
        found = summarise(sample, advance)
    if as_json:
        print_json(found)
        return

    def points(mean: PlayerLoss | ThemeLoss) -> str:
        loss = 100 * mean.loss
        return with_interval(loss, [100 * end for end in mean.ci95], 1) if mean.ci95 else f"{loss:.1f}"

    rows = [
        (player.name, f"{player.matches:,}", points(player), *map(points, player.themes)) for player in found.players
    ]
    print_table(("", "matches", "in all", *(part.theme for part in found.players[0].themes)), rows)
    print_line("These are the points that mistakes cost in a match, with 95% intervals. A win is 100 points.")
    print_line("The champion judges them, and favours agents that play as it does. So they are no rating.")


def _report(reviewed: "RecordReview") -> None:
    """Print the graph, the account and the costliest mistakes, in points of which a win has 100."""
    record, found = reviewed.record, reviewed.result()
    home, away = record.players
    print_line(f"{home} {record.score[0]}-{record.score[1]} {away}. The chances of {home} above, and of {away} below:")
    for line in _graph(found.curve()):
        print_line(line)
    print()
    rows = [(side.name, f"{100 * side.luck:+z.0f}", f"{100 * side.loss:.0f}") for side in found.players]
    print_table(("", "luck", "lost by mistakes"), rows)
    print_line(found.verdict(home))
    mistakes = reviewed.mistakes()
    for move in mistakes:
        print()
        print_line(f"Move {move.number} cost {record.players[move.player]} {100 * move.loss:.1f} points: {move.words}")
        print_line(f"Better: {move.best_words}")
        print_line(f"The turn from there was '{move.turn}', and the champion's is '{move.best_turn}'.")
        for line in record.game.text(reviewed.steps[move.number - 1].matches.state, 0).splitlines():
            print_line(f"    {line}")
    if not mistakes:
        print_line("Neither side made a mistake worth naming.")


def _graph(chances: Sequence[float]) -> Iterator[str]:
    """Yield the lines of a graph of the chances, move by move, with bars that rise or fall from the even line."""
    width, last_move, even = min(len(chances), _COLUMNS), len(chances) - 1, _ROWS // 2
    moves = [round(column * last_move / max(width - 1, 1)) for column in range(width)]
    heights = [round((_ROWS - 1) * chances[move]) for move in moves]
    for row in reversed(range(_ROWS)):
        blank = "-" if row == even else " "
        marks = ("#" if min(height, even) <= row <= max(height, even) else blank for height in heights)
        yield f"{row / (_ROWS - 1):>5.0%} |{''.join(marks)}".rstrip()
    yield f"{'':7}move 0{last_move:>{max(width - 6, 2)}}"
