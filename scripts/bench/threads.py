"""What a second thread gains in a vector environment. Unlike the other figures, these are timed by the clock."""

import time
from typing import Any

import numpy as np

from ...agents.adapters.gym import make_vector_env
from ...agents.core.agent import RandomAgent
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from .runners import Runner, rates, stages, under_way
from .targets import ONE_THREAD, TWO_THREADS, US, Figure

BATCH = 4096


def thread_figures(game: Game[Any], seconds: float) -> list[Figure]:
    """Time the environment against `heuristic` with one thread and with two, for so many `seconds` each."""
    pool = stages(game.on("numba"))
    speeds = rates([_runner(pool, 1), _runner(pool, 2)], seconds, lambda: None, time.perf_counter)
    subjects = zip((ONE_THREAD, TWO_THREADS), speeds, strict=True)
    return [Figure(US, game.name, subject, BATCH, speed, backend="numba") for subject, speed in subjects]


def _runner(pool: Matches, threads: int) -> Runner:
    """Return a runner of random play against `heuristic`, whose decisions are not counted."""
    env = make_vector_env(pool.game.name, BATCH, opponent="heuristic", seat=0, backend="numba", threads=threads)
    agent, generator = RandomAgent(env.game), np.random.default_rng(0)
    observations, masks = under_way(env._versus, pool)

    def run() -> int:
        nonlocal observations, masks
        keys = generator.bit_generator.random_raw(BATCH)
        observations, _, _, _, infos = env.step(agent.choose(observations, masks.view(bool), keys))
        masks = infos["action_mask"]
        return BATCH

    return run
