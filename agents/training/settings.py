"""The settings of a training run. Each game's tuned defaults are in its catalog."""

import warnings
from collections.abc import Mapping
from dataclasses import MISSING, fields
from os import PathLike, fspath
from os.path import expanduser
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, Field, ValidationError, model_validator
from pydantic.dataclasses import dataclass

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, keyed, short
from ...envs.core.game import Game
from ..core.catalog import built_in_agents, catalog_for
from ..core.names import MAX_OPPONENTS, MIX, MIX_MEANS, SELF, is_built_in, run_and_network, weighted_entries
from ..loading import load_agent

if TYPE_CHECKING:
    from ..policy.trained import Trained

T = TypeVar("T")

# What "self" alone stands for, less any agent that the game lacks. "self=1" has no fixed opponents.
SELF_PLAY = {SELF: 12, "heuristic": 3, "random": 1}
FREE_ON_RESUME = ("device", "threads")  # where a run is trained is no part of the experiment
MAX_ROLLOUT_DECISIONS = 2**20


def within(low: float, high: float) -> Any:
    return Field(ge=low, le=high, strict=True)


def _even(games: int) -> int:
    if games % 2:
        raise ValueError("Input should be even, as each seed is played from both seats")
    return games


Games = Annotated[int, within(2, 10**7), AfterValidator(_even)]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A default here is how runs behaved before the setting existed. The tuned ones are each game's."""

    opponent: dict[str, float]  # each opponent's share of the matches; given as "self=3,heuristic" or a list
    snapshot_share: Annotated[float, within(0, 1)] = 0.25  # of self-play; in the rest the learner has both sides
    steps: Annotated[int, within(1, 10**12)]  # the learner's decisions, not counting those with one legal action
    seed: Annotated[int, within(0, MAX_SEED)] = 0
    envs: Annotated[int, within(64, 2**14)]  # matches played at once
    batch_size: Annotated[int, within(32, 2**14)] = 2**14  # matches whose decisions in one step make a minibatch
    rollout: Annotated[int, within(8, 1024)]  # steps of all matches between two updates
    epochs: Annotated[int, within(1, 100)]  # passes over each rollout
    learning_rate: Annotated[float, within(0, 1)]  # at the start; it falls to zero in a straight line
    clip_range: Annotated[float, within(0.001, 10)] = 0.2  # ε in PPO's clipped surrogate objective
    gamma: Annotated[float, within(0, 1)]  # the discount for each decision, whoever makes it
    gae_lambda: Annotated[float, within(0, 1)]
    entropy: Annotated[float, within(0, 10)]  # the weight of the entropy bonus at the start; it falls to a tenth
    value_weight: Annotated[float, within(0, 100)]  # of the value loss, which shares the trunk with the policy
    goal_reward: Annotated[float, within(0, 100)]  # paid for a goal, and taken for one conceded
    win_reward: Annotated[float, within(0, 100)]  # paid for a win, and taken for a loss
    shaping: Annotated[float, within(0, 100)] = 0.0  # the weight of the game's shaping reward, if it has one
    width: Annotated[int, within(4, 1024)]  # of the network's hidden layers
    network: str | None = None  # the user's own torch module, as "module:Class" or "file.py:Class"
    start_from: str | None = None  # a run folder, or "ppo", whose policy the learner begins with
    checkpoints: Annotated[int, within(1, 1000)]  # how often the run is evaluated and saved
    eval_games: Games  # against each fixed opponent, at each checkpoint
    final_games: Games  # the same at the end, on other seeds
    threads: Annotated[int, within(1, 256)] = 1  # that share the rollouts, the updates and the evaluations
    device: str = "auto"  # the CPU; a GPU is used only if it is named, as "cuda" or "cuda:N"

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.envs * self.rollout > MAX_ROLLOUT_DECISIONS:
            raise ValueError(f"envs × rollout may be at most {MAX_ROLLOUT_DECISIONS:,}")
        if not self.goal_reward and not self.win_reward:
            raise ValueError("goal_reward and win_reward are both 0, so there is nothing to learn")
        return self


