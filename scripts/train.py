"""`bordsport train` and `bordsport exploit`."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .flags import AGENT_HELP, AsJson, GameName, Rules, parse_rules
from .output import err, print_json, print_line, print_table, progress_bar, stray_output_to_stderr, with_interval

if TYPE_CHECKING:
    from ..agents.arena.tally import MatchResult
    from ..agents.training.run import Progress


def _tuned(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Settings (each game has its own tuned defaults)")


Out = Annotated[Path | None, typer.Option(help="The run folder. Without it, a new one under runs/.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint of --out, or the latest run.")]
Steps = Annotated[int | None, typer.Option(help="How many decisions to train on. Raise it to lengthen a resumed run.")]
RunSeed = Annotated[int | None, typer.Option(help="On one machine's CPU, a seed gives one agent. 0 unless given.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N. Without it, a GPU if there is one.")]
FinalGames = Annotated[int | None, _tuned("Games against each opponent at the end.")]
EvalGames = Annotated[int | None, _tuned("Games against each opponent at each checkpoint.")]
Envs = Annotated[int | None, _tuned("Matches played at once.")]
LearningRate = Annotated[float | None, _tuned("At the start; it falls to zero.")]
StartFrom = Annotated[str | None, _tuned("A run folder, or ppo, whose policy to begin with.")]


def train(
    game: GameName,
    opponent: Annotated[
        list[str] | None,
        typer.Option(help="An agent, self or mix. Several, with weights if you like: self=3,heuristic,random."),
    ] = None,
    steps: Steps = None,
    seed: RunSeed = None,
    out: Out = None,
    resume: Resume = False,
    rule: Rules = None,
    device: Device = None,
    as_json: AsJson = False,
    snapshot_share: Annotated[float | None, _tuned("The share of self-play that is against earlier selves.")] = None,
    envs: Envs = None,
    batch_size: Annotated[int | None, _tuned("Matches whose decisions in one step make a minibatch.")] = None,
    rollout: Annotated[int | None, _tuned("Steps between two updates.")] = None,
    epochs: Annotated[int | None, _tuned("Passes over each rollout.")] = None,
    learning_rate: LearningRate = None,
    clip_range: Annotated[float | None, _tuned("The epsilon of PPO's clipped objective.")] = None,
    gamma: Annotated[float | None, _tuned("The discount for each decision.")] = None,
    gae_lambda: Annotated[float | None, _tuned("The lambda of the advantage estimate.")] = None,
    entropy: Annotated[float | None, _tuned("The weight of the entropy bonus at the start.")] = None,
    value_weight: Annotated[float | None, _tuned("The weight of the value loss.")] = None,
    goal_reward: Annotated[float | None, _tuned("Paid for a goal.")] = None,
    win_reward: Annotated[float | None, _tuned("Paid for a win.")] = None,
    width: Annotated[int | None, _tuned("Of the network's hidden layers.")] = None,
    network: Annotated[str | None, _tuned("A torch module of your own: file.py:Class or module:Class.")] = None,
    start_from: StartFrom = None,
    checkpoints: Annotated[int | None, _tuned("How often to evaluate and save.")] = None,
    eval_games: EvalGames = None,
    final_games: FinalGames = None,
    threads: Annotated[int | None, _tuned("How many cores to use.")] = None,
) -> None:
    """Train a PPO agent, and give its scores."""
    settings = _given(locals()) | ({"opponent": ",".join(opponent)} if opponent else {})
    from ..agents.training import run

    with stray_output_to_stderr(), _showing_progress() as progress:
        done = run.train(game, out=out, resume=resume, rules=parse_rules(rule), progress=progress, **settings)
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
    _tell_forfeits(done.scores)


def exploit(
    game: GameName,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP, show_default=False)],
    steps: Steps = None,
    seed: RunSeed = None,
    out: Out = None,
    resume: Resume = False,
    rule: Rules = None,
    device: Device = None,
    as_json: AsJson = False,
    envs: Envs = None,
    learning_rate: LearningRate = None,
    start_from: StartFrom = None,
    eval_games: EvalGames = None,
    final_games: FinalGames = None,
) -> None:
    """Train a best response to a frozen agent. Its score is a lower bound on how exploitable the agent is."""
    settings = _given(locals())
    from ..agents.training import best_response

    with stray_output_to_stderr(), _showing_progress() as progress:
        done = best_response.exploit(
            game, agent, out=out, resume=resume, rules=parse_rules(rule), progress=progress, **settings
        )
    if as_json:
        print_json({"folder": str(done.folder), "steps": done.steps} | asdict(done.result))
        return
    score = with_interval(done.result.score, done.result.ci95)
    print()
    print_line(f"The response in {done.folder} scores {score} against {agent}")
    print_line(f"over {done.result.games:,} games. A stronger response may exist.")
    _tell_forfeits({agent: done.result})


def _tell_forfeits(scores: Mapping[str, "MatchResult"]) -> None:
    for name, result in scores.items():
        if lost := result.forfeits[1]:
            print_line(f"{name} forfeited {lost:,} of {result.games:,} games. First: {result.forfeit_reasons[1]}")


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    """The training settings among a command's arguments that the user has set."""
    others = ("game", "agent", "opponent", "out", "resume", "rule", "as_json")
    return {name: value for name, value in arguments.items() if name not in others and value is not None}


@contextmanager
def _showing_progress() -> Iterator[Callable[["Progress"], None]]:
    from ..agents.text import escaped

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
