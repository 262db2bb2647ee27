"""Hockey as a picture: the cards laid out on a rink.

It is drawn from the public position, so it cannot show a hidden card. Throughout, `bottom` is the player whose rink is
nearest the viewer, and the private functions return SVG elements as text.
"""

from collections.abc import Mapping
from typing import Any

from ..core.scene import (
    GOLD,
    INK,
    MIDDLE,
    MUTED,
    PAPER,
    SIDE_COLOURS,
    SLATE,
    Scene,
    banner,
    token,
    verdict,
    with_scoreboard,
)
from ..core.svg import Picture, at, box, circle, lines, tag, text
from .cards import RANK_NAMES, beats, card_name
from .state import GOALIE, Action
from .words import card_words

CARD_WIDTH, CARD_HEIGHT = 68, 88

_CENTRE, _RINK_WIDTH, _RINK_HEIGHT = 378, 464, 628  # the height of the centre line, and the size of the ice
_ICE, _FAINT, _RED = "#eef6fc", "#5d748c", "#c81e2e"
_PLACES = {  # across and back from the centre spot
    Action.MIDFIELD_0: (-86, 56),
    Action.MIDFIELD_1: (0, 56),
    Action.MIDFIELD_2: (86, 56),
    Action.DEFENCE_0: (-43, 156),
    Action.DEFENCE_1: (43, 156),
    Action.SHOOT: (0, 256),
}
_SUITS = {
    "H": "M0 9C-15-2-8-14 0-5C8-14 15-2 0 9z",
    "D": "M0-10L8 0L0 10L-8 0z",
    "S": "M0-10C-15 1-7 10-1 4L-3.5 10H3.5L1 4C7 10 15 1 0-10z",
    "C": "M-2-1.5A4.6 4.6 0 1 1 2-1.5A4.6 4.6 0 1 1 1 4L3.5 10H-3.5L-1 4A4.6 4.6 0 1 1-2-1.5z",
}


def place_centre(player: int, place: int, bottom: int) -> tuple[float, float]:
    """Return the (x, y) of a place in a player's rink. A place has the number of the action that empties it."""
    across, back = _PLACES[Action(place)]
    return MIDDLE + across, _CENTRE + (back if player == bottom else -back)


def hand_centre(player: int, bottom: int) -> tuple[float, float]:
    """Return the (x, y) at which a player holds the drawn card."""
    return MIDDLE + 180, _CENTRE + (84 if player == bottom else -84)


def unseen_centre(column: int) -> tuple[float, float]:
    """Return the (x, y) of the count of a rank's unseen cards. The twos are in column 0."""
    return 82 + 31 * column, 743


def rink_cards(position: Mapping[str, Any], player: int) -> dict[int, str | None]:
    """Return the name of the card in each of a player's face-up places, or None, by the action that empties it."""
    rink = position["rinks"][player]
    return dict(enumerate(rink["midfield"] + rink["defence"], Action.MIDFIELD_0))


def picture(position: Mapping[str, Any], result: int, periods: int, scene: Scene) -> Picture:
    """Draw a position, and the last play in `scene.events`. `result` is as in `State`, and shown at full time."""
    plays = [number for number, event in enumerate(scene.events) if "card" in event]
    latest = {event["kind"]: event for event in scene.events[plays[-1] :]} if plays else {}
    # H4: a match can end with a shot that leaves no card for a new goalie.
    unguarded = 1 - latest["shot"]["player"] if "shot" in latest and sum(position["unseen"]) < 2 else None
    rinks = [_rink(position, player, player != unguarded, scene.bottom) for player in (0, 1)]
    parts = [_ice(), *rinks, _deck(position["deck_size"])]
    if "shot" in latest:
        parts.append(_shot(latest["shot"], scene.bottom))
    if "knockout" in latest and "period_end" not in latest:
        parts.append(_knockout(latest["knockout"], scene.bottom))
    if position["over"]:
        parts.append(verdict(_CENTRE, scene, result))
    else:
        parts.append(_hand(position, scene.bottom))
    parts += [text(MIDDLE, 708, _caption(latest, scene), 15, PAPER, room=456), _unseen(position["unseen"])]
    at_full_time = position["over"] and not position["drawn"]  # A player who forfeits still holds a card.
    clock = "Full time" if at_full_time else f"Period {position['period']} of {periods}"
    ends = ["bottom rink" if player == scene.bottom else "top rink" for player in (0, 1)]
    return with_scoreboard(position, scene, clock, ends, *parts)


def _ice() -> str:
    half = _RINK_WIDTH / 2
    marks = [
        box(0, 0, _RINK_WIDTH, _RINK_HEIGHT, rx=72, fill=_ICE, stroke="#8fa6bd", stroke_width=3),
        lines([(-half, 0, half, 0)], stroke="#ec9aa2", stroke_width=5),
        lines([(-half, y, half, y) for y in (-106, 106)], stroke="#a9c6f2", stroke_width=5),
        circle(0, 0, 52, fill="none", stroke="#a9c6f2", stroke_width=2),
    ]
    for end in -1, 1:
        crease = tag("path", d="M-70 0a70 70 0 0 0 140 0z", fill="#c9e0f7")
        marks.append(at(0, end * (_RINK_HEIGHT / 2 - 2), crease, turn=90 + 90 * end))
        for side in -150, 150:
            marks += [
                circle(side, end * 236, 46, fill="none", stroke="#f3c3c8", stroke_width=2),
                circle(side, end * 236, 4, fill="#f3c3c8"),
            ]
    return at(MIDDLE, _CENTRE, *marks)


