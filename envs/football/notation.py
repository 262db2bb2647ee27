"""Football's notation, such as `c5-d6 pass e5 carry f6 end`.

A piece is named by the point that it stands on, and points are named as player 0 sees them. The plays of a turn are
`c5-d6` for a step or a jump, `carry P`, `pass P`, `long P`, `kick P` for a goal kick, `cross P`, `shoot`, `head` and
`end`. A choice at a dead ball is a turn of its own: `taker P`, `corner P`, `sub P N` for the piece on P and the
reserve in place N on the bench, counted from 1, or `end` for no more substitutions.
"""

import re
from collections.abc import Iterator
from typing import Any

from ..core.checks import InputError, short
from ..core.matches import Matches
from ..core.notation import Notation, UnreadableTurn
from .actions import BENCH, BENCH_PLACE, KEEPER, KIND, Action
from .game import Football
from .passes import CARRY_COST, LONG_PASS_COST, STRAY_COST
from .shots import MIN_TOTAL
from .squad import Skill
from .state import OWN, Phase
from .words import points_text

_POINT = r"[a-z]\d{1,2}"
_PLAY = re.compile(
    rf"(?:{_POINT}-{_POINT}|(?:carry|pass|long|kick|cross|taker|corner) {_POINT}|sub {_POINT} \d|shoot|head|end)(?: |$)"
)
_EXAMPLES = "c5-d6, carry d7, pass e7, long c8, kick c4, cross d10, shoot, head, end, taker c4, corner a11 or sub c4 2"
# The spellings that people also use, and ours for each, in the order in which they are replaced.
_SPELLINGS = {r"[,;.\s]+": " ", r" ?(?:->|[-–—]) ?": "-", r" to ": " ", r"\blong pass\b": "long", r"\bheader\b": "head"}

_WITH_TARGET = {Action.CARRY: "carry", Action.SHORT_PASS: "pass", Action.LONG_PASS: "long", Action.CORNER: "corner"}
_ALONE = {Action.END: "end", Action.SHOOT: "shoot", Action.HEADER: "head"}
_OCCASIONS = {  # of the plays that an ordinary turn lacks
    "kick": "only a goal kick begins so; to play the ball, write pass, long, carry or shoot",
    "taker": "there is no free kick to pick a taker for",
    "corner": "there is no corner to choose a side for",
    "sub": "substitutions are made at a dead ball, when you are asked",
}
_DEMANDS = {  # by phase
    Phase.KICK_OFF: "a kick-off begins with a striker's step to the centre",
    Phase.GOAL_KICK: "a goal kick begins with the kick to a team-mate within reach",
    Phase.TAKER: "you are to pick the taker",
    Phase.CORNER: "you are to choose the side of the corner",
    Phase.INJURY: "you must replace the injured piece",
}


class FootballNotation(Notation):
    """`Notation` documents the methods."""

    game: Football
    closing = "end"

    def spell(self, match: Matches, action: int) -> str:
        """Return the text of a legal action in a batch of one match."""
        kind, phase = Action(KIND[action]), match.state.phase[0]
        if kind in _ALONE:
            return _ALONE[kind]
        origin, target = self.game.path(match.state, 0, action)
        if kind in _WITH_TARGET:
            return f"{_WITH_TARGET[kind]} {target}"
        if kind == Action.SUBSTITUTE:
            return f"sub {origin} {BENCH_PLACE[action] + 1}"
        if kind != Action.PICK:
            return f"{origin}-{target}"
        if phase == Phase.TAKER:
            return f"taker {origin}"
        return f"{'kick' if phase == Phase.GOAL_KICK else 'cross'} {target}"

    def plays_in(self, text: str) -> Iterator[str]:
        """Yield the plays in a text, each as `spell` writes it. Raise an UnreadableTurn on reaching other text."""
        rest = text.lower()
        for other, ours in _SPELLINGS.items():
            rest = re.sub(other, ours, rest)
        rest = rest.strip()
        while rest:
            if not (play := _PLAY.match(rest)):
                raise UnreadableTurn(f"cannot read {short(' '.join(rest.split()[:2]))}: a play is like {_EXAMPLES}")
            yield play[0].strip()
            rest = rest[play.end() :]

    def goes_on(self, before: Any, after: Any) -> bool:
        """Tell whether a turn goes on after an action, given one match's state from before it and after it."""
        in_turn = before.phase[0] < Phase.TAKER and after.phase[0] < Phase.TAKER
        return bool(in_turn and after.minute[0] == before.minute[0] and not after.done[0])

    def objection(self, match: Matches, play: str) -> str:
        """Say why a play, as `spell` writes it, is illegal in a batch of one match."""
        verb, names, phase = play.split()[0], re.findall(_POINT, play), Phase(match.state.phase[0])
        try:
            points = [self.game.board.point(name, "off the board") for name in names]
        except InputError as error:
            return str(error)
        if phase in _DEMANDS:
            return f"{_DEMANDS[phase]}: {', '.join(self.legal_plays(match))}"
        mover = _Mover(self.game, match)
        if phase == Phase.SUBSTITUTION:
            if verb != "sub":
                return "this step is for substitutions alone: write sub, or end to make none"
            return mover.against_substitution(points[0], int(play[-1]))
        if verb in _OCCASIONS:
            return _OCCASIONS[verb]
        return mover.against_move(*points) if "-" in play else mover.against_ball_play(verb, *points)


