"""Any board drawn as a football pitch in SVG, and where its points fall in the picture."""

from collections import Counter
from string import ascii_lowercase

from ..core.scene import BOARD_HEIGHT, MIDDLE, PAPER, WIDTH
from ..core.svg import at, box, circle, lines, text
from .board import Board

PITCH_HEIGHT = 628

_CENTRE = BOARD_HEIGHT + PITCH_HEIGHT / 2
_GRASS, _STRIPE, _LABEL = "#2c7d46", "#31874c", "#cfe8d5"
_HALF_NET = 0.8  # half the goal's width, in files
_WIDEST_CELL = 1.2  # files are at most this many times as far apart as ranks


class PitchDrawing:
    """A board's geometry in the picture, with the player `bottom` defending the lower goal.

    `across` and `down` are the pixels between neighbouring files and ranks, and `unit` is the lesser of the two.
    """

    def __init__(self, board: Board, bottom: int) -> None:
        self.board = board
        self._sign = -1 if bottom else 1
        across, down = (WIDTH - 40) / board.files, (PITCH_HEIGHT - 30) / board.ranks
        self.across, self.down = min(across, _WIDEST_CELL * down), min(down, across)
        self.unit = min(self.across, self.down)

    def centre(self, point: int | str) -> tuple[float, float]:
        """Return the x and y of a point, which is given by its number or its name in player 0's view."""
        board = self.board
        rank, file = divmod(board.point(point) if isinstance(point, str) else point, board.files)
        right, up = self._sign * (file - board.files // 2), self._sign * (rank - board.ranks // 2)
        return MIDDLE + right * self.across, _CENTRE - up * self.down

    def keeper_point(self, player: int) -> tuple[float, float]:
        """Return the x and y of the point on which a player's keeper stands."""
        return self.centre(self._of(player, self.board.keeper_point))

    def net(self, player: int) -> tuple[float, float]:
        """Return the x and y of the middle of the goal that a player defends, behind the keeper point."""
        x, y = self.keeper_point(player)
        return x, y + (0.33 * self.down + 10) * (1 if y > _CENTRE else -1)

    def svg(self) -> str:
        """Draw the empty pitch: the grass, the board's lines and points, the markings and the labels."""
        board = self.board
        points = [self.centre(point) for point in range(board.size)]
        grass = [box(MIDDLE, _CENTRE, WIDTH, PITCH_HEIGHT, fill=_GRASS)]
        grass += [box(MIDDLE, y, WIDTH, self.down, fill=_STRIPE) for _, y in points[board.files :: 2 * board.files]]
        joined = [
            points[point] + points[other]
            for point, neighbours in enumerate(board.neighbours[:-1].tolist())
            for other in neighbours
            if point < other < board.size
        ]
        web = lines(joined, stroke=PAPER, stroke_opacity=0.17)
        dots = lines(
            [(x, y, x + 0.1, y) for x, y in points], stroke=_LABEL, stroke_width=self.unit / 10, stroke_linecap="round"
        )
        return "".join([*grass, web, *self._markings(), dots, *self._labels(points)])

    def _of(self, player: int, name: str) -> int:
        """Return the number of the point that is called `name` from this player's end."""
        point = self.board.point(name)
        return self.board.size - 1 - point if player else point

    def _markings(self) -> list[str]:
        """Draw the chalk lines, the penalty spots and the goals."""
        board, chalk = self.board, {"fill": "none", "stroke": PAPER, "stroke_width": 2, "stroke_opacity": 0.85}
        width, height = (board.files - 1) * self.across, (board.ranks - 1) * self.down
        marks = [
            box(MIDDLE, _CENTRE, width, height, **chalk),
            lines([(MIDDLE - width / 2, _CENTRE, MIDDLE + width / 2, _CENTRE)], **chalk),
            circle(MIDDLE, _CENTRE, 0.8 * self.unit, **chalk),
        ]
        for player in 0, 1:
            marks.append(lines(self._box_edges(player, width, height), stroke_linecap="square", **chalk))
            marks.append(circle(*self.centre(self._of(player, board.penalty_spot)), self.unit / 11, fill=PAPER))
            x, y = self.net(player)
            half, depth = _HALF_NET * self.across, abs(y - _CENTRE) - height / 2
            mesh = [(half * n / 6, -8, half * n / 6, 8) for n in range(-5, 6)] + [(-half, 0, half, 0)]
            inward = -depth if y > _CENTRE else depth
            posts = lines([(side, 0, side, inward) for side in (-half, half)], **chalk)
            frame = box(0, 0, 2 * half, 16, **chalk | {"fill": "#246639"})
            marks.append(at(x, y, posts, frame, lines(mesh, stroke=PAPER, stroke_opacity=0.45)))
        return marks

    def _box_edges(self, player: int, width: float, height: float) -> list[tuple[float, float, float, float]]:
        """Return the outline of a player's penalty box, of any shape, as lines from (x, y) to (x, y).

        Each point of the box has a cell around it, cut off at the pitch's edge. The outline is made of the edges that
        only one cell has.
        """

        def within(x: float, y: float) -> tuple[float, float]:
            x = min(max(x, MIDDLE - width / 2), MIDDLE + width / 2)
            y = min(max(y, _CENTRE - height / 2), _CENTRE + height / 2)
            return x, y

        edges: Counter[tuple[float, float, float, float]] = Counter()
        for name in self.board.box:
            x, y = self.centre(self._of(player, name))
            left, top = (round(side, 1) for side in within(x - self.across / 2, y - self.down / 2))
            right, foot = (round(side, 1) for side in within(x + self.across / 2, y + self.down / 2))
            edges.update((left, end, right, end) for end in (top, foot))
            edges.update((side, top, side, foot) for side in (left, right))
        return [edge for edge, count in edges.items() if count == 1]

    def _labels(self, points: list[tuple[float, float]]) -> list[str]:
        """Draw the ranks' numbers on the left, and the files' letters below, except where the goal is in the way."""
        files, net = self.board.files, max(self.net(0), self.net(1), key=lambda place: place[1])[0]
        left, foot = min(x for x, _ in points) - self.across / 2 - 8, max(y for _, y in points) + self.down / 2 + 7
        labels = [text(left, y, rank, 12, _LABEL) for rank, (_, y) in enumerate(points[::files], 1)]
        for file, (x, _) in zip(ascii_lowercase, points[:files], strict=False):
            if abs(x - net) > _HALF_NET * self.across:
                labels.append(text(x, foot + 1, file, 12, _LABEL))
        return labels
