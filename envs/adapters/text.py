"""Gymnasium's environment for a player that reads and writes text. A step is a whole turn in the game's notation."""

from string import printable
from typing import Any

import numpy as np
from gymnasium import spaces

from ..core.checks import InputError, short
from ..core.notation import MAX_TURN_LENGTH, BadTurn
from ..core.text_view import text_view_for
from .gym import SingleEnv
from .versus import Versus, info_of

MAX_OBSERVATION_LENGTH = 32_768  # characters, which is enough for the rules and a position on the largest board
_CHARACTERS = "".join(letter for letter in printable if letter.isprintable() or letter == "\n")
_ONLY = np.zeros(1, np.intp)  # the rows of a batch of one


class TextEnv(SingleEnv):
    """One match. A step plays the user's turn and then the opponent's, until the user has a choice again.

    A decision with only one legal action is made for the user. What it earns is paid with the step around it.
    """

    def __init__(self, versus: Versus, render_mode: str | None) -> None:
        super().__init__(versus, render_mode)
        self.observation_space = spaces.Text(MAX_OBSERVATION_LENGTH, charset=_CHARACTERS)
        self.action_space = spaces.Text(MAX_TURN_LENGTH, charset=_CHARACTERS)
        self._view = text_view_for(versus.game)
        self._unpaid = 0.0  # What player 0 has earned since the last step's reward.

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Begin a match, and return the rules with the position at the user's first choice, and the info."""
        super().reset(seed=seed, options=options)
        self._unpaid = 0.0
        self._play_what_is_forced()
        return f"{self._view.rules()}\n\n{self._observation()}", self._info()

    def step(self, action: Any) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play a turn and the opponent's answers. No part of a bad turn is played: it follows the option `illegal`."""
        if not isinstance(action, str):
            raise InputError(f"an action must be a turn as text, such as {self._view.example!r}, not {short(action)}")
        matches, sign, refusal = self._versus.matches, self._sign(), ""
        try:
            actions = [0] if matches.state.done[0] else self._view.notation.read(matches.state, 0, action)
        except BadTurn as error:
            self._versus.referee.penalise(matches, _ONLY, error)
            refusal, actions = str(error), [0]
        for each in actions:  # A finished match ignores its action, and pays what is still due.
            self._play(each)
        self._play_what_is_forced()
        reward, self._unpaid = sign * self._unpaid + 0.0, 0.0  # Adding zero turns -0.0 into 0.0.
        observation = self._observation()
        if refusal:  # It may quote characters that the observation space lacks.
            observation += f" The turn was refused: {refusal.encode('ascii', 'backslashreplace').decode()}"
        return observation, reward, bool(self._versus.matches.state.done[0]), False, self._info(refusal)

    def _play(self, action: int) -> None:
        sign = self._sign()
        self._unpaid += sign * float(self._versus.step(action)[0])

    def _play_what_is_forced(self) -> None:
        while len(legal := np.flatnonzero(self._versus.matches.mask[0])) == 1:
            self._play(int(legal[0]))

    def _seat(self) -> int:
        return int(self._versus.infos()["seat"][0])

    def _sign(self) -> int:
        """Return the factor between player 0's rewards and those of the user's seat."""
        return 1 - 2 * self._seat()

    def _observation(self) -> str:
        return self._view.position(self._versus.matches.state, 0, self._seat())

    def _info(self, refusal: str = "") -> dict[str, Any]:
        info = info_of(self._versus.infos(), 0)
        del info["action_mask"]
        return info | {"refusal": refusal}