class _Mover:
    """The side to move in one match. Each `against_` method is given a play that is illegal, and finds the reason.

    Points are numbered as player 0 sees them, although the state has them as the mover does.
    """

    def __init__(self, game: Football, match: Matches) -> None:
        self.game, self.pitch, self.state, self.name = game, game.pitch, match.state, game.board.name
        ball, pieces = self.state.ball[0], self.state.pieces[0]
        if self.state.to_move[0]:
            ball, pieces = self.pitch.turned[ball], self.pitch.turned[pieces]
        self.ball, (self.own, self.other) = int(ball), pieces.tolist()
        self.holder, self.points = int(self.state.on_ball[0, OWN]), int(self.state.points[0])

    def against_move(self, origin: int, target: int) -> str:
        """Say why no piece can move from the point `origin` to the point `target`."""
        if origin not in self.own:
            return f"you have no piece on {self.name(origin)}"
        if not self.points:
            return self._too_dear(1)
        if target in self.own:
            return f"your own piece stands on {self.name(target)}"
        if target in self.other and target != self.ball and not self.game.rules.off_ball_fouls:
            return f"an opponent without the ball stands on {self.name(target)}"
        return "a step goes along one line, and a jump straight over one piece to the point behind it"

    def against_ball_play(self, verb: str, target: int | None = None) -> str:
        """Say why the ball cannot be played as `verb` says, to the point `target` if the play has one."""
        if verb in ("long", "head", "cross") and not self.game.rules.advanced:
            return "that play belongs to the advanced rules, which are off"
        if self.ball not in self.own:
            return f"you have no piece on the ball, which is on {self.name(self.ball)}"
        if self.state.locked[0]:
            return "both sides are now on the ball, so it cannot be played before the duel"
        if target is None:
            if verb == "head" and not self.state.may_head[0]:
                return "a header must come straight after a long pass to a team-mate who is alone on his point"
            return self._too_weak(self._skill(self.holder, Skill.HEADER if verb == "head" else Skill.SHOT), self.holder)
        if verb == "long":
            return self._against_long_pass(target)
        return self._against_cross(target) if verb == "cross" else self._against_short_play(verb, target)

    def against_substitution(self, point: int, place: int) -> str:
        """Say why the reserve with the number `place` cannot replace the piece on `point`."""
        if point not in self.own:
            return f"you have no piece on {self.name(point)}"
        if not 1 <= place <= BENCH or not self.state.bench[0, OWN, place - 1]:
            return f"you have no reserve {place}"
        if point == self.ball and self.state.restarter[0] == self.state.to_move[0]:
            return f"the piece on {self.name(point)} takes the restart, so it stays on"
        return "a keeper replaces only a keeper, and an outfield piece only an outfield piece"

    def _against_short_play(self, verb: str, target: int) -> str:
        if target not in self.pitch.neighbour[self.ball]:
            return f"the ball is on {self.name(self.ball)}, and a {verb} goes to a neighbouring point"
        if target not in self.own:
            return self._too_dear(CARRY_COST if verb == "carry" else STRAY_COST)
        if verb == "carry":
            return f"your own piece stands on {self.name(target)}"
        return f"the ball has been on {self.name(target)} since your last paid play, so a free pass may not return it"

    def _against_long_pass(self, target: int) -> str:
        if self.holder == KEEPER:
            return "the keeper may not play a long pass"
        if self.pitch.rank[self.ball] == self.pitch.ranks // 2:
            return "there is no long pass from the halfway rank"
        if target != (mirrored := int(self.pitch.turned[self.ball])):
            return f"a long pass from {self.name(self.ball)} goes to {self.name(mirrored)}"
        return self._too_dear(LONG_PASS_COST + STRAY_COST * (target not in self.own))

    def _against_cross(self, target: int) -> str:
        if not self.pitch.is_corner[self.state.ball[0]]:
            return "a cross comes from a corner point of their goal line"
        if target not in self.own or not self.pitch.in_box[self.state.pieces[0, OWN, self.own.index(target)]]:
            return "a cross goes to a team-mate in their box"
        receiver = self.own.index(target)
        return self._too_weak(self._skill(self.holder, Skill.CROSS) + self._skill(receiver, Skill.HEADER), receiver)

    def _skill(self, slot: int, skill: Skill) -> int:
        return int(self.state.ratings[0, OWN, slot, skill])

    def _too_dear(self, cost: int) -> str:
        return f"it costs {points_text(cost)}, and you have {self.points} left"

    def _too_weak(self, skill: int, slot: int) -> str:
        total = self.points + skill - int(self.pitch.shot_loss[self.state.pieces[0, OWN, slot]])
        return f"its total would be {total}, and it needs at least {MIN_TOTAL}"
