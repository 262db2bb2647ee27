"""`bordsport train-champion football`."""

from typing import Annotated

import typer

from ..flags import AsJson, Rules, parse_rules
from ..output import stray_output_to_stderr
from ..runs import EvalGames, FinalGames, Out, Resume, RunSeed, given_settings, show_run, showing_progress


def train_champion(
    steps: Annotated[
        int | None, typer.Option(help="Positions to learn from. Raise it to lengthen a resumed run.")
    ] = None,
    seed: RunSeed = None,
    out: Out = None,
    resume: Resume = False,
    rule: Rules = None,
    as_json: AsJson = False,
    start_from: Annotated[str | None, typer.Option(help="champion, a folder from this command, or nothing.")] = None,
    beam: Annotated[int | None, typer.Option(help="The search's width in self-play.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="After a warm-up; it falls to a twentieth.")] = None,
    td_lambda: Annotated[float | None, typer.Option(help="The lambda of the temporal-difference targets.")] = None,
    variety: Annotated[
        float | None, typer.Option(help="The share of matches with other boards, squads and rules.")
    ] = None,
    stalling: Annotated[float | None, typer.Option(help="The share of a lead in which the staller plays.")] = None,
    checkpoints: Annotated[int | None, typer.Option(help="How often to evaluate and save.")] = None,
    eval_games: EvalGames = None,
    final_games: FinalGames = None,
    threads: Annotated[int | None, typer.Option(help="How many cores to use.")] = None,
) -> None:
    """Train the value network of champion's search by self-play, on your board and squads."""
    settings = given_settings(locals())
    from ...agents.football.champion.learners import training

    with stray_output_to_stderr(), showing_progress() as progress:
        done = training.train_champion(out=out, resume=resume, rules=parse_rules(rule), progress=progress, **settings)
    show_run(done, as_json)
