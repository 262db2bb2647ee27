"""The agents that play by the search."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.football.game import Football
from ....envs.football.observation import LAYOUT
from ...core.agent import NativeAgent
from ...storage.agent_files import WEIGHTS, misfit
from ...storage.files import read_arrays
from .nnue.inference import fits, network_record
from .nnue.tables import board_record
from .search.beam import STYLE, choose_actions
from .search.workspace import workspace

BEAM = 8
STALLING = 0.1
_RULES = slice(LAYOUT.slices["half_length"].start, LAYOUT.slices["options"].stop)


class SearchAgent(NativeAgent):
    """It searches afresh at each decision. A kept line would make its play depend on what it was asked before."""

    preference_kind = "value"
    revision = 3
    game: Football

    def __init__(self, game: Football, seed: int, weights: Path | Mapping[str, Array], beam: int = BEAM) -> None:
        super().__init__(game.fastest(), seed)
        self._weights = read_weights(weights) if isinstance(weights, Path) else dict(weights)
        self.style = np.zeros(1, STYLE)
        self.style["beam"] = beam

    def __getstate__(self) -> dict[str, Any]:
        """A pickled record loses its alignment, and its dtype is no longer the one that numba knows at a glance."""
        return {name: value for name, value in vars(self).items() if name not in ("_tables", "_settings")}

    def weights(self) -> dict[str, Array]:
        return self._weights

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        actions: Ints = masks.argmax(axis=1)
        if len(rows := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            actions[rows] = self.search(observations[rows], masks[rows])[0]
        return actions

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """The expected score against an equal opponent, for the actions that the search looked into."""
        actions, worths = self.search(observations, masks)
        chosen = np.arange(masks.shape[1]) == actions[:, None]
        best = worths[chosen].clip(1e-9, 1)[:, None]
        others = worths.clip(0, np.nextafter(best, 0))  # so that the choice is first among equals too
        return np.where(chosen & masks, best, np.where(np.isfinite(worths), others, np.nan))

    def search(self, observations: Floats, masks: Bools) -> tuple[Ints, Array]:
        """The actions [N], and the worths [N, A] of `choose_actions`. The rule options are those that it observes."""
        self.game.check_observations(observations)  # even under `choose`, since compiled code checks no index
        actions, worths = np.zeros(len(masks), np.intp), np.empty(masks.shape)
        options = observations[:, _RULES]
        for rules in set(map(tuple, options.astype(int).tolist())):
            rows, game = np.flatnonzero((options == rules).all(axis=1)), self._under(*rules)
            matches = game.rebuild(observations[rows], np.zeros(len(rows), np.uint64)).records
            found = actions[rows], worths[rows]
            choose_actions(game.setting, *self._tables, self.style, *workspace(), matches, masks[rows], *found)
            actions[rows], worths[rows] = found
        allowed = masks[np.arange(len(masks)), actions]  # else the caller's mask has barred every line
        return np.where(allowed, actions, masks.argmax(axis=1)), worths

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        return board_record(self.game.pitch), network_record(self._weights)

    @cached_property
    def _settings(self) -> dict[tuple[int, ...], Any]:
        rules = self.game.rules
        return {(rules.half_length, rules.advanced, rules.off_ball_fouls, rules.row_tackles): self.game}

    def _under(self, *rules: int) -> Any:
        if rules not in self._settings:
            flags = dict(zip(("advanced", "off_ball_fouls", "row_tackles"), map(bool, rules[1:]), strict=True))
            self._settings[rules] = Football(half_length=rules[0], board=self.game.board, **flags).fastest()
        return self._settings[rules]


class Staller(SearchAgent):
    """Whenever it leads, it goes for the wall at some cost."""

    revision = 1

    def __init__(self, game: Football, seed: int, weights: Path | Mapping[str, Array], beam: int = BEAM) -> None:
        super().__init__(game, seed, weights, beam)
        self.style["stalling"] = STALLING


def read_weights(folder: Path) -> dict[str, Array]:
    weights, _ = read_arrays(folder / WEIGHTS)
    if not fits(weights):
        raise misfit(folder)
    return weights


# By level: the chance that it overlooks a play for a whole turn.
_OVERSIGHT = (0.96, 0.935, 0.895, 0.845, 0.77, 0.67, 0.52, 0.3, 0.05)


class Level(NativeAgent):
    """It judges as `champion` does, but overlooks some plays. It ignores the score, and so sits on no lead."""

    def __init__(self, game: Football, seed: int, level: int) -> None:
        super().__init__(game, seed)
        self._search = SearchAgent(game, seed, Path(__file__).parents[1] / "weights" / "champion", beam=1)
        self._search.style["oversight"] = _OVERSIGHT[level - 1]

    def weights(self) -> dict[str, Array]:
        return self._search.weights()

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        level = observations.copy()
        level[:, LAYOUT.slices["score"]] = 0
        return self._search.choose(level, masks, keys)
