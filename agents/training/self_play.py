"""The matches that the learner trains in."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ...envs.adapters.observer import Observer
from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import MAX_SEED, Stream, next_seeds, series
from ...envs.core.checks import InputError
from ...envs.core.matches import Matches, Player, as_actions
from ..base import RandomAgent
from ..network import Network
from ..outside.agent import Outside
from ..outside.guards import Caught
from ..sb3 import WholeBatch
from ..trained import set_weights
from .settings import Settings

_SNAPSHOT_STEPS = 64


class SnapshotOpponent:
    """An opponent that plays as one of the learner's earlier selves, and every so often changes to another."""

    def __init__(
        self, network: Network, snapshots: Sequence[Mapping[str, Array]], generator: np.random.Generator
    ) -> None:
        self._network, self._snapshots, self._generator = deepcopy(network), snapshots, generator
        self._steps = 0

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        if self._steps % _SNAPSHOT_STEPS == 0:
            set_weights(self._network, self._snapshots[int(self._generator.integers(len(self._snapshots)))])
        self._steps += 1
        inputs = self._network.encode(observations, masks)
        probabilities, _ = self._network.policy_and_value(inputs)
        return inputs.legal.actions[inputs.legal.sample(probabilities, keys / 2.0**64)]


class SelfPlayVecEnv(WholeBatch):
    """Matches in which every step is one decision, whoever's it is.

    In Football a side acts many times in a row. Waiting for all opponents to finish their turns would leave the
    batch nearly empty for most of the time, so here they move alongside the learner. Each opponent keeps its own
    rows; None stands for the learner itself, which then decides, and learns, for both sides.
    """

    render_mode = None

    def __init__(
        self,
        network: Network,
        opponents: Sequence[tuple[Player | None, float]],
        settings: Settings,
        generator: np.random.Generator,
    ) -> None:
        game, count = network.game, settings.envs
        super().__init__(count, Observer(game).space(), spaces.Discrete(game.action_count))
        self._game, self._network, self._settings, self._generator = game, network, settings, generator
        self._opponents = [opponent for opponent, _ in opponents]
        shares = np.array([share for _, share in opponents])
        used = shares > 0  # each of these has one row, and its share of the rest
        spare = (count - used.sum()) * shares.cumsum() / shares.sum()
        self.groups: Ints = np.arange(len(shares)).repeat(used + np.diff(spare.round().astype(int), prepend=0))
        self._both_sides = np.array([opponent is None for opponent in self._opponents])[self.groups]
        self._seats = np.arange(count) % 2
        self._infos: list[dict[str, Any]] = [{} for _ in range(count)]

    def reset(self) -> Floats:
        """Matches at all stages, so that a minibatch has them all: each is played at random for a while."""
        seeds = series(int(self._generator.integers(MAX_SEED)), np.arange(self.num_envs), Stream.TRAINING)
        self._matches = Matches(self._game, seeds)
        ahead, anyone = Matches(self._game, seeds), RandomAgent(self._game)
        while not ahead.state.done.any():
            # Reservoir sampling: each row is as likely to end up with one stage as with another.
            rows = np.flatnonzero(self._generator.random(self.num_envs) * (ahead.decisions[0] + 1) < 1)
            self._matches.put(rows, ahead.take(rows))
            ahead.play(anyone.choose(ahead.observe(), ahead.mask, ahead.keys()))
        return self._look()

    def step_wait(self) -> VecEnvStepReturn:
        """The rewards are player 0's, with the luck taken off."""
        matches, actions = self._matches, self._actions.copy()
        keys = matches.keys()
        for group, opponent in enumerate(self._opponents):
            if opponent is not None and len(rows := np.flatnonzero(self._theirs & (self.groups == group))):
                actions[rows] = self._ask(opponent, rows, keys)
        lead, before = matches.cumulative_reward("goals"), matches.state.copy()
        matches.forfeit(np.flatnonzero(wrong := matches.illegal(actions)))
        matches.play(actions)
        ended, settings = matches.state.done.copy(), self._settings
        rewards = (
            settings.goal_reward * (matches.cumulative_reward("goals") - lead)
            + settings.win_reward * matches.state.result
        )
        rewards -= self._network.chance_baseline(
            before, actions * ~wrong, matches.state, settings.goal_reward, self._generator
        )
        if len(rows := np.flatnonzero(ended)):
            matches.put(rows, Matches(self._game, next_seeds(matches.state.seed[rows])))
        return self._look(), rewards.astype(np.float32), ended, self._infos

    def action_masks(self) -> Array:
        return self._matches.mask

    def _ask(self, opponent: Player, rows: Ints, keys: Keys) -> Ints:
        shown = self._observations[rows], self._matches.mask[rows], keys[rows]
        if not isinstance(opponent, Outside):
            return opponent.choose(*shown)
        with Caught() as caught:
            return as_actions(opponent.choose(*shown), self._game, len(rows))
        raise InputError(f"an opponent of your own failed: {caught}") from caught.fault

    def _look(self) -> Floats:
        to_move = self._matches.state.to_move
        self._theirs: Bools = (to_move != self._seats) & ~self._both_sides
        self.learners: Bools = ~self._theirs  # the rows whose actions `step` reads
        self.signs: Ints = 1 - 2 * to_move  # turns player 0's rewards and values into the mover's, and back
        self._observations = self._matches.observe()
        return self._observations
