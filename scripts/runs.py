"""What the commands that train share: flags, progress and the closing table."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .output import err, print_json, print_line, print_table, progress_bar, with_interval

if TYPE_CHECKING:
    from ..agents.arena.tally import MatchResult
    from ..agents.training.run import Progress, Run

Out = Annotated[Path | None, typer.Option(help="The run folder. Without it, a new one under runs/.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint of --out, or the latest run.")]
RunSeed = Annotated[int | None, typer.Option(help="On one machine's CPU, a seed gives one agent. 0 unless given.")]
FinalGames = Annotated[int | None, typer.Option(help="Games against each opponent at the end.")]
EvalGames = Annotated[int | None, typer.Option(help="Games against each opponent at each checkpoint.")]


def show_run(done: "Run", as_json: bool) -> None:
    if as_json:
        print_json(asdict(done) | {"folder": str(done.folder)})
        return
    print()
    print_line(f"The agent is in {done.agent}: {done.steps:,} decisions in {done.seconds:.0f} s")
    print()
    rows = [
        (name, f"{r.games:,}", with_interval(r.score, r.ci95), f"{r.goals_for:.2f}", f"{r.goals_against:.2f}")
        for name, r in done.scores.items()
    ]
    print_table(("against", "games", "score (95% interval)", "goals for", "goals against"), rows)
    tell_forfeits(done.scores)


def tell_forfeits(scores: Mapping[str, "MatchResult"]) -> None:
    for name, result in scores.items():
        if lost := result.forfeits[1]:
            print_line(f"{name} forfeited {lost:,} of {result.games:,} games. First: {result.forfeit_reasons[1]}")


def given_settings(arguments: dict[str, Any]) -> dict[str, Any]:
    """The training settings among a command's arguments that the user has set."""
    others = ("game", "agent", "opponent", "out", "resume", "rule", "as_json")
    return {name: value for name, value in arguments.items() if name not in others and value is not None}


@contextmanager
def showing_progress() -> Iterator[Callable[["Progress"], None]]:
    from ..agents.storage.display import escaped

    advance: Callable[[int], None] | None = None
    folder, shown = "", 0

    def show(progress: "Progress") -> None:
        nonlocal advance, folder, shown
        if advance is None:
            folder = escaped(str(progress.folder))
            err.print(f"Training in {folder}, on {progress.device}", soft_wrap=True)
            advance = stack.enter_context(progress_bar("Training", progress.total))
        advance(progress.steps - shown)
        shown = progress.steps
        if progress.rows:
            scores = ", ".join(f"{row['score']:.3f} against {escaped(row['opponent'])}" for row in progress.rows)
            err.print(
                f"{progress.steps:>12,} decisions {progress.rows[0]['seconds']:5.0f} s   {scores}", soft_wrap=True
            )

    try:
        with ExitStack() as stack:
            yield show
    except KeyboardInterrupt:
        if folder:
            advice = f"--resume --out {shlex.quote(folder)}"
            err.print(f"Stopped. To go on from the last checkpoint, add {advice}", soft_wrap=True)
        raise
