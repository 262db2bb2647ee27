"""Football as an SVG picture: the pieces, the ball and the last plays on the pitch, with the dice and the news below.

The news is what has happened since the last play, such as a duel or a card. Lengths are in the picture's pixels, and
the private functions return pieces of SVG.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.scene import (
    BOARD_HEIGHT,
    GOLD,
    INK,
    MIDDLE,
    MUTED,
    PAPER,
    SLATE,
    WIDTH,
    Scene,
    banner,
    token,
    verdict,
    with_scoreboard,
)
from ..core.svg import Picture, arrow, at, box, circle, lines, tag, text
from .actions import KEEPER, SLOTS
from .board import Board
from .context import Rules
from .duel import lead_in
from .pitch_drawing import PITCH_HEIGHT, PitchDrawing
from .shots import Attempt
from .words import points_text, restart_name, substitutions_left

Data = Mapping[str, Any]  # a position or an event, as plain data

_RADIUS, _UNIT = 18, 54  # a piece's radius where the points are this far apart
_SHARED = 0.26  # how far two pieces that share a point stand from it, as a share of the distance between points
_KEEPER_COLOURS = ("#7d1420", "#12327a")
_STATUS_LINE, _NEWS_LINE = BOARD_HEIGHT + PITCH_HEIGHT + 23, BOARD_HEIGHT + PITCH_HEIGHT + 59
_RUNS = ("step", "jump")  # the plays that leave the ball
_PIPS = {
    1: "5",
    2: "37",
    3: "357",
    4: "1379",
    5: "13579",
    6: "134679",
}  # the places of a die's pips, as keys on a keypad
_DECISIONS = {
    "taker": "{restart}: who takes it?",
    "corner": "Corner: from which side?",
    "substitution": "{restart} next: substitutions?",
    "injury": "Injury: who comes on?",
}


def shirt(slot: int) -> str:
    """Return the label on a piece, which is its slot, or K for the keeper."""
    return "K" if slot == KEEPER else str(slot)


def picture(position: Data, result: int, line: int | None, rules: Rules, board: Board, scene: Scene) -> Picture:
    """Draw a `position` with its scoreboard. `scene` gives the names, the recent events and the side at the bottom.

    `result` is 1, 0 or -1 for player 0, and shows once the match is over. `line` is the offside line's rank as the side
    to move sees it, or None if there is none to draw.
    """
    pitch = PitchDrawing(board, scene.bottom)
    plays, news = _recent(scene.events)
    ball_where_shot = "shot" in news and board.name(news["shot"]["origin"]) == position["ball"]
    if ("goal" in news or "half_time" in news) and not ball_where_shot:
        plays = []  # The pieces have lined up again, so an arrow would seem to come from another piece.
    parts = [pitch.svg(), *_gone(pitch, position)]
    if line is not None:
        parts.append(_offside_line(pitch, board.ranks - 1 - line if position["to_move"] else line))
    parts += [*_arrows(pitch, plays), *_pieces(pitch, position), _status(position, scene), _news(news, board, scene)]
    if position["over"]:
        parts.append(verdict(BOARD_HEIGHT + PITCH_HEIGHT / 2, scene, result))
    if goal := news.get("goal"):
        y = BOARD_HEIGHT + (25 if goal["player"] == scene.bottom else PITCH_HEIGHT - 25)
        parts.append(banner(MIDDLE + 118, y, "GOAL!"))
    clock = f"{position['minute']}′ of {2 * rules.half_length}"
    if position["over"]:
        clock = "Full time" if position["minute"] == 2 * rules.half_length else f"Ended at {clock}"
    return with_scoreboard(position, scene, clock, [_note(position, rules, player) for player in (0, 1)], *parts)


def _recent(events: Sequence[Data]) -> tuple[list[Data], dict[str, Data]]:
    """Return the plays to draw, and the news: the latest event of each kind since the last play.

    The plays are those of this turn, or of the turn before if this one has none yet.
    """
    plays: list[Data] = []
    news: dict[str, Data] = {}
    turns = 0
    for event in reversed(events):
        if event["kind"] == "turn":
            turns += 1
            if plays or turns == 2:
                break
        elif "origin" in event:
            if event["kind"] == "shot" and not plays:
                news["shot"] = event
            plays.insert(0, event)
        elif not plays:
            news.setdefault(event["kind"], event)
    return plays, news


def _note(position: Data, rules: Rules, player: int) -> str:
    """Return the scoreboard's line for a player: the pieces on the board, and the substitutions left."""
    playing, left = SLOTS - position["pieces"][player].count(None), substitutions_left(position, player)
    return f"{playing} on · {left} sub{'s' * (left != 1)} left" if rules.advanced else f"{playing} on"


