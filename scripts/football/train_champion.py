"""`bordsport train-champion football`."""

from typing import Annotated, Any

import typer

from .. import runs


@runs.with_run_flags
def train_champion(
    start_from: runs.FirstChampion = None,
    beam: Annotated[int | None, typer.Option(help="The search's width in self-play.")] = None,
    learning_rate: Annotated[
        float | None, typer.Option(help="The rate after a warm-up. It falls to a twentieth.")
    ] = None,
    td_lambda: Annotated[float | None, typer.Option(help="The lambda of the temporal-difference targets.")] = None,
    variety: Annotated[
        float | None, typer.Option(help="The share of matches with other boards, squads and rules.")
    ] = None,
    stalling: Annotated[
        float | None, typer.Option(help="The share of the time in which the agent staller plays the leading side.")
    ] = None,
    **flags: Any,
) -> None:
    """Train the value network of champion's search by self-play, on your board and squads."""
    with runs.training(locals()) as (settings, keywords):
        from ...agents.football.champion.learners.training import FootballChampionLearner
        from ...agents.training.run import run_learner

        done = run_learner(FootballChampionLearner, "football", settings, **keywords)
    runs.show_run(done, flags["as_json"])
