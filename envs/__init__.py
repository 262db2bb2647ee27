"""The games and their environments. Importing this registers them with PettingZoo and Gymnasium."""

from . import hockey_v0, football_v0  # isort: skip  # each registers itself, and they are offered in this order
from .core.checks import InputError
from .encoding import encode
from .feature_makers import features
from .games import make_game
from .simulator import Simulator
from .turns import read_turn, write_turn

__all__ = [
    "InputError",
    "Simulator",
    "encode",
    "features",
    "football_v0",
    "hockey_v0",
    "make_game",
    "read_turn",
    "write_turn",
]
