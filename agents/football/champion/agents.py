"""The agents that play by Football's beam search: `champion`, `staller` and the levels."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys, blocks
from ....envs.core.matches import Matches
from ....envs.core.notation import notation_for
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
from .search.beam import STYLE, choose_actions
from .search.turns import distinct_turns
from .search.workspace import workspace

BEAM = 8  # the candidates that `champion` keeps for each number of points left
STALLING = 0.1  # the goals that `staller` gives up, when it leads, to be one point nearer to a wall
_OVERSIGHT = (0.96, 0.935, 0.895, 0.845, 0.77, 0.67, 0.52, 0.3, 0.05)  # by level: the probability of missing a play
_NARROW_BEAM = 1  # for the search after each action, which gives that action its value
_FOLLOWED_AT_ONCE = 4096  # This bounds the memory that those searches take.
_RULES = slice(LAYOUT.slices["half_length"].start, LAYOUT.slices["options"].stop)


class SearchAgent(Judge):
    """`champion`, and any run of `train-champion`: a beam search over the turn, guided by an NNUE.

    `weights` is an agent's folder, or the NNUE's arrays by name. The agent takes its own copy when it is made.
    It searches afresh at each decision, since a kept line would make its play depend on what it was asked before.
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
            actions[rows] = self.search(observations[rows], masks[rows])[0]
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
                values[at] = np.maximum(values[at], self._values_after(game, state.take(places[part]), actions[part]))
        return choices, np.where(values > -np.inf, values, np.nan)

    def search_turns(self, observation: Floats, mask: Bools, count: int) -> list[ValuedTurn]:
        """Return the best `count` distinct lines that the beam search follows to the end of the turn."""
        ((_, game, state),) = self._rebuilt(observation[None])
        self._search(game, self.style, state.records, mask[None])  # A lone match is searched in this thread.
        turns = [ValuedTurn(actions, min(max(value, 0.0), 1.0)) for actions, value in islice(distinct_turns(), count)]
        if turns:
            return turns

        # The caller's mask leaves only what the search prunes, such as an offside pass or a foul.
        start = Matches.of(game, state)
        start.mask &= mask
        if not start.mask.any():
            return []
        actions = notation_for(game).rest_of_turn(start, lambda match: int(self.act(match.observe(), match.mask)[0]))
        return [ValuedTurn(actions, float(self.preferences(observation[None], start.mask)[0, actions[0]]))]

    def search(self, observations: Floats, masks: Bools) -> tuple[Ints, Array]:
        """Search each match under the rule options in its observation.

        Returns the best actions [N], and each action's expected score [N, A], which is -inf if the search followed
        no line that begins with it. An estimate may lie a little outside 0 to 1.
        """
        self.game.check_observations(observations)  # It checks even under `choose`, as compiled code checks no index.
        actions, values = np.zeros(len(masks), np.intp), np.empty(masks.shape)
        for rows, game, state in self._rebuilt(observations):
            actions[rows], values[rows] = self._search(game, self.style, state.records, masks[rows])
        allowed = masks[np.arange(len(masks)), actions]  # It is false if the caller's mask bars every line.
        return np.where(allowed, actions, masks.argmax(axis=1)), values

    def _search(self, game: Any, style: Array, records: Array, masks: Bools) -> tuple[Ints, Array]:
        """Do as `search` does, for the `records` [N] of one compiled game, with the search's settings in `style`."""
        actions, values = np.zeros(len(masks), np.intp), np.empty(masks.shape)
        tables = self._tables

        def search_rows(*batches: Array) -> None:
            choose_actions(game.setting, *tables, style, *workspace(), *batches)  # Each thread has its own workspace.

        share_rows(self.game.threads, 1, search_rows, records, masks, actions, values)
        return actions, values

    def _values_after(self, game: Any, state: Any, actions: Ints) -> Array:
        """Play legal `actions` [K] in `state`, and return the values [K] of the best lines that a narrow beam finds.

        An action that ends the turn gets -inf, since the first search has valued it over all the dice.
        """
        minutes, in_turn = state.minute.copy(), state.phase < Phase.TAKER  # The later phases lie between turns.
        game.step(state, actions)
        going = np.flatnonzero(in_turn & (state.phase < Phase.TAKER) & (state.minute == minutes) & ~state.done)
        values, narrow = np.full(len(actions), -np.inf), self.style.copy()
        narrow["beam"] = _NARROW_BEAM
        if len(going):
            after = state.take(going)
            choices, found = self._search(game, narrow, after.records, game.legal(after))
            values[going] = found[np.arange(len(going)), choices]
        return values

    def _rebuilt(self, observations: Floats) -> Iterator[tuple[Ints, Any, Any]]:
        """Yield, for each set of rule options in the observations, its rows, its compiled game and its matches."""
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
