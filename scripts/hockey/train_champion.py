"""`bordsport train-champion hockey`."""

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
    matches: Annotated[int | None, typer.Option(help="Matches in each round of self-play.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="At the start; it falls to zero.")] = None,
    checkpoints: runs.Checkpoints = None,
    keep_checkpoints: runs.KeepCheckpoints = None,
    eval_games: runs.EvalGames = None,
    final_games: runs.FinalGames = None,
    threads: runs.Threads = None,
) -> None:
    """Train champion's value network by value iteration on self-play."""
    with runs.training(locals()) as (settings, keywords):
        from ...agents.hockey.champion.training import HockeyChampionLearner
        from ...agents.training.run import run_learner

        done = run_learner(HockeyChampionLearner, "hockey", settings, **keywords)
    runs.show_run(done, as_json)
