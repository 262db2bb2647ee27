"""The public way to either game's features: the inputs of our own networks, for anyone's learner."""

from functools import lru_cache
from typing import Any

from numpy.typing import ArrayLike

from .core.features import FeatureMaker, Features
from .core.game import Game
from .games import make_game


def features(game: str | Game[Any], observations: ArrayLike, masks: ArrayLike, **rules: Any) -> Features:
    """Return the features that the agent `ppo` reads, for N positions and for each of their legal actions.

    `observations` [N, F] are the flat observations of the players to move, and `masks` [N, A] are their legal actions.
    `rules` are the game's options, which Football needs on any board but the default one. An observation that does not
    fit the game is an InputError.
    """
    reusable = isinstance(game, str | Game) and not rules
    game, maker = _kept_game_and_maker(game) if reusable else _game_and_maker(game, **rules)
    seen, legal = game.as_batch(observations, masks)
    return maker(game.check_observations(seen, legal, as_mover=True), legal)


def _game_and_maker(game: str | Game[Any], **rules: Any) -> tuple[Game[Any], FeatureMaker]:
    made = make_game(game, **rules)
    return made, made.feature_maker()


_kept_game_and_maker = lru_cache(maxsize=16)(_game_and_maker)  # a set-up takes far longer than a small batch does
