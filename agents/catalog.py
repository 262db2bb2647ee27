"""What a game offers on the agents' side. Shared code asks here, and so names no game.

Classes are given as "module:Class", and imported on first use: only those who play a network wait for torch.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..envs.core.game import Game
from ..envs.games import game_class


@dataclass(frozen=True, kw_only=True)
class Catalog:
    agents: Mapping[str, str | Path] = field(default_factory=dict)  # beside `random`: a class, or a run folder
    networks: Mapping[str, str] = field(default_factory=dict)  # by the architecture that files store; the newest last
    chance_baseline: str | None = None  # a function that finds the luck in a step, for training to take off
    training: Mapping[str, Any] = field(default_factory=dict)  # the tuned settings of `train`
    best_response: Mapping[str, Any] = field(default_factory=dict)  # those that `exploit` changes
    lens: str | None = None  # for analysis


_CATALOGS: dict[str, Catalog] = {}


def register(game: str, catalog: Catalog) -> None:
    """For all versions of a game by its plain name, or for one version. `agents/GAME/__init__.py` calls this."""
    _CATALOGS[game] = catalog


def catalog_for(game: str | Game[Any]) -> Catalog:
    kind = game if isinstance(game, Game) else game_class(game)
    if kind.name not in _CATALOGS and find_spec(home := f"{__package__}.{kind.name}"):
        import_module(home)
    return _CATALOGS.get(kind.version) or _CATALOGS.get(kind.name) or Catalog()
