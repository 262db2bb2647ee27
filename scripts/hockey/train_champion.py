"""`bordsport train-champion hockey`."""

from typing import Annotated, Any

import typer

from .. import runs


@runs.with_run_flags
def train_champion(
    start_from: runs.FirstChampion = None,
    matches: Annotated[int | None, typer.Option(help="Matches in each round of self-play.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The rate at the start. It falls to zero.")] = None,
    **flags: Any,
) -> None:
    """Train champion's value network by value iteration on self-play."""
    with runs.training(locals()) as (settings, keywords):
        from ...agents.hockey.champion.training import HockeyChampionLearner
        from ...agents.training.run import run_learner

        done = run_learner(HockeyChampionLearner, "hockey", settings, **keywords)
    runs.show_run(done, flags["as_json"])
