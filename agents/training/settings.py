"""The settings of a training run, and each game's tuned defaults."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from numbers import Real
from os import PathLike, fspath
from os.path import expanduser, isdir
from typing import TYPE_CHECKING, Any

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, items, keyed, whole_number
from ...envs.core.game import Game
from ..loading import is_built_in, load_agent

if TYPE_CHECKING:
    from ..trained import Trained

SELF, MIX = "self", "mix"
SELF_PLAY = "self=12,heuristic=3,random=1"  # what "self" alone stands for; "self=1" has no fixed opponents
YARDSTICKS = ("random", "heuristic")  # every run is evaluated against these
FREE_ON_RESUME = ("device", "threads")  # where a run is trained is no part of the experiment
MAX_OPPONENTS = 30
MAX_ROLLOUT_DECISIONS = 2**20


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A default here is how runs behaved before the setting existed. The tuned ones are each game's."""

    opponent: dict[str, float]  # each opponent's share of the matches; given as "self=3,heuristic" or a list
    steps: int  # the learner's decisions, not counting those with a single legal action
    seed: int = 0
    envs: int  # matches played at once; their decisions in one step make one minibatch
    rollout: int  # steps of all matches between two updates
    epochs: int  # passes over each rollout
    learning_rate: float  # at the start; it falls to zero in a straight line
    gamma: float
    gae_lambda: float
    entropy: float  # the weight of the entropy bonus at the start; it falls to a tenth
    value_weight: float  # of the value loss, which shares the network's trunk with the policy
    goal_reward: float  # paid for a goal, and taken for one conceded
    win_reward: float  # paid for a win, and taken for a loss
    width: int  # of the network's hidden layers
    start_from: str | None = None  # a run folder, or "ppo", whose policy the learner begins with
    checkpoints: int  # how often the run is evaluated and saved
    eval_games: int  # against each fixed opponent, at each checkpoint
    final_games: int  # the same at the end, on other seeds
    threads: int = 1  # for torch; the networks are too small to gain much from more
    device: str = "auto"  # "auto" takes a CUDA GPU if there is one


DEFAULTS: dict[str, dict[str, Any]] = {
    "hockey": {
        "opponent": "heuristic=7,random=1",
        "steps": 6_000_000,
        "envs": 4096,
        "rollout": 32,
        "epochs": 2,
        "learning_rate": 4e-3,
        "gamma": 0.99,
        "gae_lambda": 0.7,
        "entropy": 0.01,
        "value_weight": 0.5,
        "goal_reward": 1.0,
        "win_reward": 0.0,
        "width": 64,
        "checkpoints": 10,
        "eval_games": 2000,
        "final_games": 20_000,
    },
    "football": {
        "opponent": "self=12,heuristic=5,random=0.5",
        "steps": 4_000_000,
        "envs": 2304,
        "rollout": 32,
        "epochs": 1,
        "learning_rate": 4e-3,
        "gamma": 0.99,
        "gae_lambda": 0.88,
        "entropy": 0.02,
        "value_weight": 8.0,
        "goal_reward": 1.0,
        "win_reward": 0.0,
        "width": 24,
        "checkpoints": 5,
        "eval_games": 100,
        "final_games": 1000,
    },
}

_WHOLE = {
    "steps": (1, 10**12),
    "seed": (0, MAX_SEED),
    "envs": (64, 2**14),
    "rollout": (8, 1024),
    "epochs": (1, 100),
    "width": (4, 1024),
    "checkpoints": (1, 1000),
    "eval_games": (2, 10**7),
    "final_games": (2, 10**7),
    "threads": (1, 256),
}
_REAL = {
    "value_weight": 100,
    "learning_rate": 1,
    "gamma": 1,
    "gae_lambda": 1,
    "entropy": 10,
    "goal_reward": 100,
    "win_reward": 100,
}


