"""The settings of a PPO run. Each game's tuned defaults are in its catalog."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import SkipValidation, model_validator
from pydantic.dataclasses import dataclass

from ....envs.core.checks import InputError
from ....envs.core.game import Game
from ...core.catalog import built_in_agents, catalog_for
from ...core.names import MAX_OPPONENTS, MIX, MIX_MEANS, SELF, run_and_network, weighted_entries
from ..named_agents import NamedAgents
from ..settings import Fraction, RunSettings, agent_name, policy_to_start_from, within

if TYPE_CHECKING:
    from ...policy.own_network import OwnNetwork
    from ...policy.trained import Trained

# What "self" alone stands for, less any agent that the game lacks. "self=1" has no fixed opponents.
SELF_PLAY = {SELF: 12, "heuristic": 3, "random": 1}
MAX_ROLLOUT_DECISIONS = 2**20


@dataclass(frozen=True, kw_only=True)
class PPOSettings(RunSettings):
    """A step is one of the learner's decisions. Those with only one legal action do not count."""

    opponent: dict[str, float]  # each opponent's share of the matches; given as "self=3,heuristic" or a list
    snapshot_share: Fraction = 0.25  # of self-play; in the rest the learner has both sides
    envs: Annotated[int, within(64, 2**14)]  # matches played at once
    batch_size: Annotated[int, within(32, 2**14)] = 2**14  # matches whose decisions in one step make a minibatch
    rollout: Annotated[int, within(8, 1024)]  # steps of all matches between two updates
    epochs: Annotated[int, within(1, 100)]  # passes over each rollout
    learning_rate: Fraction  # at the start; it falls to zero in a straight line
    clip_range: Annotated[float, within(0.001, 10)] = 0.2  # ε in PPO's clipped surrogate objective
    gamma: Fraction  # the discount for each decision, whoever makes it
    gae_lambda: Fraction
    entropy: Annotated[float, within(0, 10)]  # the weight of the entropy bonus at the start; it falls to a tenth
    value_weight: Annotated[float, within(0, 100)]  # of the value loss, which shares the trunk with the policy
    goal_reward: Annotated[float, within(0, 100)]  # paid for a goal, and taken for one conceded
    win_reward: Annotated[float, within(0, 100)]  # paid for a win, and taken for a loss
    shaping: Annotated[float, within(0, 100)] = 0.0  # the weight of the game's shaping reward, if it has one
    width: Annotated[int, within(4, 1024)]  # of the network's hidden layers
    network: SkipValidation[str | None] = None  # the user's own torch module, as "module:Class" or "file.py:Class"
    device: str = "auto"  # "auto" is the CPU. A GPU is used only if it is named, as "cuda" or "cuda:N".

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.envs * self.rollout > MAX_ROLLOUT_DECISIONS:
            raise ValueError(f"envs × rollout may be at most {MAX_ROLLOUT_DECISIONS:,}")
        if not self.goal_reward and not self.win_reward:
            raise ValueError("goal_reward and win_reward are both 0, so there is nothing to learn")
        return self

    @classmethod
    def complete(cls, given: Mapping[str, Any], agents: NamedAgents) -> dict[str, Any]:
        """Add the game's tuned defaults. The width and the network default to those of the agent to start from."""
        catalog = catalog_for(agents.game)
        if not catalog.networks:
            raise InputError("this game has no network to train")
        values = {**catalog.training, **given}
        if values.get("network") is not None:
            values["network"] = _network_name(values["network"])
        if (parent := values.get("start_from")) is not None:
            if "network" not in given and (named := run_and_network(parent)):
                values["network"] = named[1]
            if "width" not in given:
                values["width"] = policy_to_start_from(parent, agents).network.width
        if "device" in values:
            values["device"] = str(values["device"]).lower()
        return values | {"opponent": _shares(agents.game, values["opponent"])}

    def may_change(self, key: str, value: Any) -> bool:
        """Let the user's network class be named anew too, as its file may have moved. Its weights must still fit."""
        return super().may_change(key, value) or (key == "network" and bool(self.network and value))

    def opponent_names(self, game: Game[Any]) -> list[str]:
        """Return `random` and `heuristic`, if the game has them, and then the run's other fixed opponents."""
        always = [name for name in ("random", "heuristic") if name in built_in_agents(game)]
        return always + [name for name in self.opponent if name not in (SELF, *always)]

    def parent(self, agents: NamedAgents) -> "Trained | None":
        """Return the policy to start from, if any. Raise InputError if it is no policy, or has another width."""
        if self.start_from is None:
            return None
        parent = policy_to_start_from(self.start_from, agents)
        if parent.network.width != self.width:
            raise InputError(f"width is {self.width}, but the agent to start from has width {parent.network.width}")
        return parent

    def own_network(self, agents: NamedAgents, parent: Any) -> "OwnNetwork | None":
        """Return a network of the user's class, if the run has one. It is the parent's own where that has the class."""
        if self.network is None:
            return None
        inherited = parent is not None and str(self.start_from).endswith(f"@{self.network}")
        return parent.network if inherited else agents.own_network(self.network, self.width)


def _network_name(given: Any) -> str:
    """Return the text by which a resumed run finds the user's network class."""
    from ...policy.own_network import ClassName, name_of_class  # This imports torch.

    if isinstance(given, ClassName):
        return given
    return fspath(given).strip() if isinstance(given, str | PathLike) else name_of_class(given)


def _shares(game: Game[Any], given: Any) -> dict[str, float]:
    """Turn the `opponent` setting, in any of its forms, into weights by name."""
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
