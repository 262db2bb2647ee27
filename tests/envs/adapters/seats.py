"""One seat at one match through each of the four adapters, behind one interface."""

from importlib import import_module
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from bordsport.agents import load_agent
from bordsport.agents.adapters.sb3_vec_env import SB3VecEnv
from bordsport.envs import make_game

SHORT = {"hockey": {"periods": 1}, "football": {"half_length": 3}}
COMMON = {}  # options for every adapter that is made here


def gym_id(game):
    return f"bordsport.envs:bordsport/{game.title()}-v0"


def aec(game, **options):
    return import_module(f"bordsport.envs.{game}_v0").env(**COMMON | SHORT[game] | options)


def single(game, **options):
    return gymnasium.make(gym_id(game), **COMMON | SHORT[game] | options)


def vector(game, count, **options):
    return gymnasium.make_vec(gym_id(game), count, **COMMON | SHORT[game] | options)


def sb3(game, count, **options):
    return SB3VecEnv(game, count, **COMMON | SHORT[game] | options)


def sample(masks, rng):
    """A legal action for each mask."""
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=-1)


class Turn(NamedTuple):
    observation: Any
    mask: Any  # None at the end
    reward: float = 0.0

    def plain(self):
        return self.observation.tolist(), None if self.mask is None else self.mask.tolist(), float(self.reward)


class AecSeat:
    def __init__(self, game, seat=0, opponent="random", **options):
        self.env, self.name = aec(game, **options), f"player_{seat}"
        self.opponent = load_agent(opponent, self.env.game) if isinstance(opponent, str) else opponent

    def reset(self, seed=None, options=None):
        self.env.reset(seed, options)
        turn = self._wait()
        self.early = turn.reward  # Gymnasium's reset has no reward, so the others pay this with the first step
        return turn._replace(reward=0.0)

    def step(self, action):
        self.env.step(action)
        turn, early, self.early = self._wait(), self.early, 0.0
        return turn._replace(reward=turn.reward + early)

    def _wait(self):
        while True:
            seen, reward, ended, _, _ = self.env.last()
            if self.env.agent_selection == self.name:
                return Turn(seen["observation"], None if ended else seen["action_mask"], reward)
            view = seen["observation"][None], seen["action_mask"][None] > 0
            self.env.step(None if ended else self.opponent.choose(*view, self.env.match.keys())[0])


class SingleSeat:
    def __init__(self, game, seat=0, **options):
        self.env = single(game, seat=seat, **options)

    def reset(self, seed=None, options=None):
        observation, info = self.env.reset(seed=seed, options=options)
        return Turn(observation, info["action_mask"])

    def step(self, action):
        observation, reward, ended, truncated, info = self.env.step(action)
        assert truncated is False
        return Turn(observation, None if ended else info["action_mask"], reward)


class VectorSeat:
    def __init__(self, game, seat=0, **options):
        self.env = vector(game, 1, seat=seat, **options)

    def reset(self, seed=None, options=None):
        observations, infos = self.env.reset(seed=seed, options=options)
        return Turn(observations[0], infos["action_mask"][0])

    def step(self, action):
        observations, rewards, ended, truncated, infos = self.env.step([action])
        assert not truncated[0]
        return Turn(observations[0], None if ended[0] else infos["action_mask"][0], rewards[0])


class SB3Seat:
    def __init__(self, game, seat=0, **options):
        self.env = sb3(game, 1, seat=seat, **options)

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.env.seed(seed)
        self.env.set_options(options)
        return Turn(self.env.reset()[0], self.env.action_masks()[0])

    def step(self, action):
        observations, rewards, ended, infos = self.env.step([action])
        if ended[0]:
            return Turn(infos[0]["terminal_observation"], None, rewards[0])
        return Turn(observations[0], self.env.action_masks()[0], rewards[0])


SEATS = {"aec": AecSeat, "single": SingleSeat, "vector": VectorSeat, "sb3": SB3Seat}


def play_on(seat, turn, agent=None, steps=10_000):
    """The turns from `turn` on, to the end or for so many steps. Without an agent, the choice is random but fixed."""
    turns, rng = [turn], np.random.default_rng(0)
    while turn.mask is not None and len(turns) <= steps:
        action = agent.act(turn.observation[None], turn.mask[None])[0] if agent else sample(turn.mask, rng)
        turns.append(turn := seat.step(action))
    return turns


def plain(turns):
    return [turn.plain() for turn in turns]


def goals(game, observation):
    """For and against the observer."""
    layout = make_game(game).layout
    names = ["score"] if game == "football" else ["own_goals", "their_goals"]
    return np.hstack([layout.read(observation, name) for name in names]).tolist()
