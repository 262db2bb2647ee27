"""What the games' drawings share: the size, the two sides' marks, the scoreboard, and the `Scene` that they are given.

Positions are in pixels from the top left. A *part* is SVG elements as text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .svg import Picture, at, box, circle, document, text

WIDTH, HEIGHT, BOARD_HEIGHT = 480, 768, 60
MIDDLE = WIDTH / 2
PLAYERS = "player_0", "player_1"
REMEMBERED_EVENTS = 64  # more than a drawing looks back

INK, SLATE, PAPER, MUTED, GOLD = "#15202e", "#3b4c61", "#ffffff", "#a9b6c6", "#ffd23f"
SIDE_COLOURS = ("#d92b3a", "#1f5fd6")


@dataclass(frozen=True, kw_only=True)
class Scene:
    """All that a drawing knows beside the public position."""

    events: Sequence[Mapping[str, Any]] = ()  # the latest rows from `events_of`, oldest first
    names: tuple[str, str] = PLAYERS
    bottom: int = 0  # the player whose goal is nearest the viewer


def token(player: int, x: float, y: float, radius: float, fill: str | None = None) -> str:
    """Draw a side's mark, centred on (x, y). Player 0's is round and player 1's square, so colour is not needed."""
    style = {"fill": fill or SIDE_COLOURS[player], "stroke": PAPER, "stroke_width": radius / 8}
    if player == 0:
        return circle(x, y, radius, **style)
    return box(x, y, 1.8 * radius, 1.8 * radius, rx=radius / 6, **style)


def with_scoreboard(
    position: Mapping[str, Any], scene: Scene, clock: str, notes: Sequence[str], *parts: str
) -> Picture:
    """Return a whole picture: a game's `parts`, and above them a scoreboard.

    That shows the score and the mover in `position`, the text `clock`, and under each player's name their line of
    `notes`.
    """
    score = "{}–{}".format(*position["score"])
    board = [text(MIDDLE, 22, score, 26, PAPER, bold=True, room=110), text(MIDDLE, 47, clock, 13, MUTED)]
    for player, (edge, inward, anchor) in enumerate(((0, 1, "start"), (WIDTH, -1, "end"))):
        board += [
            token(player, edge + 24 * inward, 30, 12),
            text(edge + 45 * inward, 22, scene.names[player], 16, PAPER, anchor=anchor, bold=True, room=138),
            text(edge + 45 * inward, 43, notes[player], 12, MUTED, anchor=anchor, room=130),
        ]
        if position["to_move"] == player and not position["over"]:
            board.append(box(edge + 92 * inward, BOARD_HEIGHT - 3, 160, 3, rx=1.5, fill=GOLD))
    title = f"{scene.names[0]} {score} {scene.names[1]}, {clock}"
    return document(WIDTH, HEIGHT, title, [box(MIDDLE, HEIGHT / 2, WIDTH, HEIGHT, fill=INK), *parts, *board])


def banner(x: float, y: float, words: str, width: float = 112, *, good_news: bool = True) -> str:
    """Draw `words` on a plate that is centred on (x, y), in gold for good news."""
    plate = box(0, 0, width, 40, rx=20, fill=GOLD if good_news else SLATE, stroke=INK, stroke_width=2)
    return at(x, y, plate, text(0, 0, words, 20, INK if good_news else PAPER, bold=True, room=width - 24))


def verdict(y: float, scene: Scene, result: int) -> str:
    """Draw a banner at the height `y` that tells the `result`: +1 if player 0 won, -1 if player 1 did, 0 for a draw."""
    return banner(MIDDLE, y, f"{scene.names[result < 0]} won" if result else "A draw", 260)
