"""The agents that play by Football's beam search: `champion`, `staller` and the levels."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ....envs.core.matches import Matches
from ....envs.core.notation import notation_for
from ....envs.core.outcomes import observation_keys
from ....envs.core.seat import Capabilities, Memory
from ....envs.core.threads import share_rows
from ....envs.football.game import Football
from ....envs.football.observation import LAYOUT
from ....envs.football.state import Phase
from ...core.agent import NativeAgent
from ...core.judge import Judge, ValuedTurn
from ...storage.agent_files import WEIGHTS, misfit
from ...storage.files import read_arrays
from .nnue.inference import fits, network_record
from .nnue.tables import board_record
from .search.beam import STYLE, choose_lines
from .search.turns import distinct_turns
from .search.workspace import MAX_LINE, NO_ACTION, workspace

BEAM = 8  # the candidates that a search at each decision keeps for each number of points left
TURN_BEAM = 12  # the same for `champion`, whose one search must last the turn
STALLING = 0.1  # the goals that `staller` gives up, when it leads, to be one point nearer to a wall
_OVERSIGHT = (0.96, 0.935, 0.895, 0.845, 0.77, 0.67, 0.52, 0.3, 0.05)  # by level: the probability of missing a play
_NARROW_BEAM = 1  # for the search after each action, which gives that action its value
_FOLLOWED_AT_ONCE = 4096  # This bounds the memory that those searches take.
_LINE = "line"  # the key of the kept line in a match's memory
_RULES = slice(LAYOUT.slices["half_length"].start, LAYOUT.slices["options"].stop)


class SearchAgent(Judge):
    """`champion-v0`, and any run of `train-champion`: a beam search over the turn, guided by an NNUE.

    `weights` is an agent's folder, or the NNUE's arrays by name. The agent takes its own copy when it is made.
    It searches afresh at each decision, so its play depends on the observation alone.
    """

    revision = 3
    game: Football

    def __init__(self, game: Football, seed: int, weights: Path | Mapping[str, Array], beam: int = BEAM) -> None:
        super().__init__(game.fastest(), seed)
        self._weights = read_weights(weights) if isinstance(weights, Path) else deepcopy(dict(weights))
        self.style = np.zeros(1, STYLE)
        self.style["beam"] = beam

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cached records, which would lose their alignment. A copy makes its own from the weights."""
        return {name: value for name, value in vars(self).items() if name not in ("_tables", "_games")}

    def weights(self) -> dict[str, Array]:
        """Return the NNUE's arrays by name, as they are stored."""
        return self._weights

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the first action [N] of each match's best line. A lone legal action needs no search."""
        actions: Ints = masks.argmax(axis=1)
        if len(rows := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            for places, game, state in self._rebuilt(observations[rows]):
                actions[rows[places]] = self._best_lines(game, state.records, masks[rows[places]])[:, 0]
        return actions

    def search_values(self, observations: Floats, masks: Bools, wanted: Bools) -> tuple[Ints, Array]:
        """Return the choices [N], and values [N, A] that are each of the best line found which begins with the action.

        The beam search follows few actions, and only one order of the same plays. So every other `wanted` action is
        played, and the rest of the turn is searched from there with a narrow beam.
        """
        choices, values = self.search(observations, masks)
        others = wanted & masks & (np.arange(masks.shape[1]) != choices[:, None])
        for rows, game, state in self._rebuilt(observations):
            places, actions = np.nonzero(others[rows] & game.legal(state))  # Compiled rules trust their actions.
            for part in blocks(len(actions), _FOLLOWED_AT_ONCE):
                at = rows[places[part]], actions[part]
                _, found = self._search_after(game, state.take(places[part]), actions[part])
                values[at] = np.maximum(values[at], found)
        return choices, np.where(values > -np.inf, values, np.nan)

    def search_turns(self, observation: Floats, mask: Bools, count: int) -> list[ValuedTurn]:
        """Return the best `count` distinct lines that the beam search follows to the end of the turn."""
        ((_, game, state),) = self._rebuilt(observation[None])
        ranked = islice(self._ranked_turns(game, state.records, mask), count)
        if turns := [ValuedTurn(actions, min(max(value, 0.0), 1.0)) for actions, value in ranked]:
            return turns

        # The caller's mask leaves only what the search prunes, such as an offside pass or a foul.
        start = Matches.of(game, state)
        start.mask &= mask
        if not start.mask.any():
            return []
        actions = notation_for(game).rest_of_turn(start, lambda match: int(self.act(match.observe(), match.mask)[0]))
        return [ValuedTurn(actions, float(self.preferences(observation[None], start.mask)[0, actions[0]]))]

    def search(self, observations: Floats, masks: Bools) -> tuple[Ints, Array]:
        """Run the beam search in each match, under the rule options in its observation.

        Returns the best actions [N], and each action's expected score [N, A], which is -inf if the search followed
        no line that begins with it. An estimate may lie a little outside 0 to 1.
        """
        actions, values = np.zeros(len(masks), np.intp), np.empty(masks.shape)
        for rows, game, state in self._rebuilt(observations):
            lines, values[rows] = self._search(game, self.style, state.records, masks[rows])
            actions[rows] = lines[:, 0]
        return actions, values

    def _best_lines(self, game: Any, records: Array, masks: Bools) -> Ints:
        """Return the lines [N, MAX_LINE] that the agent plays in one compiled game's `records` [N]."""
        return self._search(game, self.style, records, masks)[0]

    def _ranked_turns(self, game: Any, record: Array, mask: Bools) -> Iterator[tuple[list[int], float]]:
        """Return the actions and the value of each distinct turn in one match's `record` [1], the best first."""
        self._search(game, self.style, record, mask[None])  # A lone match is searched in this thread.
        return distinct_turns()

    def _search(self, game: Any, style: Array, records: Array, masks: Bools) -> tuple[Ints, Array]:
        """Return the best lines [N, MAX_LINE] and the values that `search` does, in one compiled game's `records` [N].

        `style` has the search's settings. NO_ACTION fills the places after a line's end.
        """
        lines, values = np.empty((len(masks), MAX_LINE), np.intp), np.empty(masks.shape)
        tables = self._tables

        def search_rows(*batches: Array) -> None:
            choose_lines(game.setting, *tables, style, *workspace(), *batches)  # Each thread has its own workspace.

        share_rows(self.game.threads, 1, search_rows, records, masks, lines, values)
        barred = ~masks[np.arange(len(masks)), lines[:, 0]]  # The caller's mask has barred every line there.
        lines[barred, 0], lines[barred, 1:] = masks[barred].argmax(axis=1), NO_ACTION
        return lines, values

    def _search_after(self, game: Any, state: Any, actions: Ints) -> tuple[Ints, Array]:
        """Play legal `actions` [K] in `state`, and return the best lines [K, MAX_LINE] from there and their values [K].

        The beam is narrow. An action that ends the turn gets no line and -inf, since the first search has valued it.
        """
        minutes, in_turn = state.minute.copy(), state.phase < Phase.TAKER  # The later phases lie between turns.
        game.step(state, actions)
        going = np.flatnonzero(in_turn & (state.phase < Phase.TAKER) & (state.minute == minutes) & ~state.done)
        lines, values = np.full((len(actions), MAX_LINE), NO_ACTION, np.intp), np.full(len(actions), -np.inf)
        narrow = self.style.copy()
        narrow["beam"] = _NARROW_BEAM
        if len(going):
            after = state.take(going)
            lines[going], found = self._search(game, narrow, after.records, game.legal(after))
            values[going] = found[np.arange(len(going)), lines[going, 0]]
        return lines, values

    def _rebuilt(self, observations: Floats) -> Iterator[tuple[Ints, Any, Any]]:
        """Yield, for each set of rule options in the observations, its rows, its compiled game and its matches."""
        self.game.check_observations(observations)  # It checks even under `choose`, as compiled code checks no index.
        options = observations[:, _RULES]
        for rules in set(map(tuple, options.astype(int).tolist())):
            rows, game = np.flatnonzero((options == rules).all(axis=1)), self._game_under(*rules)
            yield rows, game, game.rebuild(observations[rows], np.zeros(len(rows), np.uint64))

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        """The board's look-up tables and the quantised network, as the search takes them."""
        return board_record(self.game.pitch), network_record(self._weights)

    @cached_property
    def _games(self) -> dict[tuple[int, ...], Any]:
        """A compiled game for each set of rule options that it has met."""
        rules = self.game.rules
        return {(rules.half_length, rules.advanced, rules.off_ball_fouls, rules.row_tackles): self.game}

    def _game_under(self, *rules: int) -> Any:
        """Return a compiled game on this board, for an observation's `half_length` and its three `options`."""
        if rules not in self._games:
            flags = dict(zip(("advanced", "off_ball_fouls", "row_tackles"), map(bool, rules[1:]), strict=True))
            self._games[rules] = Football(half_length=rules[0], board=self.game.board, **flags).fastest()
        return self._games[rules]


class Champion(SearchAgent):
    """`champion`: it searches once a turn, and then follows its line.

    The line is kept in the memory that a `Seat` holds for the match, and never in the agent. So `act`, which has no
    memory, searches at each decision.
    """

    revision = 4
    capabilities = Capabilities(native=True, observations="flat", remembers=True, plans=True)

    def __init__(self, game: Football, seed: int, weights: Path | Mapping[str, Array], beam: int = TURN_BEAM) -> None:
        super().__init__(game, seed, weights, beam)

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the next action [N] of each match's kept line.

        It searches anew if the line has ended, if the position is not the one that the line expects, or if the mask
        bars that action.
        """
        seen = observation_keys(observations).tolist()
        actions = np.array(list(map(_next_in_line, memories, seen)), np.intp)
        lost = np.flatnonzero((actions == NO_ACTION) | ~masks[np.arange(len(masks)), actions])
        actions[lost] = masks[lost].argmax(axis=1)  # A lone legal action needs no search.
        for row in lost.tolist():
            memories[row].pop(_LINE, None)
        if len(searched := lost[np.count_nonzero(masks[lost], axis=1) > 1]):
            for places, game, state in self._rebuilt(observations[searched]):
                rows = searched[places]
                lines = self._best_lines(game, state.records, masks[rows])
                actions[rows] = lines[:, 0]
                for row, rest in zip(rows.tolist(), _rest_of_lines(game, state, lines), strict=True):
                    memories[row][_LINE] = rest
        return actions


def _next_in_line(memory: Memory, position: int) -> int:
    """Take the next action off a match's kept line. Return NO_ACTION if it has none for the position with this hash."""
    line = memory.get(_LINE)
    expected, action = line.pop() if line else (None, NO_ACTION)
    return action if position == expected else NO_ACTION


def _rest_of_lines(game: Any, state: Any, lines: Ints) -> list[list[tuple[int, int]]]:
    """Return what is to be kept of the `lines` [N, MAX_LINE] that begin in `state`.

    That is each action after the first, with the hash of the observation in which it is due. The last comes first.
    """
    lengths: Ints = (lines != NO_ACTION).sum(axis=1)
    expected, rows = np.zeros(lines.shape, np.uint64), np.arange(len(lines))
    for place in range(1, lengths.max()):
        going = np.flatnonzero(lengths[rows] > place)
        rows, state = rows[going], state.take(going)
        game.step(state, lines[rows, place - 1])
        expected[rows, place] = observation_keys(game.observe(state))
    return [
        list(zip(expected[row, length - 1 : 0 : -1].tolist(), lines[row, length - 1 : 0 : -1].tolist(), strict=True))
        for row, length in enumerate(lengths.tolist())
    ]


class Staller(SearchAgent):
    """`staller`: whenever it leads, it gives up some advantage to wall the ball into a corner."""

    revision = 1

    def __init__(self, game: Football, seed: int, weights: Path | Mapping[str, Array], beam: int = BEAM) -> None:
        super().__init__(game, seed, weights, beam)
        self.style["stalling"] = STALLING


def read_weights(folder: Path) -> dict[str, Array]:
    """Read the NNUE's arrays from an agent's folder. Raise InputError if they are damaged or of another network."""
    weights, _ = read_arrays(folder / WEIGHTS)
    if not fits(weights):
        raise misfit(folder)
    return weights


class Level(NativeAgent):
    """`level-1` to `level-9`: it judges as `champion` does, with a beam of one, but overlooks some plays for a turn."""

    def __init__(self, game: Football, seed: int, weights: Path, level: int) -> None:
        super().__init__(game, seed)
        self._search = SearchAgent(game, seed, weights, beam=1)
        self._search.style["oversight"] = _OVERSIGHT[level - 1]

    def weights(self) -> dict[str, Array]:
        """Return the NNUE's arrays by name."""
        return self._search.weights()

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return actions [N] as if the score were tied, so that it never sits on a lead."""
        tied = observations.copy()
        tied[:, LAYOUT.slices["score"]] = 0
        return self._search.choose(tied, masks, keys)
