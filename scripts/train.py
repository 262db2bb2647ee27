"""`bordsport train` and `bordsport exploit`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from .flags import AGENT_HELP, GameName, parse_rules
from .output import print_json, print_line, progress_bar, stray_output_to_stderr, with_interval
from .runs import (
    show_run,
    tell_forfeits,
    training,
    with_run_flags,
)


def _tuned(text: str) -> Any:
    """Return an option whose default is each game's own, which `--help` lists apart."""
    return typer.Option(help=text, rich_help_panel="Settings (each game has its own tuned defaults)")


Device = Annotated[str | None, typer.Option(help="Where to train: cpu, which is the default, cuda or cuda:N.")]
Envs = Annotated[int | None, _tuned("How many matches are played side by side.")]
LearningRate = Annotated[float | None, _tuned("The learning rate at the start. It falls to zero.")]
StartFrom = Annotated[str | None, _tuned("A run folder, or ppo, whose policy to begin with.")]


@with_run_flags
def train(
    game: GameName,
    opponent: Annotated[
        list[str] | None,
        typer.Option(help="Whom to train against: an agent, self, mix, or a weighted list such as self=3,heuristic."),
    ] = None,
    device: Device = None,
    snapshot_share: Annotated[float | None, _tuned("The share of self-play that is against old checkpoints.")] = None,
    envs: Envs = None,
    batch_size: Annotated[int | None, _tuned("The most decisions in a minibatch.")] = None,
    rollout: Annotated[int | None, _tuned("The environment steps between two updates.")] = None,
    epochs: Annotated[int | None, _tuned("How many passes an update makes over the rollout.")] = None,
    learning_rate: LearningRate = None,
    clip_range: Annotated[float | None, _tuned("The epsilon of PPO's clipped objective.")] = None,
    gamma: Annotated[float | None, _tuned("The discount for each decision.")] = None,
    gae_lambda: Annotated[float | None, _tuned("The lambda of the advantage estimate.")] = None,
    entropy: Annotated[float | None, _tuned("The weight of the entropy bonus at the start.")] = None,
    value_weight: Annotated[float | None, _tuned("The weight of the value loss.")] = None,
    goal_reward: Annotated[float | None, _tuned("The reward for a goal, and the penalty for conceding one.")] = None,
    win_reward: Annotated[float | None, _tuned("The reward for a win, and the penalty for a loss.")] = None,
    shaping: Annotated[float | None, _tuned("The weight of the game's own shaping reward, if it has one.")] = None,
    width: Annotated[int | None, _tuned("The width of the network's hidden layers.")] = None,
    network: Annotated[str | None, _tuned("A torch module of your own: file.py:Class or module:Class.")] = None,
    start_from: StartFrom = None,
    **flags: Any,
) -> None:
    """Train a PPO agent, and give its scores."""
    with training(locals() | {"opponent": ",".join(opponent) if opponent else None}) as (settings, keywords):
        from .. import agents

        done = agents.train(game, **keywords, **settings)
    show_run(done, flags["as_json"])


@with_run_flags
def exploit(
    game: GameName,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP, show_default=False)],
    device: Device = None,
    envs: Envs = None,
    learning_rate: LearningRate = None,
    start_from: StartFrom = None,
    bound: Annotated[
        bool, typer.Option("--bound", help="Train nothing, but give an upper bound on any strategy's score.")
    ] = False,
    games: Annotated[int | None, typer.Option(help="The matches that --bound is a mean over. Default: 30.")] = None,
    **flags: Any,
) -> None:
    """Train a best response to a frozen agent. Its score is a lower bound on how exploitable the agent is."""
    from ..envs import InputError

    flags |= {"device": device, "envs": envs, "learning_rate": learning_rate, "start_from": start_from}
    if bound:
        _bound(game, agent, games, flags)
        return
    if games is not None:
        raise InputError("--games goes with --bound; for a trained response, use --final-games")
    with training({"flags": flags}) as (settings, keywords):
        from .. import agents

        done = agents.exploit(game, agent, **keywords, **settings)
    if flags["as_json"]:
        print_json({"folder": str(done.folder), "steps": done.steps} | asdict(done.result))
        return
    score = with_interval(done.result.score, done.result.ci95)
    print()
    print_line(f"The response in {done.folder} scores {score} against {agent}")
    print_line(f"over {done.result.games:,} games. A stronger response may exist.")
    tell_forfeits({agent: done.result})


def _bound(game: str, agent: str, games: int | None, flags: dict[str, Any]) -> None:
    """Do the work of `exploit --bound`, given the command's other `flags`. Those for training are refused."""
    from ..agents.arena.bound import DEFAULT_GAMES, exploit_bound
    from ..envs import InputError, make_game

    for name, value in flags.items():
        if name not in ("seed", "rule", "as_json", "threads") and value is not None and value is not False:
            raise InputError(f"--bound trains nothing, so --{name.replace('_', '-')} does not apply")
    games, rules = DEFAULT_GAMES if games is None else games, parse_rules(flags["rule"])
    with stray_output_to_stderr(), progress_bar("Bounding", games) as advance:
        options = {"seed": flags["seed"] or 0, "jobs": flags["threads"], "progress": advance}
        result = exploit_bound(make_game(game, **rules), agent, games=games, **options)
    if flags["as_json"]:
        print_json(result)
        return
    figure = with_interval(result.upper_bound, result.upper_ci95, digits=4)
    print_line(f"No strategy can expect to score more than {figure} against {agent}.")
    print_line(f"The bound is a mean over {result.games:,} games, with its 95% interval. The best score may be lower.")