def make_settings(game: str, given: Mapping[str, Any]) -> Settings:
    """The game's defaults, with the given changes. A wrong one is an InputError that names it."""
    keyed("the training settings", given, (), [field.name for field in fields(Settings)])
    values = DEFAULTS[game] | dict(given)
    for name, value in values.items():
        if name in _WHOLE:
            values[name] = whole_number(name, value, *_WHOLE[name])
        elif name in _REAL:
            values[name] = _number(name, value, _REAL[name])
        if name.endswith("_games") and value % 2:
            raise InputError(f"{name} must be even, as each seed is played from both seats, not {value}")
    if values["envs"] * values["rollout"] > MAX_ROLLOUT_DECISIONS:
        raise InputError(f"envs × rollout may be at most {MAX_ROLLOUT_DECISIONS:,}")
    if not values["goal_reward"] and not values["win_reward"]:
        raise InputError("goal_reward and win_reward are both 0, so there is nothing to learn")
    if values.get("start_from") is not None:
        values["start_from"] = agent_name(game, "start_from", values["start_from"])
        if "width" not in given:
            values["width"] = parent_agent(game, values["start_from"]).network.width
    if "device" in values:
        values["device"] = str(values["device"]).lower()
    values["opponent"] = _shares(game, values["opponent"])
    return Settings(**values)


def stored_settings(game: str, stored: Mapping[str, Any]) -> Settings:
    """A setting that was added after they were stored gets its default in `Settings`, and not a game's tuned one."""
    earlier = {field.name: field.default for field in fields(Settings) if field.default is not MISSING}
    required = [field.name for field in fields(Settings) if field.name not in earlier]
    return make_settings(game, {**earlier, **keyed("the training settings", stored, required, earlier)})


def parent_agent(game: str | Game[Any], name: str) -> "Trained":
    from ..trained import Trained  # which imports torch

    agent = load_agent(name, game)
    if not isinstance(agent, Trained):
        raise InputError("start_from must be a run folder or ppo")
    return agent


def _number(name: str, value: Any, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= high:
        raise InputError(f"{name} must be a number from 0 to {high:g}, not {value!r}")
    return float(value)


def agent_name(game: str, what: str, value: Any) -> str:
    """The text that stands for an agent in a run. A Path is always a folder or file, whatever it is called."""
    if not isinstance(value, str | PathLike):
        raise InputError(f"{what} is given by name or path, so that the run can be resumed, not as {value!r}")
    text = expanduser(str(fspath(value)).strip())
    if text.lower() in (SELF, MIX) or is_built_in(text, game):
        return text.lower() if isinstance(value, str) else f"./{text}"
    return text


def _shares(game: str, given: Any) -> dict[str, float]:
    if isinstance(given, str) and given.strip().lower() == SELF:
        given = SELF_PLAY
    if isinstance(given, str | PathLike):
        given = list(filter(str.strip, given.split(","))) if isinstance(given, str) else [given]
    weighted = given.items() if isinstance(given, Mapping) else map(_weighted, items("opponent", given))
    shares: dict[str, float] = {}
    for name, weight in weighted:
        name = agent_name(game, "an opponent", name)
        if not _number(f"the weight of {name}", weight, 1e6):
            continue
        for part in ("random", "heuristic") if name == MIX else (name,):
            shares[part] = shares.get(part, 0) + float(weight)
    if not 1 <= len(shares) <= MAX_OPPONENTS:
        raise InputError(f"a run has from 1 to {MAX_OPPONENTS} opponents, not {len(shares)}")
    return shares


def _weighted(entry: Any) -> tuple[Any, float]:
    """NAME or NAME=WEIGHT. A folder such as runs/rate=0.01 is a name."""
    if not isinstance(entry, str) or isdir(expanduser(entry.strip())):
        return entry, 1
    name, _, weight = entry.rpartition("=")
    try:
        return (name, float(weight)) if name and math.isfinite(float(weight)) else (entry, 1)
    except ValueError:
        return entry, 1
