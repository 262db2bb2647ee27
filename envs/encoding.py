"""Flat observations in another form, for a policy that was trained on that."""

from typing import Any

import numpy as np

from .core.arrays import Floats
from .core.game import Game
from .games import make_game


def encode(game: str | Game[Any], observations: Any, form: str, **rules: Any) -> Floats:
    """Turn flat observations [N, F], or one [F], into the form that the envs give with `observation=form`.

    `rules` are the game's options, which Football needs on any board but the default one. The result is a new array. An
    unknown form, or an observation that does not fit the game, is an InputError.
    """
    game = make_game(game, **rules)
    if np.ndim(observations) == 1:
        one: Floats = encode(game, np.asarray(observations)[None], form)[0]
        return one
    return game.form(form).encode(game.check_observations(observations).copy())
