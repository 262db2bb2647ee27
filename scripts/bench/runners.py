"""Runners of random legal play on our engines and adapters, and the measuring of any runner's speed and memory.

A runner is a function that plays a little each time it is called, and returns how many decisions that was. Each of
ours is made from a batch size and a `pool` of matches at all stages, from `stages`. Starting from those gives even a
short run its share of endings and resets.
"""

import os
import random
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
from ...envs.simulator import Simulator, States

Runner = Callable[[], int]
Clock = Callable[[], float]
ROUNDS = 7  # Each speed is the median of this many measurements.
SINGLE_STATES = 256  # A call for one state is timed on this many different ones.


def any_legal(mask: Array, rng: random.Random) -> int:
    """Draw one of the legal actions in a mask."""
    return int(rng.choice(mask.nonzero()[0]))


def stages(game: Game[Any]) -> Matches:
    """Return the position at every decision of 32 random matches."""
    return random_decisions(game, as_seeds(0, 32))


def sample(pool: Matches, count: int) -> Matches:
    """Draw `count` matches from the pool."""
    matches = pool.take(np.random.default_rng(0).integers(len(pool), size=count))
    matches.state.seed[:] = as_seeds(0, count)  # New seeds make two copies of one position part ways.
    return matches


def engine(pool: Matches, batch: int) -> Runner:
    """Return a runner that observes, chooses, steps and resets on the bare engine."""
    matches, agent = sample(pool, batch), RandomAgent(pool.game)

    def run() -> int:
        matches.play(agent.choose(matches.observe(), matches.mask, matches.keys()))
        if len(ended := matches.state.done.nonzero()[0]):
            matches.put(ended, Matches(pool.game, next_seeds(matches.state.seed[ended])))
        return batch

    return run


def turn_based(env: Any) -> Runner:
    """Return a runner on any PettingZoo environment with masks."""
    env.reset(seed=0)
    rng = random.Random(0)

    def run() -> int:
        seen, _, terminated, truncated, _ = env.last()
        if not terminated and not truncated:
            env.step(any_legal(seen["action_mask"], rng))
            return 1
        env.step(None)
        if not env.agents:
            env.reset()
        return 0

    return run


def aec(pool: Matches, batch: int) -> Runner:
    """Return a runner on our PettingZoo environment, which plays one match whatever `batch` is."""
    return turn_based(TurnBasedEnv(pool.game, backend=pool.game.backend))


def single(pool: Matches, batch: int) -> Runner:
    """Return a runner on Gymnasium's environment of one match. The opponent's decisions are not counted."""
    env, rng = make_env(pool.game.name, backend=pool.game.backend), random.Random(0)
    info = env.reset(seed=0)[1]

    def run() -> int:
        nonlocal info
        _, _, ended, _, info = env.step(any_legal(info["action_mask"], rng))
        if ended:
            info = env.reset()[1]
        return 1

    return run


def vector(pool: Matches, batch: int) -> Runner:
    """Return a runner on Gymnasium's vector environment. The opponent's decisions are not counted."""
    env = make_vector_env(pool.game.name, batch, seat=0, autoreset_mode="SameStep", backend=pool.game.backend)
    agent = RandomAgent(pool.game)
    observations, masks = under_way(env._versus, pool)

    def run() -> int:
        nonlocal observations, masks
        observations, _, _, _, infos = env.step(agent.act(observations, masks))
        masks = infos["action_mask"]
        return batch

    return run


def sb3(pool: Matches, batch: int) -> Runner:
    """Return a runner on Stable-Baselines3's vector environment. The opponent's decisions are not counted."""
    from ...agents.adapters.sb3_vec_env import SB3VecEnv

    env, agent = SB3VecEnv(pool.game, batch, seat=0, backend=pool.game.backend), RandomAgent(pool.game)
    observations: Any = under_way(env._versus, pool)[0]

    def run() -> int:
        nonlocal observations
        observations = env.step(agent.act(observations, env.action_masks()))[0]
        return batch

    return run


def simulator_step(pool: Matches, batch: int) -> Runner:
    """Return a runner of `Simulator.step` on one state at a time, whatever `batch` is."""
    simulator, plays = _single_plays(pool)
    return calls(simulator.step, plays)


def simulator_resample(pool: Matches, batch: int) -> Runner:
    """Return a runner of `Simulator.resample` on one state at a time, whatever `batch` is."""
    simulator, plays = _single_plays(pool)
    return calls(simulator.resample, [(state, [seed]) for seed, (state, _) in enumerate(plays)])


def _single_plays(pool: Matches) -> tuple[Simulator, list[tuple[Any, Any]]]:
    """Return a simulator, and pool positions as batches of one state, each with a list of one random legal action."""
    simulator, matches, rng = Simulator(pool.game, pool.game.backend), sample(pool, SINGLE_STATES), random.Random(0)
    states = States(simulator.game, matches.state, matches.mask)
    return simulator, [(states[row], [any_legal(mask, rng)]) for row, mask in enumerate(matches.mask)]


def calls(function: Callable[[Any, Any], Any], arguments: Sequence[tuple[Any, Any]]) -> Runner:
    """Return a runner that calls `function` with each pair of `arguments`. Only the calls are timed."""

    def run() -> int:
        for first, second in arguments:
            function(first, second)
        return len(arguments)

    return run


def under_way(versus: Versus, pool: Matches) -> tuple[Array, Array]:
    """Fill an environment with pool positions in which seat 0 is to move, and return its observations and masks."""
    versus.reset(0)
    our_turns = pool.take(np.flatnonzero(pool.state.to_move == 0))
    versus.matches.put(np.arange(versus.count), sample(our_turns, versus.count))
    return versus.observe(), versus.masks()


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread, and those it starts, on one core where the system allows. All threads' time counts anyway."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def rates(
    runners: Sequence[Runner], seconds: float, tick: Callable[[], None], clock: Clock | None = None
) -> list[float]:
    """Run each runner for `seconds` in all, of CPU time or else by `clock`, and return its median steps a second.

    The runners take turns in `ROUNDS` rounds, so that all meet the same noise. `tick` is called after each round.
    """
    rounds: list[list[float]] = [[] for _ in runners]
    for _ in range(ROUNDS):
        for run, own in zip(runners, rounds, strict=True):
            own.append(_rate(run, seconds / ROUNDS, clock or time.process_time))
        tick()
    return [statistics.median(own) for own in rounds]


def _rate(run: Runner, seconds: float, clock: Clock) -> float:
    run()  # This first call compiles and fills the caches, and is not timed.
    steps, calls, began = 0, 1, clock()
    while (spent := clock() - began) < seconds or not steps:
        for _ in range(calls):
            steps += run()
        if spent < seconds / 50:  # Read the clock ever more seldom, as that costs as much as a quick step.
            calls *= 2
    return steps / spent


def peak_bytes(make: Callable[[], Runner]) -> int:
    """Make a runner, and return the most memory that it holds at once, working arrays included."""
    tracemalloc.start()
    try:
        run = make()
        run()
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
