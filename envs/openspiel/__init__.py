"""The games in OpenSpiel. Importing this registers them for `pyspiel.load_game`, as bordsport_ and the game's name."""

try:
    import pyspiel  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "OpenSpiel is not installed: in bordsport's source folder, run pip install '.[openspiel]'", name=error.name
    ) from None

from ..games import VERSIONS
from .game import OpenSpielGame, register

__all__ = ["OpenSpielGame"]

for _kind in VERSIONS.values():
    if _kind.chance_nodes_class:
        register(_kind)
