"""The matches that PPO trains in: against itself, against snapshots of itself, and against fixed opponents."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ....envs.adapters.opponents import Mix, Opponents
from ....envs.adapters.options import Observer
from ....envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ....envs.core.chance import MAX_SEED, Stream, next_seeds, series
from ....envs.core.game import Game
from ....envs.core.matches import Matches
from ....envs.core.playout import play_out
from ....envs.core.seat import Player
from ....envs.core.state import State
from ...adapters.sb3_vec_env import WholeBatch
from ...core.agent import NativeAgent, RandomAgent
from ...core.catalog import catalog_for
from ...policy.network import Network
from ...policy.trained import set_weights
from .settings import PPOSettings

_SNAPSHOT_STEPS = 64  # for which one snapshot plays


class SnapshotOpponent(NativeAgent):
    """Plays as a snapshot of the learner from an earlier checkpoint, and every so often changes to another."""

    def __init__(
        self, network: Network, snapshots: Sequence[Mapping[str, Array]], generator: np.random.Generator
    ) -> None:
        super().__init__(network.game)
        self._network = deepcopy(network).to(network.device).eval()
        self._snapshots, self._generator, self._steps = snapshots, generator, 0

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Sample actions [N] from the present snapshot's policy, by the random bits in `keys` [N]."""
        if self._steps % _SNAPSHOT_STEPS == 0:
            set_weights(self._network, self._snapshots[int(self._generator.integers(len(self._snapshots)))])
        self._steps += 1
        inputs = self._network.encode(observations, masks)
        probabilities, _ = self._network.policy_and_value(inputs)
        return inputs.legal.actions[inputs.legal.sample(probabilities, keys / 2.0**64)]


class Transition(NamedTuple):
    """One step of all matches, before any of them begins anew."""

    before: State
    actions: Ints  # [N]
    after: State


class SelfPlayVecEnv(WholeBatch):
    """Matches in which a step is one decision, whoever's it is, as in `make_vec(opponent=None)`.

    A side may act many times in a row. To wait for every opponent to end its turn would leave the batch nearly empty
    for most of the time, so here the opponents move alongside the learner. Observations are the mover's. Rewards are
    those of the learner's seat, which it also has in the matches where it plays both sides.
    """

    render_mode = None

    def __init__(self, game: Game[Any], settings: PPOSettings) -> None:
        super().__init__(settings.envs, Observer(game).space(), spaces.Discrete(game.action_count))
        self._game, self._settings = game, settings
        shaping = catalog_for(game).shaping
        self._shaping = resolve_name(shaping) if shaping and settings.shaping else None
        self._seats = np.arange(self.num_envs) % 2
        self.seat_signs: Ints = 1 - 2 * self._seats  # turns player 0's rewards into those of the learner's seat
        self._infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]

    def set_mix(self, both_sides: float, opponents: Mix, generator: np.random.Generator) -> None:
        """Set the opponents and their weights for the next `reset`. With weight `both_sides`, a match has none."""
        self._opponents, self._generator = Opponents(self.num_envs), generator
        self._opponents.set_mix([(cast(Player, None), both_sides), *opponents])  # the first is never asked

    def reset(self) -> Floats:
        """Replace all matches with ones that are already under way, and return the movers' observations [N, F]."""
        seeds = series(int(self._generator.integers(MAX_SEED)), np.arange(self.num_envs), Stream.TRAINING)
        self.matches = at_random_stages(self._game, seeds, self._generator)
        self._opponents.assign(np.arange(self.num_envs), seeds)
        return self._observe()

    def other_actions(self) -> Ints:
        """Return actions [N]: the opponents' and the forced ones. The learner fills in the rows `to_decide`."""
        actions: Ints = self.matches.mask.argmax(axis=1)
        if len(rows := self._opponents_rows):
            actions[rows] = self._opponents.choose(self.matches.take(rows), rows, wrap_faults=True)
        return actions

    def step_wait(self) -> VecEnvStepReturn:
        """Play the actions, note the step in `transition`, and begin a new match wherever one has ended."""
        matches, settings = self.matches, self._settings
        lead, before = matches.cumulative_reward("goals"), matches.state.copy()
        matches.play(self._actions)
        after = matches.state.copy()
        self.transition = Transition(before, self._actions, after)
        goals = matches.cumulative_reward("goals") - lead
        rewards = settings.goal_reward * goals + settings.win_reward * after.result
        if self._shaping:
            rewards = rewards + settings.shaping * self._shaping(self._game, before, self.transition.actions)
        rewards = rewards * self.seat_signs
        if len(rows := np.flatnonzero(after.done)):
            seeds = next_seeds(after.seed[rows])
            matches.put(rows, Matches(self._game, seeds))
            self._opponents.assign(rows, seeds)
        return self._observe(), rewards.astype(np.float32), after.done.copy(), self._infos

    def action_masks(self) -> Array:
        """Return the movers' masks [N, A]."""
        return self.matches.mask

    def _observe(self) -> Floats:
        """Sort the matches by who decides next, and return the movers' observations [N, F]."""
        other_seat = self.matches.state.to_move != self._seats
        theirs = other_seat & (self._opponents.places > 0)
        self._opponents_rows = np.flatnonzero(theirs)
        self.to_decide: Ints = np.flatnonzero(~theirs & (self.matches.mask.sum(axis=1, dtype=np.int16) > 1))
        self.mover_signs: Ints = 1 - 2 * other_seat  # turns rewards and values into the mover's, and back
        return self.matches.observe()


def at_random_stages(game: Game[Any], seeds: Keys, generator: np.random.Generator) -> Matches:
    """Return a match for each seed, played at random up to a decision drawn evenly from its first to its last.

    Matches that all began together would stay in step, and a minibatch would hold only one stage of the game.
    """
    found, anyone = Matches(game, seeds), RandomAgent(game)

    def sampling(live: Matches, rows: Ints, move: int) -> Ints:
        kept = np.flatnonzero(generator.random(len(rows)) * move < 1)  # reservoir sampling
        found.put(rows[kept], live.take(kept))
        return anyone.choose(np.empty((len(live), 0), np.float32), live.mask, live.keys())

    play_out(Matches(game, seeds), sampling)
    return found
