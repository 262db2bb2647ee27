"""Hockey in words: the names of cards and places that every command and the page use, commentary, and the table."""

from collections.abc import Mapping
from typing import Any

from .cards import RANK_NAMES, beats, card_name
from .state import DEFENCE, GOALIE, MIDFIELD, Action, HockeyState

PLACE_NAMES = {  # by the action that empties the place
    Action.MIDFIELD_0.value: "left midfielder",
    Action.MIDFIELD_1.value: "centre midfielder",
    Action.MIDFIELD_2.value: "right midfielder",
    Action.DEFENCE_0.value: "left defender",
    Action.DEFENCE_1.value: "right defender",
    Action.SHOOT.value: "goalie",
}
_SIGNS = str.maketrans("CDHS", "♣♦♥♠")


def with_sign(card: str) -> str:
    """Turn a card's name in a position into its name for people, in which the suit is a sign: 8♥ for 8H."""
    return card.translate(_SIGNS)


def card_words(card: int) -> str:
    """Return a card's name for people, such as "8♥"."""
    return with_sign(card_name(card))


def rank_words(card: int) -> str:
    """Return a card's rank, such as "J", which names it where only plain ASCII will do. Suits never matter."""
    return RANK_NAMES[int(card) >> 2]


def describe(state: HockeyState, row: int, action: int) -> str:
    """Put a legal action in the match `row` into words, before it is played."""
    drawn = card_words(state.drawn[row])
    if action == Action.NOTHING:
        return f"discard {drawn}"
    if action == Action.SHOOT:
        return f"shoot with {drawn}"
    target = card_words(state.rinks[row, 1 - state.to_move[row], action])
    return f"knock out the {PLACE_NAMES[action]} ({target}) with {drawn}"


def comment(event: Mapping[str, Any], names: tuple[str, str]) -> str:
    """Return a line of commentary on one event from `events_of`, which calls the players by `names`."""
    player = names[event["player"]]
    score = "-".join(map(str, event.get("score", ())))
    match event["kind"]:
        case "nothing":
            return f"{player} discarded {card_words(event['card'])}"
        case "knockout":
            target = f"the {PLACE_NAMES[event['place']]} ({card_words(event['target'])})"
            return f"{player} knocked out {target} with {card_words(event['card'])}"
        case "shot":
            saved = "" if beats(event["card"], event["target"]) else ": saved"
            card, goalie = card_words(event["card"]), card_words(event["target"])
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
        cards = [f"[{rank_words(card) if card else '':^3}]" for card in state.rinks[row, player]]
        goalie = "[ ? ]" if state.rinks[row, player, GOALIE] else "[   ]"
        return [" ".join(cards[MIDFIELD]), "   " + " ".join(cards[DEFENCE]), f"      {goalie}        player_{player}"]

    score = "-".join(map(str, state.score[row]))
    status = "full time" if state.done[row] else f"player_{state.to_move[row]} holds {rank_words(state.drawn[row])}"
    heading = f"Period {state.period[row]} of {periods}   {score}   deck {state.deck_size[row]}"
    return "\n".join([heading, *reversed(rink(1)), "-" * 17, *rink(0), status])
