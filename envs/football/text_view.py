"""Football's rules and positions for a player that reads text.

Points have the names that the notation gives them, so player 1 attacks down the board. Pieces are told by their points
and skills, and never by their names, which are a user's text.
"""

from collections.abc import Mapping
from string import ascii_lowercase
from typing import Any

from ..core.matches import Matches
from ..core.text_view import TextView
from .actions import KEEPER, SLOTS
from .game import Football
from .squad import Skill
from .state import Reserve
from .words import points_text, restart_name

_STEPS_A_TURN = 1.4  # under the advanced rules, counting the choices at dead balls

_BASIC_RULES = """\
You play Football, a board game for two. A turn is one minute, and most goals after {minutes} minutes wins. \
{lines} Distance is the fewest lines between two points. A piece has the ball when it stands on the ball's point.
A turn has one die's points to spend, on any of your pieces. Write its plays in order, as in "{example}". \
A piece is named by the point that it stands on at that moment.
- c5-d6 (1 point): step to a neighbouring point, or jump straight over one piece to the point behind it. \
The ball is left where it is. Never land on a team-mate. {off_ball}{row_tackles}
- carry d7 (2): the piece on the ball takes it to a neighbouring point.
- pass e7 (free to a team-mate, else 1): to a neighbouring point. Free passes may not return the ball to a point.
- shoot (ends the turn): total = points left + shot - 2 x distance to their goal, and must be at least 1. \
Pieces do not block. A keeper on his goal point saves with a six, or if die + save reaches the total.
- end: end the turn. Points may be left over.
To tackle, move onto an opponent who has the ball. A play that puts both sides on the ball locks it for the turn. \
If a turn ends with both sides on the ball, there is a duel of die + tackle each, and the winner has the next turn.
After a goal both sides line up again, and the side that conceded begins with a striker's step to the centre. \
After a save the keeper's side has die + distribution points, and begins with a goal kick to a team-mate, such as \
"kick c4", at one point a line."""

_ADVANCED_RULES = """
- long c8 (2 to a team-mate, else 3): pass to the ball's point mirrored through the centre. \
Not by the keeper, nor from the halfway rank.
- head: straight after a long pass, shoot with the receiver's header in place of shot.
- cross d10 (ends the turn): from a corner of their goal line to a team-mate in their box, who heads at once with the \
crosser's cross added. A duel after a long pass or a cross is by header.
Offside: if another of your pieces is nearer their goal line than the offside line, a forward pass or long pass ends \
your turn with a free kick to them. A piece that crossed the line in the play just before does not count.
A duel won by 5 is the winner's foul, by 6 also a yellow card, and by 7 a red. By 8 or more the loser dived, and gets \
a yellow. Two yellows make a red, and a side with under seven pieces loses. A 1 in a duel may injure the piece. \
A free kick is a turn with die + free_kick points. In the box it is a penalty, with the total die + penalty - 2. \
A save that equals the total gives a corner, which is a turn with the shooter and the ball on a corner point.
A choice at a dead ball is asked for on its own: "taker c4", "corner a11", "sub c4 2" (reserve 2 replaces the piece \
on c4), or "end" for no substitution."""

_DIAGONALS = {
    "all": "its eight neighbours",
    "none": "its neighbours by rank and file, with no diagonals",
    "even": "its neighbours by rank and file, and a1, c1, b2 and so on also have diagonals",
    "odd": "its neighbours by rank and file, and b1, a2, c2 and so on also have diagonals",
}
_TURN_NOTES = {  # What a turn remembers, by the position's key. It shows only if a turn is taken up in its middle.
    "locked": "The ball is locked.",
    "in_air": "The ball is in the air.",
    "may_head": "The ball has just come by a long pass.",
}


