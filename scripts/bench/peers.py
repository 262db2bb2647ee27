"""Runners of random legal play in other suites' games, the peers.

A runner plays a little at each call and returns how many decisions that was. As in our own runners, each decision
pays for its observation, its mask and its share of resets.
"""

import random
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pettingzoo

from ...envs.core.chance import as_seeds, random_bits
from .runners import SINGLE_STATES, Runner, calls, turn_based
from .targets import AEC, CHILD, ENGINE


def _classic(game: str) -> Any:
    if hasattr(pettingzoo, "make"):
        return pettingzoo.make("aec", f"classic/{game}-v4")
    return import_module(f"pettingzoo.classic.{game}_v4").env()  # versions without a registry


def _pettingzoo(game: str, batch: int) -> Runner:
    return turn_based(_classic(game))


def _bare_pettingzoo(game: str, batch: int) -> Runner:
    return turn_based(_classic(game).unwrapped)


def _openspiel(game: str, batch: int) -> Runner:
    rules, rng = import_module("pyspiel").load_game(game), random.Random(0)

    def decisions() -> Any:
        while True:
            state = rules.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
                    continue
                state.observation_tensor()
                state.legal_actions_mask()
                state.apply_action(rng.choice(state.legal_actions()))
                yield 1

    run: Runner = decisions().__next__
    return run


def _openspiel_child(game: str, batch: int) -> Runner:
    """Time `child` at decisions of random games. Unlike our `step`, it leaves the roll that follows to another call."""
    rules, rng = import_module("pyspiel").load_game(game), random.Random(0)
    plays: list[tuple[Any, int]] = []
    while len(plays) < 4 * SINGLE_STATES:
        state = rules.new_initial_state()
        while not state.is_terminal():
            action = rng.choice(state.legal_actions())
            if not state.is_chance_node():
                plays.append((state, action))
            state = state.child(action)
    return calls(type(state).child, rng.sample(plays, SINGLE_STATES))


def _pgx(game: str, batch: int) -> Runner:
    """Compile the choice, step and reset as one function. It returns the whole state, so nothing is optimised away."""
    jax = import_module("jax")
    jax.config.update("jax_platforms", "cpu")
    env = import_module("pgx").make(game)
    step = import_module("pgx.experimental").auto_reset(env.step, env.init)

    def decide(state: Any, key: Any, share: Any) -> Any:
        """Play the legal action that lies `share`, from 0 to 1, of the way through the legal ones."""
        counted = state.legal_action_mask.cumsum(dtype="int32")
        return step(state, (counted <= share * counted[-1]).sum(), key)

    def decide_all(states: Any, key: Any) -> Any:
        key, for_steps, for_choices = jax.random.split(key, 3)
        shares = jax.random.uniform(for_choices, (batch,))
        return jax.vmap(decide)(states, jax.random.split(for_steps, batch), shares), key

    compiled = jax.jit(decide_all)
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), batch)), jax.random.PRNGKey(1)

    def run() -> int:
        nonlocal carried
        carried = jax.block_until_ready(compiled(*carried))
        return batch

    run()  # a state that has been stepped can have other types, and the warm-up compiles for those
    return run


def _envpool(game: str, batch: int) -> Runner:
    from ...agents.core.compiled_picking import pick  # our quickest way of choosing

    env = import_module("envpool").make_gymnasium(game, num_envs=batch, num_threads=1, seed=0)
    masks, playing, keys = env.reset()[1]["legal_action_mask"], batch, as_seeds(0, batch)

    def run() -> int:
        nonlocal masks, playing, keys
        decided, keys = playing, random_bits(keys, 1)
        _, _, terminated, truncated, info = env.step(pick(masks, keys).astype(np.int32))
        masks = info["legal_action_mask"]
        playing = batch - int((terminated | truncated).sum())  # the others spend the next call on a reset
        return decided

    return run


class Peer(NamedTuple):
    """Another suite's game, and how to time it: `runner` takes the game's name and one of the `batches` sizes."""

    suite: str
    package: str  # which must be installed
    game: str
    subject: str
    batches: tuple[int, ...]
    runner: Callable[[str, int], Runner]


PEERS = (
    Peer("PettingZoo", "rlcard", "leduc_holdem", AEC, (1,), _pettingzoo),
    Peer("PettingZoo", "rlcard", "leduc_holdem", f"unwrapped {AEC}", (1,), _bare_pettingzoo),
    Peer("PettingZoo", "rlcard", "texas_holdem", AEC, (1,), _pettingzoo),
    Peer("PettingZoo", "rlcard", "texas_holdem", f"unwrapped {AEC}", (1,), _bare_pettingzoo),
    Peer("OpenSpiel", "open-spiel", "leduc_poker", ENGINE, (1,), _openspiel),
    Peer("OpenSpiel", "open-spiel", "backgammon", ENGINE, (1,), _openspiel),
    Peer("OpenSpiel", "open-spiel", "backgammon", CHILD, (1,), _openspiel_child),
    Peer("Pgx", "pgx", "leduc_holdem", ENGINE, (1024, 4096, 16_384, 65_536), _pgx),
    Peer("EnvPool", "envpool", "LeducHoldem-v1", ENGINE, (64, 256, 1024, 4096), _envpool),
    Peer("EnvPool", "envpool", "Backgammon-v1", ENGINE, (64, 256, 1024, 4096), _envpool),
)
