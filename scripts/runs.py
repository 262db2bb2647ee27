"""What the commands that train share: flags, progress and the closing table."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .flags import AsJson, Rules, parse_rules, with_flags
from .output import err, print_json, print_line, print_table, progress_bar, stray_output_to_stderr, with_interval

if TYPE_CHECKING:
    from ..agents.arena.tally import MatchResult
    from ..agents.training.run import Progress, Run

FirstChampion = Annotated[
    str | None,
    typer.Option(help="The network to begin with: champion, a run folder from this command, or the word nothing."),
]


def _run_flags(
    steps: Annotated[
        int | None, typer.Option(help="How many decisions to train on. Raise it to lengthen a run.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="The seed, 0 by default. It gives the same agent on the same CPU.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. Without it, a new one under runs/.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run in --out, or else the latest run.")
    ] = False,
    rule: Rules = None,
    as_json: AsJson = False,
    checkpoints: Annotated[int | None, typer.Option(help="How many times to evaluate and save the agent.")] = None,
    keep_checkpoints: Annotated[
        bool | None, typer.Option("--keep-checkpoints", help="Keep each checkpoint as an agent.")
    ] = None,
    eval_games: Annotated[int | None, typer.Option(help="Games against each opponent at each checkpoint.")] = None,
    final_games: Annotated[int | None, typer.Option(help="Games against each opponent at the end.")] = None,
    threads: Annotated[int | None, typer.Option(help="How many cores to use.")] = None,
) -> None:
    """Declare, for `with_flags`, the flags of the run loop, which every command that trains has."""


with_run_flags = with_flags(_run_flags)


def show_run(done: "Run", as_json: bool) -> None:
    """Print where a finished run's agent is, and its scores."""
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
    """Print a line for each opponent that forfeited games, with the first reason."""
    for name, result in scores.items():
        if lost := result.forfeits[1]:
            print_line(f"{name} forfeited {lost:,} of {result.games:,} games. First: {result.forfeit_reasons[1]}")


@contextmanager
def training(arguments: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Split a command's `arguments`, its `locals()`, into the user's settings and the run loop's keywords. Yield both.

    Within the block the run's progress is shown, and whatever the user's code prints goes to stderr.
    """
    arguments = {**arguments, **arguments["flags"]}
    others = ("game", "agent", "flags", "out", "resume", "rule", "as_json")
    settings = {name: value for name, value in arguments.items() if name not in others and value is not None}
    keywords = {"out": arguments["out"], "resume": arguments["resume"], "rules": parse_rules(arguments["rule"])}
    with stray_output_to_stderr(), _showing_progress() as progress:
        yield settings, keywords | {"progress": progress}


@contextmanager
def _showing_progress() -> Iterator[Callable[["Progress"], None]]:
    """Yield a run's `progress` function, which moves a bar and prints scores. After Ctrl-C, tell how to resume."""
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
