"""What the page teaches: an adviser's hint, the review of a match, and the better play in place of a mistake."""

import time
from dataclasses import asdict
from typing import Any

import numpy as np

from ...agents.analysis.review import RecordReview
from ...agents.core.agent import Agent
from ...envs.core.chance import as_seeds, random_bits
from ...envs.core.checks import InputError
from ...envs.core.seat import Forfeit, Seat
from ...envs.core.svg import printable
from ...envs.records import Record
from .controls import Controls

HINTED_CHOICES = 5
_SECONDS_AT_A_TIME = 0.4  # of a review's work, after which its progress is told
_LONGEST_LINE = 40  # plays


def hint(controls: Controls, agent: Agent, move: int) -> dict[str, Any]:
    """The agent's view of the choices, with its own first. Its chance comes from the move's number alone."""
    shown = controls.matches.observe(), controls.matches.mask.copy(), random_bits(as_seeds(0), move)
    try:
        values = np.zeros(shown[1].shape) if agent.preference_kind == "choice" else agent.preferences(*shown)
    except Forfeit as failure:
        raise InputError(f"the adviser failed: {failure}") from None
    if np.shape(values) != shown[1].shape:
        raise InputError(f"the adviser failed: it weighs in the shape {np.shape(values)}, not {shown[1].shape}")
    weighed = [choice for choice in controls.choices() if np.isfinite(values[0, choice.action])]
    weighed.sort(key=lambda choice: -values[0, choice.action])
    if agent.preference_kind != "probability":  # among equals, only the agent knows which it would take
        actions, forfeits = Seat(agent).decide(*shown, np.zeros(1, np.intp))
        if forfeits:
            raise InputError(f"the adviser failed: {forfeits[0]}")
        weighed.sort(key=lambda choice: choice.action != actions[0])
    best = weighed[: 1 if agent.preference_kind == "choice" else HINTED_CHOICES]
    return {
        "view": agent.preference_kind,
        "choices": [asdict(each) | {"value": float(values[0, each.action])} for each in best],
    }


def better_line(controls: Controls, judge: Agent) -> list[dict[str, Any]]:
    """The judge's plays up to the next card or roll, or the other side's decision."""
    line: list[dict[str, Any]] = []
    while len(line) < _LONGEST_LINE:
        before = controls.matches
        action = judge.choose(before.observe(), before.mask, as_seeds(0))
        line += [asdict(choice) for choice in controls.choices() if choice.action == action[0]]
        after = before.after(action)
        if controls.shows_chance(before, after) or after.state.to_move[0] != before.state.to_move[0]:
            break
        controls = type(controls)(after, controls.scene)
    return line


class Reviewer:
    """Reviews a match a little at each request, so that the page can show its progress."""

    def __init__(self, record: Record, names: tuple[str, str]) -> None:
        self._review = RecordReview(record)
        self._work = self._review.work()
        self._total, self._names = len(record.actions), names

    def go_on(self) -> dict[str, Any]:
        """Work for a moment. Return how many moves are done and their total, or else the finished review."""
        began = time.monotonic()
        for done in self._work:
            if time.monotonic() - began > _SECONDS_AT_A_TIME:
                return {"done": done, "total": self._total}
        review = self._review.result()
        return {
            "chances": review.curve(),
            "players": [{"luck": side.luck, "loss": side.loss} for side in review.players],
            "verdict": review.verdict(self._names[0]),
            "mistakes": [
                {"move": move.number - 1, "player": move.player, "loss": move.loss, "action": move.action}
                | {"words": printable(move.words)}
                for move in review.costliest()
            ],
        }
