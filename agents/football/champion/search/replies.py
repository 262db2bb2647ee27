"""Chooses among the lines of a turn by searching the turn that comes next.

The beam search values the end of a line by the NNUE, which misses some tactics. Here that value is corrected by a
search of each reply: the next turn, after one outcome of the line and one roll. The reply is the opponent's, unless the
line wins a duel or a corner.

Searching every reply to every line would take seconds. But the lines are much alike, so the best play in one reply is
often as good in the others. It is kept as a killer, as in chess programs, and replaying it tells cheaply that a reply
is worth at least so much. The steps are:

1. Take the line whose value is highest by an optimistic estimate.
2. If there are killers that have not been tried against it, try them, and go back to step 1.
3. If its replies have been searched, it is the best line.
4. Otherwise search them, keep the new killers, and go back to step 1.

Two replies are of one *kind* if the same player has the same action points in the same phase, and the ball lies on the
same point with the same sides on it. Only then does one tell anything about the other. A value is an expected score.
"""

from collections.abc import Sequence

import numpy as np

from .....envs.core.arrays import Array, Bools, Ints
from .....envs.football.compiled.state import MATCH
from .....envs.football.state import NOBODY, Phase
from .beam import STYLE, choose_lines
from .replay import FACES, OUTCOME, replay_lines
from .workspace import ACTIONS, MAX_LINE, MAX_OUTCOMES, NO_ACTION, workspace

REPLY_BEAM = 4
MAX_SEARCHED = 48  # No further line is searched after so many replies. This bounds the time of a turn.
_RARE = 0.1  # An outcome that is less probable keeps the NNUE's value.
_TRIED_AT_ONCE = 8  # the number of lines against which step 2 tries killers
# The optimism of step 1, in goals.
_HOPE_IF_NEW = 0.02  # A reply of a kind that has not been searched is hoped to favour the root's player by this much.
# An opponent's reply is hoped to be this much weaker than is usual for its kind, unless a killer shows otherwise.
_HOPE_IF_KNOWN = 0.04

Tables = tuple[Array, Array, Array]  # `setting`, `boards` and `networks`, which `workspace.py` describes
_NO_OUTCOMES = np.zeros((0, MAX_OUTCOMES), OUTCOME), np.zeros((0, MAX_OUTCOMES), MATCH)


def as_lines(turns: Sequence[Sequence[int]], width: int) -> Ints:
    """Return lists of actions as an array [K, width]. Each is cut to that width, or is followed by NO_ACTION."""
    lines = np.full((len(turns), width), NO_ACTION, np.intp)
    for line, actions in zip(lines, turns, strict=True):
        line[: len(actions)] = actions[:width]
    return lines


class _Replies:
    """The R replies to K lines that begin in the match `root` [1].

    Attributes:
        first_values: [K], each line's value by the NNUE, or -inf if it is offside.
        line: [R], the line that each reply follows.
        matches: [R], the match at the reply's start.
        kind: [R], a number that is equal for replies of one kind.
        probability: [R], that of the reply's outcome and roll.
        sign: [R], 1 if the player who moves in `root` has the reply too, and -1 if the opponent has.
        goal_value: [R], the expected score that a goal is worth there.
        expected: [R], the NNUE's value of the reply, to the player who has it.
        found: [R], the highest such value that a search or a killer has reached.
    """

    def __init__(self, tables: Tables, root: Array, lines: Ints) -> None:
        shape = len(lines), MAX_OUTCOMES
        outcomes, next_turns, self.first_values = np.zeros(shape, OUTCOME), np.zeros(shape, MATCH), np.empty(len(lines))
        replay_lines(*tables, *workspace(), root.repeat(len(lines)), lines, self.first_values, outcomes, next_turns)

        # A kick-off is the same after any line, so a search of it would tell no two apart.
        kept = np.flatnonzero((outcomes["probability"] >= _RARE) & (next_turns["phase"] != Phase.KICK_OFF))
        places = kept.repeat(FACES)
        self.line, self.matches = places // MAX_OUTCOMES, next_turns.take(places)
        self.matches["points"] = self.matches["points"] - np.tile(np.arange(FACES)[::-1], len(kept))
        self.kind = _kinds(self.matches)
        self.probability = outcomes["probability"].take(places) / FACES
        self.sign = np.where(self.matches["to_move"] == root["to_move"], 1, -1)
        self.goal_value = outcomes["goal_value"].take(places)
        self.expected = outcomes.take(kept)["expected"].ravel()
        self.found = np.full(len(places), -np.inf)

    def values(self, corrections: Array) -> Array:
        """Return the lines' values [K], if each reply is worth `corrections` [R] more to its player than expected."""
        gains = self.probability * self.sign * corrections
        values: Array = self.first_values + np.bincount(self.line, gains, len(self.first_values))
        return values


def _kinds(matches: Array) -> Ints:
    """Return a number [R] for each reply's player, points, phase and ball, and for which sides stand on the ball."""
    own_has_ball, other_has_ball = (matches["on_ball"] != NOBODY).T
    kinds: Ints = matches["ball"].astype(np.int64)
    for part in matches["to_move"], matches["points"], matches["phase"], own_has_ball, other_has_ball:
        kinds = 256 * kinds + part
    return kinds