def _offside_line(pitch: PitchDrawing, rank: int) -> str:
    y = pitch.centre(rank * pitch.board.files)[1]
    line = lines([(36, y, WIDTH - 22, y)], stroke="#ffb066", stroke_width=2.5, stroke_dasharray="9 6")
    return line + at(WIDTH - 12, y, text(0, 0, "offside", 12, "#ffd9b3", bold=True), turn=90)


def _arrows(pitch: PitchDrawing, plays: Sequence[Data]) -> list[str]:
    """Draw an arrow for each play: white for a run, yellow for the ball, and dashed if the ball travels alone.

    All but the last are faint.
    """
    arrows = []
    for play in plays:
        shot, run = play["kind"] == "shot", play["kind"] in _RUNS
        end = pitch.net(1 - play["player"]) if shot else pitch.centre(play["target"])
        gap, dashed = 0 if shot else 0.33 * pitch.unit, not run and play["kind"] != "carry"
        start, colour = pitch.centre(play["origin"]), PAPER if run else GOLD
        drawn = arrow(start, end, colour, gap=gap, size=pitch.unit / 4.2, dashed=dashed)
        arrows.append(tag("g", drawn, opacity=1 if play is plays[-1] else 0.55))
    return arrows


def _pieces(pitch: PitchDrawing, position: Data) -> list[str]:
    """Draw each piece, and then the ball. `data-moves` lets a page follow them from one picture to the next."""
    scale, drawn = pitch.unit / _UNIT, []
    for player, side in enumerate(position["pieces"]):
        for slot, point in enumerate(side):
            if point is None:
                continue
            x, y = pitch.centre(point)
            shared = point in position["pieces"][1 - player]
            parts = [token(player, 0, 0, _RADIUS, _KEEPER_COLOURS[player] if slot == KEEPER else None)]
            parts.append(text(0, 0, shirt(slot), 17, PAPER, bold=True))
            if slot in position["yellow"][player]:
                parts.append(at(-15, -14, box(0, 0, 10, 14, rx=1.5, fill=GOLD, stroke=INK), turn=-12))
            if position["injured"][player] and point == position["ball"]:
                plus = lines([(-4.5, 0, 4.5, 0), (0, -4.5, 0, 4.5)], stroke="#c81e2e", stroke_width=3)
                parts.append(at(14, -15, circle(0, 0, 8, fill=PAPER, stroke=INK), plus))
            x += shared * (2 * player - 1) * _SHARED * pitch.unit  # player 0 to the left, and player 1 to the right
            drawn.append(at(x, y, *parts, scale=scale * (0.85 if shared else 1), data_moves=f"{player}-{slot}"))

    x, y = pitch.centre(position["ball"])
    standing = sum(position["ball"] in side for side in position["pieces"])
    right, down = ((0, 0), (15, 14), (0, 15))[standing]  # the ball makes room for the pieces on its point
    return [*drawn, at(x + right * scale, y + down * scale, _ball(), scale=scale, data_moves="ball")]


def _gone(pitch: PitchDrawing, position: Data) -> list[str]:
    """Draw the pieces that have left and were not replaced, struck out in red behind their goal line."""
    stroke, drawn = lines([(-20, 20, 20, -20)], stroke="#ff4d3d", stroke_width=6, stroke_linecap="round"), []
    for player, side in enumerate(position["pieces"]):
        for column, slot in enumerate(slot for slot, point in enumerate(side) if point is None):
            piece = token(player, 0, 0, _RADIUS, SLATE) + stroke + text(0, 0, shirt(slot), 20, PAPER, bold=True)
            drawn.append(at(82 + 23 * column, pitch.net(player)[1], piece, scale=0.55, data_gone=f"{player}-{slot}"))
    return drawn


