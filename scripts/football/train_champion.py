"""`bordsport train-champion football`."""

from typing import Annotated

import typer

from .. import runs
from ..flags import AsJson, Rules


def train_champion(
    steps: Annotated[int | None, typer.Option(help="Positions to learn from. Raise it to lengthen a run.")] = None,
    seed: runs.RunSeed = None,
    out: runs.Out = None,
    resume: runs.Resume = False,
    rule: Rules = None,
    as_json: AsJson = False,
    start_from: runs.FirstChampion = None,
    beam: Annotated[int | None, typer.Option(help="The search's width in self-play.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="After a warm-up; it falls to a twentieth.")] = None,
    td_lambda: Annotated[float | None, typer.Option(help="The lambda of the temporal-difference targets.")] = None,
    variety: Annotated[
        float | None, typer.Option(help="The share of matches with other boards, squads and rules.")
    ] = None,
    stalling: Annotated[float | None, typer.Option(help="The share of a lead in which the staller plays.")] = None,
    checkpoints: runs.Checkpoints = None,
    keep_checkpoints: runs.KeepCheckpoints = None,
    eval_games: runs.EvalGames = None,
    final_games: runs.FinalGames = None,
    threads: runs.Threads = None,
) -> None:
    """Train the value network of champion's search by self-play, on your board and squads."""
    with runs.training(locals()) as (settings, keywords):
        from ...agents.football.champion.learners.training import FootballChampionLearner
        from ...agents.training.run import run_learner

        done = run_learner(FootballChampionLearner, "football", settings, **keywords)
    runs.show_run(done, as_json)