def yardsticks(game: Game[Any]) -> list[str]:
    """The agents that every run is evaluated against."""
    return [name for name in ("random", "heuristic") if name in built_in_agents(game)]


def make_settings(game: str | Game[Any], given: Mapping[str, Any]) -> Settings:
    """The game's defaults, with the given changes. A wrong one is an InputError that names it."""
    keyed("the training settings", given, (), [field.name for field in fields(Settings)])
    if not (catalog := catalog_for(game)).networks:
        raise InputError("this game has no network to train")
    values = {**catalog.training, **{key: _plain(value) for key, value in given.items()}}
    if values.get("network") is not None:
        values["network"] = _network_name(values["network"])
    if values.get("start_from") is not None:
        values["start_from"] = agent_name(game, "start_from", values["start_from"])
        if "network" not in given and (named := run_and_network(values["start_from"])):
            values["network"] = named[1]
        if "width" not in given:
            values["width"] = parent_agent(game, values["start_from"]).network.width
    if "device" in values:
        values["device"] = str(values["device"]).lower()
    values["opponent"] = _shares(game, values["opponent"])
    return validated(Settings, values)


def validated(kind: type[T], values: Mapping[str, Any]) -> T:
    """A pydantic dataclass of these values."""
    try:
        return kind(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["loc"]:
            cause = cause.replace("Input should", f"{fault['loc'][0]} must") + f", not {short(fault['input'])}"
        raise InputError(cause) from None


def _network_name(given: Any) -> str:
    from ..policy.own_network import name_of_class  # which imports torch

    return fspath(given).strip() if isinstance(given, str | PathLike) else name_of_class(given)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def stored_settings(game: str | Game[Any], stored: Mapping[str, Any]) -> Settings:
    """A setting that was added after they were stored gets its default in `Settings`, and not a game's tuned one."""
    earlier = {field.name: field.default for field in fields(Settings) if field.default is not MISSING}
    required = [field.name for field in fields(Settings) if field.name not in earlier]
    return make_settings(game, {**earlier, **keyed("the training settings", stored, required, earlier)})


def parent_agent(game: str | Game[Any], name: str, width: int | None = None) -> "Trained":
    """`ppo` may grow from release to release. A program that names its earlier `width` gets the frozen one."""
    from ..policy.trained import Trained  # which imports torch

    agent = load_agent(name, game)
    if not isinstance(agent, Trained):
        raise InputError("start_from must be ppo, or a run folder from `train`")
    if name == "ppo" and width not in (None, agent.network.width) and is_built_in("ppo-v0", game):
        frozen = parent_agent(game, "ppo-v0")
        if frozen.network.width == width:
            warnings.warn(f"ppo has width {agent.network.width}, so this run starts from ppo-v0", stacklevel=2)
            return frozen
    return agent


def agent_name(game: str | Game[Any], what: str, value: Any) -> str:
    """The text that stands for an agent in a run. A Path is always a folder or file, whatever it is called."""
    if not isinstance(value, str | PathLike):
        raise InputError(f"{what} is given by name or path, so that the run can be resumed, not as {value!r}")
    text = expanduser(str(fspath(value)).strip())
    if text.lower() in (SELF, MIX) or is_built_in(text, game):
        return text.lower() if isinstance(value, str) else f"./{text}"
    return text


def _shares(game: str | Game[Any], given: Any) -> dict[str, float]:
    if isinstance(given, str) and given.strip().lower() == SELF:
        given = {name: weight for name, weight in SELF_PLAY.items() if name in (SELF, *built_in_agents(game))}
    shares: dict[str, float] = {}
    for agent, weight in weighted_entries(given):
        if not weight:
            continue
        name = agent_name(game, "an opponent", agent)
        for part in MIX_MEANS if name == MIX else (name,):
            shares[part] = shares.get(part, 0) + weight
    if not 1 <= len(shares) <= MAX_OPPONENTS:
        raise InputError(f"a run has from 1 to {MAX_OPPONENTS} opponents, not {len(shares)}")
    return shares
