"""The features of either game, for anyone's learner."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .core.checks import InputError
from .core.features import FeatureMaker, Features
from .core.game import Game
from .games import make_game


def features(game: str | Game[Any], observations: ArrayLike, masks: ArrayLike, **rules: Any) -> Features:
    """All that `ppo` reads of flat observations [N, F] and their masks [N, A], in named columns.

    `rules` are the game's options, which Football needs on any board but the default one.
    """
    known = isinstance(game, str | Game) and not rules
    maker = _kept_maker(game) if known else make_game(game, **rules).feature_maker()
    try:
        observations, masks = np.asarray(observations, np.float32), np.asarray(masks, bool)
    except (TypeError, ValueError) as error:
        raise InputError(f"features are made from arrays of flat observations and of masks: {error}") from None
    return maker(observations, masks)


@lru_cache(maxsize=16)
def _kept_maker(game: str | Game[Any]) -> FeatureMaker:
    """Setting a game up takes far longer than the features of a small batch."""
    return make_game(game).feature_maker()
