"""The options that all environments share: what is observed, what pays, and what an illegal action leads to.

Shapes use N for matches, F for the numbers of a flat observation and A for actions.
"""

import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np
from gymnasium import spaces

from ..core.arrays import Array, Floats, Ints
from ..core.checks import InputError, flag, one_of
from ..core.game import Game
from ..core.matches import REWARDS, Matches


class Observer:
    """Makes what an environment hands out as its observation: the chosen form, with or without the mask."""

    def __init__(self, game: Game[Any], observation: str = "flat", mask_in_observation: bool = False) -> None:
        self.form, self.name = game.form(observation), observation
        self.with_mask = flag("mask_in_observation", mask_in_observation)
        self._action_count = game.action_count

    def box(self) -> spaces.Box:
        """Return the space of one observation without its mask."""
        return spaces.Box(self.form.low, self.form.high, dtype=np.float32)

    def space(self) -> spaces.Space[Any]:
        """Return the space of one observation as it is handed out."""
        masks = spaces.Box(0, 1, (self._action_count,), np.int8)
        return spaces.Dict(observation=self.box(), action_mask=masks) if self.with_mask else self.box()

    def batch(self, observations: Floats, masks: Array | None) -> Any:
        """Return a batch to hand out, from flat observations [N, F] and, if it includes them, masks [N, A]."""
        encoded = self.form.encode(observations)
        return {"observation": encoded, "action_mask": masks} if self.with_mask else encoded


def one_of_batch(batch: Any, row: int) -> Any:
    """Return one match's observation from a batch, which is an array or a dictionary of arrays."""
    return {key: part[row] for key, part in batch.items()} if isinstance(batch, dict) else batch[row]


class Referee:
    """Holds the options `reward` and `illegal`, and deals with illegal actions as the latter says."""

    def __init__(self, reward: str, illegal: str) -> None:
        self.reward = one_of("reward", reward, REWARDS)
        self.illegal = one_of("illegal", illegal, ("raise", "forfeit"))
        self._warned = False

    def judge(self, matches: Matches, actions: Ints) -> None:
        """Check the actions [N]. An illegal one raises an InputError or forfeits its match, with a warning at first."""
        rows = matches.illegal(actions).nonzero()[0]
        if not len(rows):
            return
        advice = "Choose actions by the mask"
        if self.illegal == "raise":
            advice += (
                ", as sb3-contrib's MaskablePPO, MaskableEvalCallback and evaluate_policy do. "
                'For DQN, PPO or EvalCallback, make the environment with illegal="forfeit"'
            )
        self.penalise(matches, rows, InputError(f"{matches.objection(rows[0], actions[rows[0]])}. {advice}"))

    def penalise(self, matches: Matches, rows: Ints, objection: InputError) -> None:
        """Raise the objection to what the movers in `rows` want to play, or make them forfeit, as `illegal` says."""
        if self.illegal == "raise":
            raise objection
        if not self._warned:
            self._warned = True
            warnings.warn(f"{objection}. The match is forfeited.", stacklevel=3)
        matches.forfeit(rows)


def start_options(game: Game[Any], options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return those of `reset`'s options that the game reads. Others only warn, as PettingZoo requires."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"reset's options must be a mapping, not {type(options).__name__}")
    for key in options.keys() - game.start_options:
        guess = get_close_matches(str(key).lower(), game.start_options, n=1, cutoff=0.7)
        advice = f"did you mean {guess[0]!r}?" if guess else f"{game.name} reads {', '.join(game.start_options)}"
        warnings.warn(f"reset ignores the option {key!r}; {advice}", stacklevel=3)
    return {key: options[key] for key in game.start_options if key in options}


class FixedOptions:
    """A base class that shows an environment's options as attributes, and refuses to change them.

    Without it, assigning to an option would only store the value, and the matches would go on as before.
    """

    _fixed: frozenset[str] = frozenset()

    def _fix(self, game: Game[Any], **options: Any) -> None:
        """Make read-only attributes of the game, its back end, its rule options and `options`."""
        options |= {"game": game, "backend": game.backend, **game.options()}
        vars(self).update(options)
        self._fixed = self._fixed.union(options)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._fixed:
            unchanged = isinstance(value, str | int | None) and value == getattr(self, name)
            if not unchanged:
                raise InputError(f"{name} is fixed when an environment is made: make a new one with {name}=...")
        object.__setattr__(self, name, value)
