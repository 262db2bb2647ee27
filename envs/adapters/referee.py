"""The options that all environments share: what pays, and what an illegal action leads to."""

import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from ..core.arrays import Ints
from ..core.checks import InputError, one_of
from ..core.game import Game
from ..core.matches import REWARDS, Matches


class Referee:
    def __init__(self, reward: str, illegal: str) -> None:
        self.reward = one_of("reward", reward, REWARDS)
        self.illegal = one_of("illegal", illegal, ("raise", "forfeit"))
        self._warned = False

    def judge(self, matches: Matches, actions: Ints) -> None:
        """Raise, or forfeit the matches, if any action is illegal."""
        rows = matches.illegal(actions).nonzero()[0]
        if not len(rows):
            return
        objection = matches.objection(rows[0], actions[rows[0]])
        if self.illegal == "raise":
            raise InputError(
                f"{objection}. Choose actions by the mask, as sb3-contrib's MaskablePPO, MaskableEvalCallback and "
                'evaluate_policy do. For DQN, PPO or EvalCallback, make the environment with illegal="forfeit"'
            )
        if not self._warned:
            self._warned = True
            warnings.warn(f"{objection}. The match is forfeited: choose actions by the mask.", stacklevel=2)
        matches.forfeit(rows)


def start_options(game: Game[Any], options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The keys of `reset`'s options that the game reads. PettingZoo requires that others pass, so they only warn."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"reset's options must be a mapping, not {type(options).__name__}")
    for key in options.keys() - game.start_options:
        guess = get_close_matches(str(key).lower(), game.start_options, n=1, cutoff=0.7)
        advice = f"did you mean {guess[0]!r}?" if guess else f"{game.name} reads {', '.join(game.start_options)}"
        warnings.warn(f"reset ignores the option {key!r}; {advice}", stacklevel=3)
    return {key: options[key] for key in game.start_options if key in options}