def _ball() -> str:
    patch = tag("path", d="M0-4V-7M-3-9.3L0-6.8L3-9.3z", stroke=INK, fill=INK)
    patches = [at(0, 0, patch, turn=72 * n) for n in range(5)]
    middle = tag("path", d="M0-4.2L4-1.3L2.5 3.4H-2.5L-4-1.3z", fill=INK)
    halo = circle(0, 0, 13, fill=GOLD, fill_opacity=0.75)
    return "".join([halo, circle(0, 0, 10, fill=PAPER, stroke=INK, stroke_width=1.2), middle, *patches])


def _die(x: float, y: float, value: int, size: float) -> str:
    places = [divmod(int(key) - 1, 3) for key in _PIPS[value]]
    pips = [circle(8 * (column - 1), 8 * (row - 1), 2.9, fill=INK) for row, column in places]
    return at(x, y, box(0, 0, 30, 30, rx=6, fill=PAPER), *pips, scale=size / 30, data_die=value)


def _status(position: Data, scene: Scene) -> str:
    """Draw the line that says whose decision it is, with the turn's die and the points left."""
    y, player, points = _STATUS_LINE, position["to_move"], position["points"]
    if position["over"]:
        return text(MIDDLE, y, "The match is over", 16, PAPER, bold=True)
    mark = token(player, 24, y, 11)
    if position["phase"] in _DECISIONS:
        question = _DECISIONS[position["phase"]].format(restart=restart_name(position["restart"]).capitalize())
        return mark + text(45, y, question, 16, PAPER, anchor="start", bold=True)
    turns = [event for event in scene.events if event["kind"] == "turn"]
    parts = [mark, text(45, y, scene.names[player], 16, PAPER, anchor="start", bold=True, room=150)]
    if turns:
        bonus = turns[-1]["points"] - turns[-1]["die"]
        parts += [
            _die(MIDDLE, y, turns[-1]["die"], 32),
            text(MIDDLE + 21, y, f"+{bonus}" * (bonus > 0), 16, PAPER, anchor="start"),
        ]
    parts.append(text(WIDTH - 14, y, f"{points_text(points)} left", 18, GOLD, anchor="end", bold=True))
    return "".join(parts)


def _news(news: Mapping[str, Data], board: Board, scene: Scene) -> str:
    """Draw the line of news: the dice of a duel or a shot, and what came of them."""
    y, words = _NEWS_LINE, _headline(news, board, scene)
    sums: list[tuple[int, int, int]] = []  # player, die (0 for none) and what is added to it
    if shot := news.get("shot"):
        sums = [(shot["player"], 0, shot["total"])]
        if shot["die"]:  # a keeper who is away does not roll
            sums.append((1 - shot["player"], shot["die"], shot["save"]))
    elif duel := news.get("duel"):
        sums = sorted(zip((duel["player"], 1 - duel["player"]), duel["dice"], duel["ratings"], strict=True))
    parts = []
    for column, (player, die, added) in enumerate(sums):
        if die:
            figure = _die(25, 0, die, 22) + text(39, 0, f"+{added}={die + added}", 14, PAPER, anchor="start", room=56)
        else:
            attempt = Attempt(news["shot"]["attempt"]).name.lower()
            figure = text(15, 0, f"{attempt} {added}", 14, PAPER, anchor="start", room=86)
        parts.append(at(24 + 112 * column, y, token(player, 0, 0, 8), figure))
    if sums:
        return "".join([*parts, text(WIDTH - 14, y, words, 14, MUTED, anchor="end", room=228)])
    return text(MIDDLE, y, words, 14, MUTED, room=452)


def _headline(news: Mapping[str, Data], board: Board, scene: Scene) -> str:
    """Return the news in a few words, such as "Foul, yellow card"."""
    if not news:
        return ""
    said = {
        "goal": f"goal from {board.name(news['shot']['origin'])}" if "shot" in news else "goal",
        "save": "saved",
        "corner": "corner",
        "foul": "foul",
        "dive": "dive",
        "card": "red card" if news.get("card", {}).get("red") else "yellow card",
        "injury": "injury",
        "offside": "offside",
        "penalty": "penalty",
        "half_time": "half-time",
        "substitution": "substitution",
        "abandoned": "too few pieces",
    }
    words = ", ".join(word for kind, word in said.items() if kind in news)
    if not words and (duel := news.get("duel")):
        winner = 1 - duel["player"] if lead_in(duel) < 0 else duel["player"]
        return f"{scene.names[winner]} won the duel"
    return words.capitalize()
