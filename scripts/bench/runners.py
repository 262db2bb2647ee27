"""Random legal play on our engines and adapters.

A runner plays a little each time it is called, and returns how many decisions that was.
"""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from ...agents.adapters.gym import make_env, make_vector_env
from ...agents.core.agent import RandomAgent
from ...agents.core.random_play import random_decisions
from ...envs.adapters.aec import TurnBasedEnv
from ...envs.adapters.versus import Versus
from ...envs.core.arrays import Array
from ...envs.core.chance import as_seeds, next_seeds
from ...envs.core.game import Game
from ...envs.core.matches import Matches

Runner = Callable[[], int]


def any_legal(mask: Array, chance: random.Random) -> int:
    return int(chance.choice(mask.nonzero()[0]))


def stages(game: Game[Any]) -> Matches:
    return random_decisions(game, as_seeds(0, 32))


def sample(pool: Matches, count: int) -> Matches:
    matches = pool.take(np.random.default_rng(0).integers(len(pool), size=count))
    matches.state.seed[:] = as_seeds(0, count)  # so that copies of one stage part ways
    return matches


def engine(pool: Matches, batch: int) -> Runner:
    matches, agent = sample(pool, batch), RandomAgent(pool.game)

    def run() -> int:
        matches.play(agent.choose(matches.observe(), matches.mask, matches.keys()))
        if len(ended := matches.state.done.nonzero()[0]):
            matches.put(ended, Matches(pool.game, next_seeds(matches.state.seed[ended])))
        return batch

    return run


def turn_based(env: Any) -> Runner:
    """For any PettingZoo environment with masks."""
    env.reset(seed=0)
    chance = random.Random(0)

    def run() -> int:
        seen, _, terminated, truncated, _ = env.last()
        if not terminated and not truncated:
            env.step(any_legal(seen["action_mask"], chance))
            return 1
        env.step(None)
        if not env.agents:
            env.reset()
        return 0

    return run


def aec(pool: Matches, batch: int) -> Runner:
    return turn_based(TurnBasedEnv(pool.game, backend=pool.game.backend))


def single(pool: Matches, batch: int) -> Runner:
    env, chance = make_env(pool.game.name, backend=pool.game.backend), random.Random(0)
    info = env.reset(seed=0)[1]

    def run() -> int:
        nonlocal info
        _, _, ended, _, info = env.step(any_legal(info["action_mask"], chance))
        if ended:
            info = env.reset()[1]
        return 1

    return run


def vector(pool: Matches, batch: int) -> Runner:
    env = make_vector_env(pool.game.name, batch, seat=0, autoreset_mode="SameStep", backend=pool.game.backend)
    agent = RandomAgent(pool.game)
    observations, masks = _under_way(env._versus, pool)

    def run() -> int:
        nonlocal observations, masks
        observations, _, _, _, infos = env.step(agent.act(observations, masks))
        masks = infos["action_mask"]
        return batch

    return run


def sb3(pool: Matches, batch: int) -> Runner:
    from ...agents.adapters.sb3_vec_env import SB3VecEnv

    env, agent = SB3VecEnv(pool.game, batch, seat=0, backend=pool.game.backend), RandomAgent(pool.game)
    observations: Any = _under_way(env._versus, pool)[0]

    def run() -> int:
        nonlocal observations
        observations = env.step(agent.act(observations, env.action_masks()))[0]
        return batch

    return run


def _under_way(versus: Versus, pool: Matches) -> tuple[Array, Array]:
    """Start seat 0 at all stages of a match, so that even a short run has its share of resets."""
    versus.reset(0)
    versus.matches.put(
        np.arange(versus.count), sample(pool.take(np.flatnonzero(pool.state.to_move == 0)), versus.count)
    )
    return versus.observe(), versus.masks()
