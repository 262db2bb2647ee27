"""Hockey in words: actions, commentary and the table as text."""

from collections.abc import Mapping
from typing import Any

from .cards import beats, card_name
from .state import DEFENCE, GOALIE, MIDFIELD, Action, HockeyState


def place_name(place: int) -> str:
    """Return the name of a face-up place in a rink, such as "defender 0"."""
    return f"midfielder {place - MIDFIELD.start}" if place < DEFENCE.start else f"defender {place - DEFENCE.start}"


def describe(state: HockeyState, row: int, action: int) -> str:
    """Put a legal action in the match `row` into words, before it is played."""
    drawn = card_name(state.drawn[row])
    if action == Action.NOTHING:
        return f"discard {drawn}"
    if action == Action.SHOOT:
        return f"shoot with {drawn}"
    target = card_name(state.rinks[row, 1 - state.to_move[row], action])
    return f"knock out {place_name(action)} ({target}) with {drawn}"


def comment(event: Mapping[str, Any], names: tuple[str, str]) -> str:
    """Return a line of commentary on one event from `events_of`, which calls the players by `names`."""
    player = names[event["player"]]
    score = "-".join(map(str, event.get("score", ())))
    match event["kind"]:
        case "nothing":
            return f"{player} discarded {card_name(event['card'])}"
        case "knockout":
            target = f"{place_name(event['place'])} ({card_name(event['target'])})"
            return f"{player} knocked out {target} with {card_name(event['card'])}"
        case "shot":
            saved = "" if beats(event["card"], event["target"]) else ": saved"
            card, goalie = card_name(event["card"]), card_name(event["target"])
            return f"{player} shot with {card}, and the goalie was {goalie}{saved}"
        case "goal":
            return f"goal for {player}: {score}"
        case "period_end":
            return f"period {event['period']} ends at {score}"
        case _:
            return f"full time: {score}"


def text(state: HockeyState, row: int, periods: int) -> str:
    """Return the table of the match in `row` as lines of text, with player 0's rink at the bottom."""

    def rink(player: int) -> list[str]:
        cards = [f"[{card_name(card) if card else '':>3}]" for card in state.rinks[row, player]]
        goalie = "[ ? ]" if state.rinks[row, player, GOALIE] else "[   ]"
        return [" ".join(cards[MIDFIELD]), "   " + " ".join(cards[DEFENCE]), f"      {goalie}        player_{player}"]

    score = "-".join(map(str, state.score[row]))
    status = "full time" if state.done[row] else f"player_{state.to_move[row]} holds {card_name(state.drawn[row])}"
    heading = f"Period {state.period[row]} of {periods}   {score}   deck {state.deck_size[row]}"
    return "\n".join([heading, *reversed(rink(1)), "-" * 17, *rink(0), status])