def _face(card: str, edge: str, edge_width: float = 2.5) -> str:
    """Draw a card face up around the origin, with a border in the colour `edge`."""
    colour = _RED if card[-1] in "DH" else INK
    return (
        box(0, 0, CARD_WIDTH, CARD_HEIGHT, rx=7, fill=PAPER, stroke=edge, stroke_width=edge_width)
        + text(0, -15, card[:-1], 32, colour, bold=True)
        + at(0, 21, tag("path", d=_SUITS[card[-1]], fill=colour), scale=1.3)
    )


def _back(colour: str) -> str:
    card = box(0, 0, CARD_WIDTH, CARD_HEIGHT, rx=7, fill=colour, stroke=PAPER, stroke_width=1.5)
    return card + box(0, 0, CARD_WIDTH - 10, CARD_HEIGHT - 10, rx=4, fill="none", stroke=PAPER, stroke_opacity=0.5)


def _gap() -> str:
    return box(0, 0, CARD_WIDTH, CARD_HEIGHT, rx=7, fill="none", stroke=_FAINT, stroke_dasharray="5 5")


def _rink(position: Mapping[str, Any], player: int, guarded: bool, bottom: int) -> str:
    """Draw a player's six places. Unless the rink is `guarded`, the goalie's is empty."""
    colour, mark = SIDE_COLOURS[player], token(player, 11 - CARD_WIDTH / 2, CARD_HEIGHT / 2 - 11, 6)
    cards = [
        at(*place_centre(player, place, bottom), _face(card, colour) + mark if card else _gap())
        for place, card in rink_cards(position, player).items()
    ]
    goalie = _back(colour) + token(player, 0, -9, 17) + text(0, -9, "?", 22, PAPER, bold=True)
    goalie += text(0, 25, "goalie", 13, PAPER)
    return "".join([*cards, at(*place_centre(player, GOALIE, bottom), goalie if guarded else _gap())])


def _deck(size: int) -> str:
    pile = [at(-1.5 * layer, -1.5 * layer, _back(SLATE)) for layer in range(min(size, 1 + size // 10))]
    top, colour = -1.5 * max(len(pile) - 1, 0), PAPER if pile else _FAINT
    count = text(top, top - 10, size, 26, colour, bold=True) + text(top, top + 19, "in deck", 12, colour)
    return at(MIDDLE - 178, _CENTRE, *pile or [_gap()], count)


def _hand(position: Mapping[str, Any], bottom: int) -> str:
    plate = box(0, 10, CARD_WIDTH + 14, CARD_HEIGHT + 34, rx=11, fill=GOLD)
    card = _face(position["drawn"], SIDE_COLOURS[position["to_move"]])
    label = token(position["to_move"], -28, 58, 6) + text(8, 58, "drawn", 13, INK, bold=True)
    return at(*hand_centre(position["to_move"], bottom), plate, card, label)


def _knockout(event: Mapping[str, Any], bottom: int) -> str:
    """Draw the card that has just been knocked out, faint and crossed out."""
    ghost = tag("g", _face(card_name(event["target"]), "none"), opacity=0.3)
    cross = lines([(-20, -26, 20, 26), (20, -26, -20, 26)], stroke=_FAINT, stroke_width=4, stroke_linecap="round")
    return at(*place_centre(1 - event["player"], event["place"], bottom), ghost, cross)


def _shot(event: Mapping[str, Any], bottom: int) -> str:
    """Draw the shot's card, the old goalie that it turned over and the outcome, beside the new goalie."""
    shooter, scored = event["player"], bool(beats(event["card"], event["target"]))
    x, y = place_centre(1 - shooter, GOALIE, bottom)
    cards = [
        at(across, -8, _face(card_name(event[key]), SIDE_COLOURS[owner]), scale=0.7) + text(across, 35, label, 12, INK)
        for across, key, owner, label in ((-134, "card", shooter, "shot"), (-76, "target", 1 - shooter, "goalie"))
    ]
    return at(x, y, *cards, banner(110, 0, "GOAL!" if scored else "Saved", good_news=scored))


def _caption(latest: Mapping[str, Mapping[str, Any]], scene: Scene) -> str:
    """Put the last play into words. `latest` has its events by kind, the play itself first."""
    if not latest:
        return ""
    play = next(iter(latest.values()))
    name, card = scene.names[play["player"]], card_words(play["card"])
    if "period_end" in latest:
        return f"Period {latest['period_end']['period']} is over, and the cards are dealt again"
    if "nothing" in latest:
        return f"{name} discarded {card}"
    target = card_words(play["target"])
    if "knockout" in latest:
        return f"{name} knocked out {target} with {card}"
    return f"{name} {'scored' if 'goal' in latest else 'missed'} with {card} against {target}"


def _unseen(counts: list[int]) -> str:
    """Draw, for each rank, a dot for every card that is in the deck or in goal."""
    parts = [text(12, 744, "unseen", 12, MUTED, anchor="start")]
    for column, (name, count) in enumerate(zip(RANK_NAMES.values(), counts, strict=True)):
        dots = [circle(6 * dot - 9, 10, 2.2, fill=GOLD if dot < count else "#34445a") for dot in range(4)]
        parts.append(at(*unseen_centre(column), text(0, -4, name, 13, PAPER if count else "#66778c"), *dots))
    return "".join(parts)
