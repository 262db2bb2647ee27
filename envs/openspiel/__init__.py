"""The games in OpenSpiel. Importing this registers them for `pyspiel.load_game`, as bordsport_ and the game's name."""

from ..core.libraries import explaining_missing_libraries

with explaining_missing_libraries():
    import pyspiel  # noqa: F401

from ..games import VERSIONS
from .game import OpenSpielGame, register

__all__ = ["OpenSpielGame"]

for _kind in VERSIONS.values():
    if _kind.chance_nodes_class:
        register(_kind)