class FootballTextView(TextView):
    """`TextView` documents the methods. `position` is a match as `Football.position` gives it."""

    game: Football
    example = "c5-d6 pass e5 carry f6 end"

    def rules(self) -> str:
        """Return the rules in brief, under the game's options, and the notation."""
        rules, board = self.game.rules, self.game.board
        lines = f"Lines join each point to {_DIAGONALS[board.diagonals]}."
        if board.missing_lines:
            lines += f" These are missing, also mirrored through the centre: {' '.join(board.missing_lines)}."
        on_opponent = "To land on an opponent who does not have the ball is"
        return (_BASIC_RULES + _ADVANCED_RULES * rules.advanced).format(
            minutes=2 * rules.half_length,
            lines=lines,
            example=self.example,
            off_ball=f"{on_opponent} {'a red card' if rules.off_ball_fouls else 'not allowed'}.",
            row_tackles=" A jump onto the ball may clear an unbroken straight row of pieces." * rules.row_tackles,
        )

    def table(self, match: Matches, player: int) -> str:
        """Return the whole public position of a batch of one match, addressed to `player`."""
        position, half = self.game.position(match.state, 0), self.game.rules.half_length
        own, other = position["score"][player], position["score"][1 - player]
        heading = f"Minute {position['minute']} of {2 * half}. Goals: you {own}, they {other}."
        if position["minute"] <= half:
            heading += f" {'You' if position['second_kick_off'] == player else 'They'} kick off the second half."
        skills = "shot/tackle/header/cross/free_kick/penalty" if self.game.rules.advanced else "shot/tackle"
        return "\n".join(
            [
                heading,
                *self._board(position, player),
                "O you, X they, B both, * ball, : box",
                self._landmarks(position, player),
                f"Ratings are {skills}, and K is a keeper's save/distribution.",
                *self._team(match, position, player, "Your"),
                *self._team(match, position, 1 - player, "Their"),
            ]
        )

    def question(self, match: Matches) -> str:
        """Say what the player to move is to decide, in a batch of one live match."""
        position = self.game.position(match.state, 0)
        points = points_text(position["points"])
        restart = "turn" if position["restart"] == "none" else restart_name(position["restart"])
        whose = "your" if position["restarter"] == position["to_move"] else "their"
        if position["phase"] == "play":
            return " ".join([*self._turn_notes(position), f"Your turn, with {points}."])
        if position["phase"] == "substitution":
            return f"Before {whose} {restart}, you may substitute: sub POINT RESERVE, or end."
        demand = {
            "kick_off": f"Your kick-off turn, with {points}. Begin it with",
            "goal_kick": f"Your goal kick turn, with {points}. Begin it with",
            "taker": f"Pick who goes to the ball to take your {restart}, by",
            "corner": "Choose the side of your corner, by",
            "injury": f"Before {whose} {restart}, replace your injured piece, by",
        }[position["phase"]]
        return f"{demand} one of: {', '.join(self.notation.legal_plays(match))}."

    def turns_a_match(self) -> int:
        """Return about how many turns with a choice one player has in a match."""
        rules = self.game.rules
        return round(rules.half_length * (_STEPS_A_TURN if rules.advanced else 1))

    def _board(self, position: Mapping[str, Any], player: int) -> list[str]:
        """Draw the board with one mark for each point, and a star after the ball's."""
        board, pitch = self.game.board, self.game.pitch
        own, other = position["pieces"][player], position["pieces"][1 - player]
        cells = []
        for point in range(board.size):
            name, empty = board.name(point), ":" if pitch.in_box[point] or pitch.in_own_box[point] else "."
            mark = (empty, "O", "X", "B")[(name in own) + 2 * (name in other)]
            cells.append(mark + ("*" if name == position["ball"] else " "))
        ranks = [f"{rank + 1:>2} " + "".join(cells[rank * board.files :][: board.files]) for rank in range(board.ranks)]
        return [*(line.rstrip() for line in reversed(ranks)), "   " + " ".join(ascii_lowercase[: board.files])]

    def _landmarks(self, position: Mapping[str, Any], player: int) -> str:
        """Tell where the ball, the goals and the player's offside line are."""
        board, pitch = self.game.board, self.game.pitch
        goals = board.name(pitch.own_goal), board.name(pitch.goal)  # by the player who defends it
        line = f"Ball {position['ball']}. You attack {goals[1 - player]} and defend {goals[player]}."
        if not self.game.rules.advanced:
            return line
        ranks = [int(name[1:]) for name in position["pieces"][1 - player][KEEPER + 1 :] if name]
        return f"{line} Your offside line is rank {min(ranks) if player else max(ranks)}."

    def _team(self, match: Matches, position: Mapping[str, Any], player: int, whose: str) -> list[str]:
        """List a player's pieces, and its bench if it can still substitute."""
        side = player ^ position["to_move"]  # The state has the mover's side first.
        skills, reserves = match.state.ratings[0, side], match.state.bench[0, side]

        def card(place: int, is_keeper: bool) -> str:
            shown = skills[place, : Skill.SAVE if self.game.rules.advanced else Skill.HEADER]
            return "/".join(map(str, shown)) + " K{}/{}".format(*skills[place, Skill.SAVE :]) * is_keeper

        pieces = []
        for slot, name in enumerate(position["pieces"][player]):
            if name:
                injured = position["injured"][player] and name == position["ball"]
                notes = " yellow" * (slot in position["yellow"][player]) + " injured" * injured
                pieces.append(f"{name} {card(slot, slot == KEEPER)}{notes}")
        lines = [f"{whose} pieces: {', '.join(pieces)}"]
        bench = [
            f"{place + 1}: {card(SLOTS + place, reserve == Reserve.KEEPER)}"
            for place, reserve in enumerate(reserves.tolist())
            if reserve != Reserve.NONE
        ]
        if bench and (left := position["substitutions"][player]):
            lines.append(f"{whose} reserves (subs left: {left}): {', '.join(bench)}")
        return lines

    @staticmethod
    def _turn_notes(position: Mapping[str, Any]) -> list[str]:
        """Tell what the turn remembers of the plays that have been made in it."""
        pieces = position["pieces"][position["to_move"]]
        notes = [note for key, note in _TURN_NOTES.items() if position[key]]
        if position["passed"]:
            notes.append(f"No free pass to {' '.join(pieces[slot] for slot in position['passed'])} for now.")
        if position["runner"] is not None:
            notes.append(f"{pieces[position['runner']]} has just crossed the offside line.")
        return notes
