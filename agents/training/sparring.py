"""The matches that the learner trains in."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ...envs.adapters.referee import observation_box
from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import MAX_SEED, Stream, next_seeds, series
from ...envs.core.game import Game
from ...envs.core.matches import Matches, Player, as_actions
from ..base import RandomAgent
from ..network import Network
from ..sb3 import WholeBatch
from ..trained import set_weights, weights_of

POOL_SIZE = 16


class Pool:
    """An opponent that plays as one of the learner's earlier selves."""

    def __init__(self, network: Network, generator: np.random.Generator) -> None:
        self.snapshots = [weights_of(network)]
        self._network = deepcopy(network)
        self._generator = generator

    def add(self, network: Network) -> None:
        self.snapshots = [*self.snapshots, weights_of(network)][-POOL_SIZE:]

    def rotate(self) -> None:
        set_weights(self._network, self.snapshots[self._generator.integers(len(self.snapshots))])

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        inputs = self._network.encode(observations, masks)
        probabilities, _ = self._network.consider(inputs)
        return inputs.options.actions[inputs.options.sample(probabilities, keys / 2.0**64)]


class Sparring(WholeBatch):
    """Matches in which every step is one decision, whoever's it is.

    In Football a side acts many times in a row. Waiting for all opponents to finish their turns would leave the
    batch nearly empty for most of the time, so here they move alongside the learner. Each opponent keeps its own
    rows; None stands for the learner itself, which then decides, and learns, for both sides.
    """

    render_mode = None

    def __init__(
        self,
        game: Game[Any],
        opponents: Sequence[tuple[Player | None, float]],
        count: int,
        generator: np.random.Generator,
    ) -> None:
        super().__init__(count, observation_box(game), spaces.Discrete(game.action_count))
        self._game, self._generator = game, generator
        self._opponents = [opponent for opponent, _ in opponents]
        shares = np.array([share for _, share in opponents])
        used = shares > 0  # each of these has one row, and its share of the rest
        spare = (count - used.sum()) * shares.cumsum() / shares.sum()
        self.groups: Ints = np.arange(len(shares)).repeat(used + np.diff(spare.round().astype(int), prepend=0))
        self._both_sides = np.array([opponent is None for opponent in self._opponents])[self.groups]
        self._seats = np.arange(count) % 2
        self._infos: list[dict[str, Any]] = [{} for _ in range(count)]

    def reset(self) -> Floats:
        """Begin the matches at different times, by random play, so that a minibatch holds all stages of a match."""
        seeds = series(int(self._generator.integers(MAX_SEED)), np.arange(self.num_envs), Stream.TRAINING)
        self._matches = Matches(self._game, seeds)
        ahead, anyone = Matches(self._game, seeds), RandomAgent(self._game)
        while not ahead.state.done.any():
            rows = np.flatnonzero(self._generator.random(self.num_envs) * (ahead.decisions + 1) < 1)
            self._matches.put(rows, ahead.take(rows))  # reservoir sampling: every stage is as likely to stay
            ahead.play(anyone.choose(ahead.observe(), ahead.mask, ahead.keys()))
        return self._look()

    def step_wait(self) -> VecEnvStepReturn:
        """The rewards are the goals that the step gave player 0, less those it gave player 1."""
        matches, actions = self._matches, self._actions.copy()
        keys = matches.keys()
        for group, opponent in enumerate(self._opponents):
            if opponent is not None and len(rows := np.flatnonzero(self._theirs & (self.groups == group))):
                chosen = opponent.choose(self._observations[rows], matches.mask[rows], keys[rows])
                actions[rows] = as_actions(chosen, self._game, len(rows))
        before = matches.standing("goals")
        matches.forfeit(np.flatnonzero(matches.illegal(actions)))
        matches.play(actions)
        goals, ended = matches.standing("goals") - before, matches.state.done.copy()
        self.results: Ints = matches.state.result.copy()
        if len(rows := np.flatnonzero(ended)):
            matches.put(rows, Matches(self._game, next_seeds(matches.state.seed[rows])))
        return self._look(), goals.astype(np.float32), ended, self._infos

    def action_masks(self) -> Array:
        return self._matches.mask

    def _look(self) -> Floats:
        to_move = self._matches.state.to_move
        self._theirs: Bools = (to_move != self._seats) & ~self._both_sides
        self.learners: Bools = ~self._theirs  # the rows whose actions `step` reads
        self.signs: Ints = 1 - 2 * to_move  # turns player 0's rewards and values into the mover's, and back
        self._observations = self._matches.observe()
        return self._observations
