"""`bordsport distil football`."""

from typing import Annotated, Any

import typer

from .. import runs


@runs.with_run_flags
def distil(
    start_from: Annotated[
        str | None, typer.Option(help="The policy to begin with: ppo-v0, ppo or a run folder.")
    ] = None,
    width: Annotated[int | None, typer.Option(help="The new network's width, at least that of the old one.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The rate after a warm-up. It falls to zero.")] = None,
    temperature: Annotated[float | None, typer.Option(help="The entropy bonus at the start, in goals.")] = None,
    **flags: Any,
) -> None:
    """Teach a policy network by champion's value of every action. `train --start-from` can go on from it."""
    with runs.training(locals()) as (settings, keywords):
        from ...agents.football.champion.learners.distillation import DistillationLearner
        from ...agents.training.run import run_learner

        done = run_learner(DistillationLearner, "football", settings, **keywords)
    runs.show_run(done, flags["as_json"])
