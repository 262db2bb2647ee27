"""An environment's options as attributes. Setting one takes effect or is refused, and is never just stored."""

from typing import Any

from ..core.checks import InputError
from ..core.game import Game
from .versus import Versus


class FixedOptions:
    _fixed: frozenset[str] = frozenset()

    def _fix(self, game: Game[Any], **options: Any) -> None:
        """From now on the game, its rule options and these can be read, but not changed."""
        options |= {"game": game, "backend": game.backend, **game.options()}
        vars(self).update(options)
        self._fixed = self._fixed.union(options)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._fixed and not (isinstance(value, str | int | None) and value == getattr(self, name)):
            raise InputError(f"{name} is fixed when an environment is made: make a new one with {name}=...")
        object.__setattr__(self, name, value)


class VersusOptions(FixedOptions):
    """The options of an environment with an opponent, of which `opponent` and `seat` can change."""

    _versus: Versus

    def _fix_options(self, **others: Any) -> None:
        versus = self._versus
        reward, illegal = versus.referee.reward, versus.referee.illegal
        others |= {"observation": versus.observer.name, "mask_in_observation": versus.observer.with_mask}
        self._fix(versus.game, reward=reward, illegal=illegal, render_mode=versus.screen.mode, **others)

    @property
    def opponent(self) -> Any:
        """As it was given. A match under way keeps the opponent that it began with."""
        return self._versus.opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self._versus.set_opponent(opponent)

    @property
    def seat(self) -> Any:
        """0, 1 or "random". A match under way keeps the seat that it began with."""
        return self._versus.seat

    @seat.setter
    def seat(self, seat: Any) -> None:
        self._versus.set_seat(seat)
