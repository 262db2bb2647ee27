"""What a game offers on the agents' side. Shared code asks here, and so names no game.

Classes are given as "module:Class", and imported on first use: only those who play a network wait for torch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ...envs.core.game import Game
from ...envs.games import game_class

Entry = str | Path | tuple[Any, ...]  # An agent's class, its folder, or its class with further arguments.
LEVELS = 10
RANDOM = f"{__package__}.agent:RandomAgent"


class Member(NamedTuple):
    """One of the frozen agents in a benchmark's suite."""

    name: str  # of a built-in agent
    rating: float
    cost: float  # about how many milliseconds a match against it takes. A costly member is played less.
    held_out: bool = False  # whether the protocol forbids training against it


class Suite(NamedTuple):
    """The frozen agents that `rate` plays against. Their fixed ratings make its scale."""

    name: str
    games: int  # how many an agent plays in all, by default
    members: Sequence[Member]  # the weakest first


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """One game's agents, networks, training defaults and means of analysis."""

    agents: Mapping[str, Entry] = field(default_factory=dict)  # The built-in agents beside `random`, by name.
    searches: Mapping[str, str] = field(default_factory=dict)  # by architecture: the class that plays such a folder
    networks: Mapping[str, str] = field(default_factory=dict)  # by the architecture that files store; the newest last
    torch_features: str | None = None  # a function that makes the state features in torch, for exported graphs
    chance_baseline: str | None = None  # a function that finds the luck in a step, for training to take off
    shaping: str | None = None  # a function that gives a step's shaping reward, in goals
    training: Mapping[str, Any] = field(default_factory=dict)  # the tuned settings of `train`
    best_response: Mapping[str, Any] = field(default_factory=dict)  # those that `exploit` changes
    relaxation: str | None = None  # the class that bounds the best response to an agent, for `exploit --bound`
    lens: str | None = None  # for analysis
    luck: tuple[str, Path] | None = None  # its `Luck`, and that class's weights, which are frozen as `rate` needs them
    judge: Entry | None = None  # the `Judge` whose values a review goes by
    deep_judge: Entry | None = None  # a slower and better one, for advice and for the mistakes that a review lists
    benchmark: Suite | None = None  # what `rate` plays against


def levels(weaker: str, champion: Path, last: Entry | None = None) -> dict[str, Entry]:
    """Return `level-1` and up, for `agents`. The last is `last`, or by default the agent in the folder `champion`.

    The others are of the class `weaker`, which is given that folder and the level's number.
    """
    weak: dict[str, Entry] = {f"level-{level}": (weaker, champion, level) for level in range(1, LEVELS)}
    return weak | {f"level-{LEVELS}": last or champion}


_CATALOGS: dict[str, Catalog] = {}


def register(game: str, catalog: Catalog) -> None:
    """Set the catalog of one version of a game, or by its plain name of all. `agents/GAME/__init__.py` calls this."""
    _CATALOGS[game] = catalog


def catalog_for(game: str | Game[Any]) -> Catalog:
    """Return the game's catalog, after importing the package that registers it. It is empty if there is none."""
    kind = game if isinstance(game, Game) else game_class(game)
    if kind.name not in _CATALOGS and find_spec(home := f"bordsport.agents.{kind.name}"):
        import_module(home)
    return _CATALOGS.get(kind.version) or _CATALOGS.get(kind.name) or Catalog()


def built_in_agents(game: str | Game[Any]) -> dict[str, Entry]:
    """Return all the game's built-in agents by name."""
    return {"random": RANDOM, **catalog_for(game).agents}
