"""Football's champion: it searches each turn, guided by the policy and the values of the shipped `ppo`."""

from pathlib import Path
from typing import cast

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.football.game import Football
from ...envs.football.observation import LAYOUT
from ...envs.football.state import Phase
from ..base import Agent
from ..trained import Trained, read_network
from .appraisal import FINE, appraise
from .network import FootballNetwork
from .search import first_actions, search
from .substitutes import tactical_changes

_AT_ONCE = 32  # matches to a search; more would not fit in the processor's cache


class Champion(Agent):
    """Between turns it chooses as `ppo` does, except for tactical substitutions.

    It searches afresh at each decision. A kept line would make its play depend on what it was asked before.
    """

    view = "worth"
    revision = 2
    game: Football

    def __init__(self, game: Football, seed: int = 0, folder: Path | None = None) -> None:
        super().__init__(game := game.fastest(), seed)
        self._policy = Trained(game, seed, read_network(folder or Path(__file__).with_name("ppo"), game))
        self._network = cast(FootballNetwork, self._policy.network)

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        actions: Ints = masks.argmax(axis=1)
        open_ = np.count_nonzero(masks, axis=1) > 1
        in_turn = LAYOUT.read(observations, "phase") <= Phase.GOAL_KICK
        rows = np.flatnonzero(open_ & in_turn)
        for start in range(0, len(rows), _AT_ONCE):
            part = rows[start : start + _AT_ONCE]
            actions[part] = first_actions(self.game, self._network, observations[part])
        if len(rows := np.flatnonzero(open_ & ~in_turn)):
            actions[rows] = self._between_turns(observations[rows], masks[rows], keys[rows])
        return actions

    def weights(self) -> dict[str, Array]:
        return self._policy.weights()

    def _between_turns(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        tactical = LAYOUT.read(observations, "phase") == Phase.SUBSTITUTION
        return np.where(tactical, tactical_changes(observations, masks), self._policy.choose(observations, masks, keys))

    def weigh(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """The expected score against an equal opponent, for the actions that the search looked into."""
        worths = np.full(masks.shape, np.nan)
        for row, observation in enumerate(observations[:, None]):
            if LAYOUT.read(observation, "phase")[0] <= Phase.GOAL_KICK:
                found = search(self.game, self._network, observation)
                actions, best = np.unique(found.actions[:, 0], return_index=True)
                scores, preferred = found.scores[best], found.actions[0, 0]
            else:
                actions = np.flatnonzero(masks[row])
                state = self.game.rebuild(observation.repeat(len(actions), axis=0), np.zeros(len(actions), np.uint64))
                _, scores = appraise(self.game, self._network, state, actions, FINE)
                preferred = self._between_turns(observation, masks[row, None], keys[row, None])[0]
            # The choice also rests on the policy, so an estimate that beats the chosen action's is not believed.
            top = scores[actions == preferred][0]
            worths[row, actions] = np.where(actions == preferred, top, np.minimum(scores, np.nextafter(top, -1)))
        return worths
