"""The command `bordsport advise football`, and its report in text."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..flags import AGENT_HELP, AsJson, Rules, Seed, parse_rules
from ..output import print_json, print_line, print_table, stray_output_to_stderr, with_interval


def _number(text: str) -> Any:
    return typer.Option(metavar="N", help=text, show_default=False)


def advise(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A position in JSON or YAML, or match records.", show_default=False)
    ],
    match: Annotated[int | None, _number("In records: which match, from 1.")] = None,
    move: Annotated[int | None, _number("In a record: advise in place of this move, as replay numbers them.")] = None,
    minute: Annotated[int | None, _number("In a record: advise from the start of this turn.")] = None,
    agent: Annotated[str, typer.Option(help=f"The agent to ask. {AGENT_HELP}")] = "champion:deep",
    rollouts: Annotated[
        int | None,
        _number("Find the worth by playing so many matches on. By default 400, or the agent's own estimate."),
    ] = None,
    turns: Annotated[int, typer.Option(metavar="N", help="How many of the best turns a champion lists.")] = 3,
    rule: Rules = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Give the best plays for a turn of Football, with their costs, chance of a goal, value and alternatives."""
    from ...agents.analysis import advise_football
    from ...envs.games import make_game

    make_game("football", **(rules := parse_rules(rule)))  # so that no rule is taken for one of the other keywords
    with stray_output_to_stderr():
        advice = advise_football(
            file, agent=agent, match=match, move=move, minute=minute, rollouts=rollouts, turns=turns, seed=seed, **rules
        )
    if as_json:
        print_json(advice)
        return
    for line in [*advice.table.splitlines(), ""]:
        print_line(line)
    print_table(("play", "cost", "left"), [(play.words, str(play.cost), str(play.points_left)) for play in advice.line])
    print_line("")
    print_line(f"Play: {advice.play}")
    if advice.ends_in:
        print_line(f"The turn ends in {advice.ends_in}.")
    if advice.goal_chance:
        print_line(f"Chance of a goal: {advice.goal_chance:.0%}")
    if advice.worth is None:
        return
    if advice.ci95:
        player = advice.stand_in or agent
        worth = f"{with_interval(advice.worth, advice.ci95)}, over {advice.rollouts:,} matches that {player} played on"
    else:
        worth = f"{advice.worth:.3f}, as {agent} estimates it"
    print_line(f"Worth: {worth}")
    print_line(f"That is player_{advice.position['to_move']}'s expected result (win 1, draw 0.5, loss 0).")
    if advice.turns:
        _print_turns(advice, agent)


def _print_turns(advice: Any, agent: str) -> None:
    """Print a table of the advice's best turns, and say so if the agent's line is not the first of them."""
    rows = [(turn.play, f"{turn.goal_chance:.0%}", f"{turn.value:.3f}") for turn in advice.turns]
    print_line("")
    print_table(("best turns", "goal", "worth"), rows)
    first = advice.turns[0].actions
    if first != [play.action for play in advice.line[: len(first)]]:
        print_line(f"The line above differs from the first of these, as {agent} searches again after each play.")
