"""The settings that every run has, and how settings are checked. Each learner adds its own in a subclass."""

from collections.abc import Mapping
from dataclasses import MISSING, asdict, fields
from os import PathLike, fspath
from os.path import expanduser
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field, ValidationError
from pydantic.dataclasses import dataclass

from ...envs.core.chance import MAX_SEED
from ...envs.core.checks import InputError, keyed, short
from ...envs.core.game import Game
from ...envs.core.threads import MAX_THREADS
from ..core.catalog import catalog_for
from ..core.names import MIX, SELF, is_built_in
from ..loading import LoadedAgent
from .named_agents import NamedAgents

if TYPE_CHECKING:
    from ..policy.trained import Trained

FREE_ON_RESUME = ("device", "threads", "keep_checkpoints")  # These are no part of the experiment.
NOTHING = "nothing"  # As a champion's `start_from`, this asks for a new network.


def within(low: float, high: float) -> Any:
    """Return pydantic's constraint that a setting is a number from `low` to `high`, and no text that looks like one."""
    return Field(ge=low, le=high, strict=True)


def _even(games: int) -> int:
    if games % 2:
        raise ValueError("Input should be even, as each seed is played from both seats")
    return games


Steps = Annotated[int, within(1, 10**12)]
Checkpoints = Annotated[int, within(1, 1000)]
Games = Annotated[int, within(2, 10**7), AfterValidator(_even)]
Fraction = Annotated[float, within(0, 1)]


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """A stored run that lacks a setting gets its default. So a new setting's default is how earlier runs behaved."""

    steps: Steps  # how long to train; each learner says what a step is
    seed: Annotated[int, within(0, MAX_SEED)] = 0
    start_from: str | None = None  # the parent: the agent whose weights the learner begins with
    checkpoints: Checkpoints  # how often the run is evaluated and saved
    keep_checkpoints: Annotated[bool, Field(strict=True)] = False  # whether each stays, as an agent of its own
    eval_games: Games  # against each opponent, at each checkpoint
    final_games: Games  # the same at the end, on other seeds
    threads: Annotated[int, within(1, MAX_THREADS)] = 1

    @classmethod
    def make(cls, given: Mapping[str, Any], agents: NamedAgents) -> Self:
        """Return the defaults for the game of `agents`, with the given changes. An InputError names a wrong one."""
        keyed("the training settings", given, (), [field.name for field in fields(cls)])
        values = {key: value.item() if isinstance(value, np.generic) else value for key, value in given.items()}
        if values.get("start_from") is not None:
            values["start_from"] = agent_name(agents.game, "start_from", values["start_from"])
        try:
            return cls(**cls.complete(values, agents))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            if fault["loc"]:
                cause = cause.replace("Input should", f"{fault['loc'][0]} must") + f", not {short(fault['input'])}"
            raise InputError(cause) from None

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], agents: NamedAgents) -> Self:
        """Read stored settings. One that they lack gets its default in the class, and never a game's tuned one."""
        defaults = {field.name: field.default for field in fields(cls) if field.default is not MISSING}
        required = [field.name for field in fields(cls) if field.name not in defaults]
        return cls.make({**defaults, **keyed("the training settings", stored, required, defaults)}, agents)

    @classmethod
    def complete(cls, given: Mapping[str, Any], agents: NamedAgents) -> dict[str, Any]:
        """Return the constructor's arguments. A subclass adds defaults here that depend on the game or the parent."""
        return dict(given)

    def changes(self, given: Mapping[str, Any], agents: NamedAgents) -> dict[str, Any]:
        """Return those of the given settings that differ from these, checked and in their stored form."""
        asked = self.make({**asdict(self), **given}, agents)
        return {key: getattr(asked, key) for key in given if getattr(asked, key) != getattr(self, key)}

    def may_change(self, key: str, value: Any) -> bool:
        """Tell whether a resumed run may give this setting a new value."""
        return key in ("steps", *FREE_ON_RESUME)

    def next_checkpoint(self, steps: int) -> int:
        """Return the first step after `steps` at which a checkpoint is due. They are spread evenly over the run."""
        number = steps * self.checkpoints // self.steps + 1
        return (number * self.steps + self.checkpoints - 1) // self.checkpoints

    def opponent_names(self, game: Game[Any]) -> list[str]:
        """Return the names of the agents that the run is evaluated against."""
        return ["heuristic", "ppo"]

    def parent(self, agents: NamedAgents) -> LoadedAgent | None:
        """Return the agent to start from, if any. Raise InputError if the learner cannot use its weights."""
        return None if self.start_from is None else policy_to_start_from(self.start_from, agents)


@dataclass(frozen=True, kw_only=True)
class ChampionSettings(RunSettings):
    """What the runs of `train-champion` share. They train the value network of a game's search."""

    start_from: str = "champion"  # or a run folder of this kind, or "nothing"
    checkpoints: Checkpoints = 4

    def parent(self, agents: NamedAgents) -> LoadedAgent | None:
        """Return the searching agent to start from, or None for a new network. Raise InputError for another kind."""
        if self.start_from.lower() == NOTHING:
            return None
        parent = agents.load(self.start_from)
        if not any(isinstance(parent, resolve_name(kind)) for kind in catalog_for(agents.game).searches.values()):
            raise InputError(f"start_from must be champion, {NOTHING}, or a run folder from `train-champion`")
        return parent


def policy_to_start_from(name: str, agents: NamedAgents) -> "Trained":
    """Return the agent of this name. Raise InputError unless it plays by a policy network."""
    from ..policy.trained import Trained  # This imports torch.

    agent = agents.load(name)
    if not isinstance(agent, Trained):
        raise InputError("start_from must be ppo, or a run folder from `train`")
    return agent


def agent_name(game: Game[Any], what: str, value: Any) -> str:
    """Return the text under which a run stores an agent. Raise InputError, about `what`, for an agent with no name.

    A Path is always a folder or a file, so one that reads like a built-in name gets "./" before it.
    """
    if not isinstance(value, str | PathLike):
        raise InputError(f"{what} is given by name or path, so that the run can be resumed, not as {value!r}")
    text = expanduser(str(fspath(value)).strip())
    if text.lower() in (SELF, MIX) or is_built_in(text, game):
        return text.lower() if isinstance(value, str) else f"./{text}"
    return text
