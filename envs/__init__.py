"""The games and their environments. Importing this registers them with PettingZoo and Gymnasium."""

import gymnasium
import pettingzoo

from . import football_v0, hockey_v0
from .core.checks import InputError
from .feature_makers import features
from .games import GAMES, make_game

__all__ = ["InputError", "features", "football_v0", "hockey_v0", "make_game"]

for _name in GAMES:
    if hasattr(pettingzoo, "register"):  # its older versions have no registry
        pettingzoo.register("aec", f"bordsport/{_name}-v0", entry_point=f"{__name__}.{_name}_v0:env")
    # Opponents are agents, which this package does not import; Gymnasium finds these entry points on first use.
    gymnasium.register(
        f"bordsport/{_name.title()}-v0",
        entry_point="bordsport.agents.gym:make_env",
        vector_entry_point="bordsport.agents.gym:make_vector_env",
        kwargs={"game": _name},
    )
