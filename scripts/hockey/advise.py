"""The command `bordsport advise hockey`, and its report in text."""

from typing import Annotated, Any

import typer

from ..flags import AsJson
from ..output import out, print_json, print_table


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def advise(
    drawn: Annotated[str, _option("CARD", "The card in your hand, such as 9, J, 11, knekt or 10H.")],
    midfield: Annotated[str, _option("CARDS", "The opposing midfield from left to right, with - for a gap: 3,-,J.")],
    defence: Annotated[str, _option("CARDS", "The opposing defence, likewise: -,6.", "--defence", "--defense")],
    deck: Annotated[
        int | None, _option("N", "Cards left in the deck after your draw.", "--deck", "--deck-size")
    ] = None,
    score: Annotated[str | None, _option("GOALS", "Your goals and then theirs: 2-1.")] = None,
    period: Annotated[int | None, _option("N", "The period being played.")] = None,
    own_midfield: Annotated[str | None, _option("CARDS", "Your own midfield.")] = None,
    own_defence: Annotated[str | None, _option("CARDS", "Your own defence.", "--own-defence", "--own-defense")] = None,
    seen: Annotated[
        list[str] | None, _option("CARDS", "Some or all of this period's discards. May be repeated.")
    ] = None,
    periods: Annotated[int, typer.Option(metavar="N", help="Periods in the match.")] = 3,
    as_json: AsJson = False,
) -> None:
    """List your legal plays at a real Hockey table, best first, with the table as it was understood."""
    from ...agents.hockey.analysis.advice import advise_hockey

    advice = advise_hockey(
        drawn,
        midfield,
        defence,
        deck=deck,
        score=score,
        period=period,
        own_midfield=own_midfield,
        own_defence=own_defence,
        seen=",".join(seen or ()),
        periods=periods,
    )
    if as_json:
        print_json(advice)
        return
    out.print(advice.table, end="\n\n", soft_wrap=True)
    rows = [(play.play, f"{play.goal_chance:.0%}", f"{play.worth:.3f}") for play in advice.plays]
    print_table(("play", "chance of a goal", "worth"), rows)
    source = "exact under best play" if advice.exact else "as the champion estimates it"
    out.print(f"\nWorth is your expected result (win 1, draw 0.5, loss 0), {source}.", soft_wrap=True)
    if advice.assumed:
        out.print("Assumed:", *(f"- {line}" for line in advice.assumed), sep="\n")