class ReplySearch:
    """Finds the best of the `turns`, which are lists of actions that begin in the match `root` [1].

    `best` is that turn's index, and `best_value` its value.
    """

    def __init__(self, tables: Tables, root: Array, turns: Sequence[Sequence[int]]) -> None:
        self._tables, self._root = tables, root
        self._replies = self._replies_to(turns)
        self._is_searched = np.bincount(self._replies.line, minlength=len(turns)) == 0  # [K] Some have no replies.
        self._killers, self._killer_kinds = np.zeros((0, MAX_LINE), np.intp), np.zeros(0, np.int64)
        self._killers_tried = np.zeros(len(turns), np.intp)  # [K] The first so many have been tried against a line.
        self._corrections: dict[int, list[float]] = {}  # by kind: what each search has added to the expected value
        self.best, self.best_value = self._choose()

    def values(self) -> Array:
        """Return the values [K] of the turns. Those that were not searched are estimated, and none exceeds the best."""
        self._try_killers(self._replies, self._killers_tried[self._replies.line])
        self._killers_tried[:] = len(self._killers)
        searched = self._replies.values(self._searched_corrections())
        return np.minimum(np.where(self._is_searched, searched, self._estimates(self._replies)), self.best_value)

    def estimate(self, turns: Sequence[Sequence[int]]) -> Array:
        """Return the values [K] of other turns from the root, without more search. A turn that is offside gets -inf."""
        replies = self._replies_to(turns)
        self._try_killers(replies, np.zeros(len(replies.line), np.intp))
        return self._estimates(replies)

    def _choose(self) -> tuple[int, float]:
        """Run the steps, and return the best line and its value."""
        replies, tried = self._replies, self._killers_tried
        usual = self._usual_corrections(replies)
        while True:
            # Step 1. Take the most hopeful line. Once the budget is spent, only the searched ones count.
            hopes = self._hopes(usual)
            if np.count_nonzero(self._is_searched[replies.line]) >= MAX_SEARCHED:
                hopes[~self._is_searched] = -np.inf
            line = int(hopes.argmax())

            if tried[line] < len(self._killers):  # Step 2. Try killers, also against the lines that are next in hope.
                waiting = np.flatnonzero(tried < len(self._killers))
                lines = waiting[np.argsort(-hopes[waiting], kind="stable")[:_TRIED_AT_ONCE]]
                first_killers = np.full(len(tried), len(self._killers))
                first_killers[lines], tried[lines] = tried[lines], len(self._killers)
                self._try_killers(replies, first_killers[replies.line])
            elif self._is_searched[line]:  # Step 3.
                return line, float(hopes[line])
            else:  # Step 4.
                self._search(line)
                usual = self._usual_corrections(replies)

    def _hopes(self, usual: Array) -> Array:
        """Return the values [K] of the searched lines, and optimistic estimates for the others."""
        replies = self._replies
        if_new = _HOPE_IF_NEW * replies.goal_value * replies.sign
        if_known = usual - _HOPE_IF_KNOWN * replies.goal_value * (replies.sign < 0)
        hoped = np.maximum(replies.found - replies.expected, np.where(np.isnan(usual), if_new, if_known))
        return replies.values(np.where(self._is_searched[replies.line], self._searched_corrections(), hoped))

    def _estimates(self, replies: _Replies) -> Array:
        """Return the values [K] of lines whose replies are as good as is usual for their kinds, or as a killer is."""
        usual = np.nan_to_num(self._usual_corrections(replies))
        return replies.values(np.maximum(replies.found - replies.expected, usual))

    def _searched_corrections(self) -> Array:
        """Return how much more than expected [R] each searched reply is worth, and 0 for the others."""
        replies = self._replies
        return np.where(self._is_searched[replies.line], replies.found - replies.expected, 0)

    def _usual_corrections(self, replies: _Replies) -> Array:
        """Return the mean correction [R] that searches have made in replies of the same kind, or NaN if none has."""
        usual = np.full(len(replies.kind), np.nan)
        for kind, corrections in self._corrections.items():
            usual[replies.kind == kind] = sum(corrections) / len(corrections)
        return usual

    def _replies_to(self, turns: Sequence[Sequence[int]]) -> _Replies:
        return _Replies(self._tables, self._root, as_lines(turns, max(map(len, turns))))

    def _try_killers(self, replies: _Replies, first_killers: Ints) -> None:
        """Replay in each reply the killers of its kind, from its index in `first_killers` [R] on."""
        waiting = np.flatnonzero(first_killers < len(self._killers))
        is_untried = np.arange(len(self._killers)) >= first_killers[waiting, None]
        places, killers = np.nonzero(is_untried & (replies.kind[waiting, None] == self._killer_kinds))
        rows, values = waiting[places], np.empty(len(places))
        matches = replies.matches.take(rows)
        replay_lines(*self._tables, *workspace(), matches, self._killers[killers], values, *_NO_OUTCOMES)
        np.maximum.at(replies.found, rows, values)

    def _search(self, line: int) -> None:
        """Search the replies to a line, and keep as a killer each best play that beats the killers so far."""
        replies, style = self._replies, np.zeros(1, STYLE)
        style["beam"] = REPLY_BEAM
        rows = np.flatnonzero(replies.line == line)
        plays, by_action = np.empty((len(rows), MAX_LINE), np.intp), np.empty((len(rows), ACTIONS))
        allowed: Bools = np.ones(by_action.shape, bool)
        choose_lines(*self._tables, style, *workspace(), replies.matches.take(rows), allowed, plays, by_action)
        values = by_action[np.arange(len(rows)), plays[:, 0]]

        is_killer = values > replies.found[rows]
        self._killers = np.concatenate([self._killers, plays[is_killer]])
        self._killer_kinds = np.concatenate([self._killer_kinds, replies.kind[rows[is_killer]]])

        # A goal kick that reaches a team-mate with a six may reach none with a lower roll. It keeps the NNUE's value.
        replies.found[rows] = np.maximum(
            replies.found[rows], np.where(values > -np.inf, values, replies.expected[rows])
        )
        for row in rows.tolist():
            self._corrections.setdefault(int(replies.kind[row]), []).append(replies.found[row] - replies.expected[row])
        self._is_searched[line] = True
