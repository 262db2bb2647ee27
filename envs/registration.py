"""How a version of a game makes itself known: to `make_game`, to stored files, and to PettingZoo and Gymnasium."""

from typing import Any

import gymnasium
import pettingzoo

from .adapters.aec import TurnBasedEnv
from .core.game import Game
from .games import add_version


def register(kind: type[Game[Any]]) -> None:
    """Register one version of a game with bordsport, PettingZoo and Gymnasium, as in `bordsport/Hockey-v0`."""
    add_version(kind)
    number, keywords = kind.version.rpartition("_")[2], {"game": kind.version}
    if hasattr(pettingzoo, "register"):  # its older versions have no registry
        pettingzoo.register("aec", f"bordsport/{kind.name}-{number}", entry_point=TurnBasedEnv, kwargs=keywords)
    # Opponents are agents, which this package does not import; Gymnasium finds these entry points on first use.
    gymnasium.register(
        f"bordsport/{kind.name.title()}-{number}",
        entry_point="bordsport.agents.adapters.gym:make_env",
        vector_entry_point="bordsport.agents.adapters.gym:make_vector_env",
        kwargs=keywords,
    )
    if kind.text_view_class:
        text_id = f"bordsport/{kind.name.title()}Text-{number}"
        gymnasium.register(text_id, entry_point="bordsport.agents.adapters.gym:make_text_env", kwargs=keywords)
