"""Setting up a Football position: pieces and the ball are dragged, and the rest is entered in a form.

A piece's key is PLAYER-SLOT and the ball's is "ball", as in the picture. Their values are points, or None for a piece
that is off. "booked PLAYER-SLOT" takes a flag, and "member PLAYER-SLOT" the bench place to change places with.
"""

from dataclasses import replace
from itertools import product
from typing import Any

from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, flag, one_of, short
from ...envs.core.matches import Matches
from ...envs.core.svg import Picture
from ...envs.football import drawing
from ...envs.football.actions import KEEPER, SLOTS
from ...envs.football.game import Football
from ...envs.football.position_checks import check_attainable
from ...envs.football.squad import MAX_RATING
from ...envs.football.state import SUBSTITUTIONS
from ..page.controls import Edit, Spot
from ..page.editor import Editor, Entry
from .page import point_spots

_PIECES = {f"{player}-{slot}": (player, slot) for player, slot in product((0, 1), range(SLOTS))}
_TURNS = {"play": "open play", "kick_off": "a kick-off", "goal_kick": "a goal kick"}  # By phase.
_MOST_GOALS = 99


class FootballEditor(Editor):
    """A Football position while it is set up."""

    game: Football
    instructions = "Drag the pieces and the ball, or pick one and then its point. Pick a piece twice for more."

    def opening(self) -> dict[str, Any]:
        """Return the first kick-off."""
        red_kicks_off_with_a_three = {"dice": [6, 1, 3]}
        return self.game.position(self.game.new(as_seeds(0), red_kicks_off_with_a_three), 0)

    def spots(self) -> list[Spot]:
        """Return the points, each with what can be dragged from it and what else can be done there."""
        spots = []
        for spot in point_spots(self.game.board, self.position, self.scene):
            grips = [Edit(f"Move {self._name(*piece)}", "{}-{}".format(*piece)) for piece in spot.pieces]
            edits = [edit for piece in spot.pieces for edit in self._edits_of_a_piece(*piece)]
            if spot.id == self.position["ball"]:
                grips.append(Edit("Move the ball", "ball"))
            else:
                edits.insert(0, Edit("Put the ball here", "ball", spot.id))
            edits += [
                Edit(f"Bring back {self._name(player, slot)}", key, spot.id)
                for key, (player, slot) in _PIECES.items()
                if self.position["pieces"][player][slot] is None and not spot.pieces
            ]
            spots.append(replace(spot, grips=tuple(grips), edits=tuple(edits)))
        return spots

    def entries(self) -> list[Entry]:
        """Return the fields for the turn, the score, the clock and the substitutions."""
        position, rules = self.position, self.game.rules
        turns = _TURNS if position["phase"] in _TURNS else _TURNS | {position["phase"]: "a choice at a dead ball"}
        entries = [
            self._entry_for_a_side("to_move", "To play"),
            Entry("points", "Roll, or points left", position["points"], (0, 6 + MAX_RATING)),
            *self._entries_by_side("score", "Goals", _MOST_GOALS),
            Entry("minute", "Minute", position["minute"], (1, 2 * rules.half_length)),
            Entry("phase", "The turn is", position["phase"], options=list(turns.items())),
            self._entry_for_a_side("second_kick_off", "Second kick-off"),
        ]
        if rules.advanced:
            entries += self._entries_by_side("substitutions", "Subs left", SUBSTITUTIONS)
        if all(position["ball"] in side for side in position["pieces"]) and position["phase"] == "play":
            entries.append(Entry("locked", "The ball was tackled in this turn", position["locked"]))
        return entries

    def enter(self, key: str, value: Any) -> None:
        """Change a field. Another side to move, or another kind of turn, begins the turn afresh."""
        phase = self.position["phase"]
        self._store(key, value)
        if key == "phase" and value in _TURNS:
            self._begin_turn(value)
        elif key == "to_move" or (key == "points" and phase not in _TURNS):
            self._begin_turn(phase if phase in _TURNS else "play")

    def place(self, key: str, value: Any) -> None:
        """Move the ball, or move, book or change a piece. A bad key or value is an InputError."""
        position, board = self.position, self.game.board
        if key == "ball":
            position["ball"] = board.name(board.point(value, "the ball"))
            self._begin_turn("play")
            return
        what, _, piece = key.rpartition(" ")
        if piece not in _PIECES or what not in ("", "booked", "member"):
            raise InputError(f"there is nothing called {short(key)} to change")
        player, slot = _PIECES[piece]
        if what == "booked":
            self._book(player, slot, flag("booked", value))
        elif what == "member":
            place = one_of("the place on the bench", value, self._reserves_for(player, slot))
            lineup, bench = position["lineups"][player], position["benches"][player]
            lineup[slot], bench[place] = bench[place], lineup[slot]
            if "ratings" in position:
                skills = position["ratings"][player]
                skills[slot], skills[SLOTS + place] = skills[SLOTS + place], skills[slot]
        else:
            self._move(player, slot, None if value is None else board.name(board.point(value, "the piece")))

    def sketch(self) -> Picture:
        """Draw the position without its offside line."""
        return drawing.picture(self.position, 0, None, self.game.rules, self.game.board, self.scene)

    def check_attainable(self, match: Matches) -> None:
        """Raise an InputError if the score is too high for the minute, or the points for any roll."""
        check_attainable(self.game.rules, match.state)

    def _name(self, player: int, slot: int) -> str:
        return f"{('red', 'blue')[player]} {drawing.shirt(slot)}"

    def _edits_of_a_piece(self, player: int, slot: int) -> list[Edit]:
        """Return what can be done with a piece, other than moving it."""
        key, name, bench = f"{player}-{slot}", self._name(player, slot), self.position["benches"][player]
        edits = [Edit(f"Take {name} off", key, None)]
        if self.game.rules.advanced:
            booked = slot in self.position["yellow"][player]
            edits.append(Edit(f"{'Clear the card of' if booked else 'Book'} {name}", f"booked {key}", not booked))
        return edits + [Edit(f"{bench[at]} as {name}", f"member {key}", at) for at in self._reserves_for(player, slot)]

    def _reserves_for(self, player: int, slot: int) -> list[int]:
        """Return the places on the bench whose footballers could have this slot. A piece that is off has none."""
        if self.position["pieces"][player][slot] is None:
            return []
        fitting = self._fitting(player, slot)
        return [place for place, name in enumerate(self.position["benches"][player]) if name in fitting]

    def _fitting(self, player: int, slot: int) -> list[str]:
        """Return the names of the squad's keepers for the keeper's slot, and of the others for any other."""
        return [member.name for member in self.game.squads[player].members if member.is_keeper == (slot == KEEPER)]

    def _book(self, player: int, slot: int, booked: bool) -> None:
        others = [other for other in self.position["yellow"][player] if other != slot]
        self.position["yellow"][player] = [*others, slot] if booked else others

    def _move(self, player: int, slot: int, point: str | None) -> None:
        """Put a piece on a point, or take it off. It changes places with a team-mate who stands there."""
        position = self.position
        pieces, lineup = position["pieces"][player], position["lineups"][player]
        origin = pieces[slot]
        if point is None:
            lineup[slot] = None
            self._book(player, slot, False)
        elif origin is None:
            unused = [name for name in self._fitting(player, slot) if name not in lineup + position["benches"][player]]
            if point in pieces or not unused:
                raise InputError(f"{self._name(player, slot)} cannot come back on {point}")
            lineup[slot] = unused[0]
            if "ratings" in position and not any(position["ratings"][player][slot]):  # A match has dropped his skills.
                squad = self.game.squads[player]
                position["ratings"][player][slot] = squad.members[squad.index(unused[0], "the piece")].ratings
        elif point in pieces:
            pieces[pieces.index(point)] = origin
        pieces[slot] = point
        still_a_goal_kick = position["phase"] == "goal_kick" and position["ball"] not in (origin, point)
        self._begin_turn("goal_kick" if still_a_goal_kick else "play")

    def _begin_turn(self, phase: str) -> None:
        """Make the position a turn of this phase in which no play has been made, and set out what the phase needs."""
        position, board, pitch = self.position, self.game.board, self.game.pitch
        player = position["to_move"]
        position |= {"phase": phase, "restart": "none", "restarter": player, "passed": [], "runner": None}
        position |= {"locked": False, "in_air": False, "may_head": False, "injured": [False, False]}
        if phase == "kick_off":
            position["ball"] = board.name(pitch.centre)
            for pieces, starts in zip(position["pieces"], pitch.start, strict=True):
                pieces[:] = [point and board.name(start) for point, start in zip(pieces, starts, strict=True)]
        elif phase == "goal_kick":
            position["ball"] = board.name(pitch.goal if player else pitch.own_goal)


EDITOR = FootballEditor
