"""What the page teaches: an adviser's hint, the best turns in a position, and the review of a match.

`agents/analysis/review.py` describes the *judge* and the *deep judge*. A *turn* is a player's plays up to the next
card, the next roll or the other player's decision, as in `envs/core/notation.py`.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...agents.analysis.review import LEAST_LOSS, RecordReview, judge_for
from ...agents.core.agent import Agent
from ...agents.core.judge import Judge
from ...envs.core.chance import as_seeds, random_bits
from ...envs.core.checks import InputError
from ...envs.core.notation import notation_for
from ...envs.core.scene import Scene
from ...envs.core.seat import Forfeit, Seat
from ...envs.records import Record
from .controls import Controls, Play, controls_for

HINTED_CHOICES = 5
BEST_TURNS = 4
_SECONDS_AT_A_TIME = 0.4  # A review tells its progress after working for so long.


def hint(controls: Controls, agent: Agent, move: int) -> dict[str, Any]:
    """Return an agent's view of the choices, with its own first. If it fails, raise an InputError.

    Its random bits come from the number of the `move` alone, so that they tell nothing of the match's seed.
    """
    shown = controls.matches.observe(), controls.matches.mask.copy(), random_bits(as_seeds(0), move)
    try:
        values = np.zeros(shown[1].shape) if agent.preference_kind == "choice" else agent.preferences(*shown)
    except Forfeit as failure:
        raise InputError(f"the adviser failed: {failure}") from None
    if np.shape(values) != shown[1].shape:
        raise InputError(f"the adviser failed: it weighs in the shape {np.shape(values)}, not {shown[1].shape}")
    weighed = [choice for choice in controls.choices() if np.isfinite(values[0, choice.action])]
    weighed.sort(key=lambda choice: -values[0, choice.action])
    # Among equals, only the agent knows which it would take. A judge gives its choice the highest value.
    if agent.preference_kind != "probability" and not isinstance(agent, Judge):
        actions, forfeits = Seat(agent).decide(*shown, np.zeros(1, np.intp))
        if forfeits:
            raise InputError(f"the adviser failed: {forfeits[0]}")
        weighed.sort(key=lambda choice: choice.action != actions[0])
    best = weighed[: 1 if agent.preference_kind == "choice" else HINTED_CHOICES]
    return {
        "view": agent.preference_kind,
        "choices": [asdict(each) | {"value": float(values[0, each.action])} for each in best],
    }


def best_turns(controls: Controls) -> list[dict[str, Any]]:
    """Return the deep judge's best few turns from a position, the best first, each with its plays and value."""
    matches = controls.matches
    turns = judge_for(matches.game, deep=True).best_turns(matches.observe()[0], matches.mask[0], BEST_TURNS)
    return [{"value": turn.value, "plays": _told(_plays(controls, turn.actions))} for turn in turns]


def _plays(controls: Controls, actions: Sequence[int]) -> list[Play]:
    """Play a turn's actions in a copy of the position. What the last one leads to stays unknown."""
    plays = [Play(controls.choices_for(actions[:1])[0], controls)]
    for action in actions[1:]:
        controls = type(controls)(controls.matches.after(np.array([plays[-1].choice.action])), controls.scene)
        plays.append(Play(controls.choices_for([action])[0], controls))
    return plays


def _told(plays: Sequence[Play]) -> list[dict[str, Any]]:
    """Return each play as the page shows it: its Choice, its notation, and a picture of the moment before it."""
    told = []
    for choice, before in plays:
        matches, notation = before.matches, notation_for(before.matches.game)
        picture = matches.game.picture(matches.state, 0, replace(before.scene, events=()))
        spelt = notation.spell(notation.one_match(matches.state, 0), choice.action)
        told.append(asdict(choice) | {"play": spelt, "picture": picture})
    return told


def _missed(played: Sequence[Play], better: Sequence[Play]) -> str:
    """Say in a few words what a turn missed. Attempts on goal come first, and the game finds words for the rest."""
    taken, offered = played[-1].choice.scores, better[-1].choice.scores
    if offered is not None and taken is None:
        return f"Passed up {_a_percentage(offered)} chance of a goal"
    if taken is not None and offered is None:
        return f"Shot with {_a_percentage(taken)} chance of a goal, when it was better to wait"
    if taken is not None and offered is not None and taken < offered:
        return f"Shot with {_a_percentage(taken)} chance of a goal, when {offered:.0%} was possible"
    return played[0].before.difference(played, better)


def _a_percentage(probability: float) -> str:
    """Return a probability with its article, such as "a 50%" or "an 83%"."""
    percentage = f"{probability:.0%}"
    return f"{'an' if percentage.startswith(('8', '11%', '18%')) else 'a'} {percentage}"


class Reviewer:
    """Reviews a match a little at each request, so that the page can show its progress.

    `names` are the players', and `bottom` is the player who is nearest the viewer in the pictures.
    """

    def __init__(self, record: Record, names: tuple[str, str], bottom: int = 0) -> None:
        self._review, self._scene = RecordReview(record), Scene(names=names, bottom=bottom)
        self._turns: dict[int, tuple[list[Play], list[Play]]] = {}  # The mistakes by move: as played, and better.
        self._result: dict[str, Any] = {}
        self._work = self._working()

    def go_on(self) -> dict[str, Any]:
        """Work for a moment. Return how many steps are done and their total, or else the finished review."""
        began = time.monotonic()
        for done in self._work:
            if time.monotonic() - began > _SECONDS_AT_A_TIME:
                return {"done": done, "total": 2 * len(self._review.record.actions)}
        if not self._result:
            raise InputError("the review has failed: see the server's terminal")
        return self._result

    def mistake(self, move: int) -> dict[str, Any] | None:
        """Return the played and the better turn after so many moves, or None if the review has no mistake there."""
        for _ in self._work:  # The review is unfinished if the server has been started anew.
            pass
        if move not in self._turns:
            return None
        played, better = self._turns[move]
        return {"played": _told(played), "better": _told(better)}

    def _working(self) -> Iterator[int]:
        """Go through the match twice: to judge each move, and for a second opinion on each costly turn."""
        yield from self._review.work()
        review, record, steps = self._review.result(), self._review.record, self._review.steps
        notation, mistakes = notation_for(record.game), []
        for turn in notation.turns([step.matches.state for step in steps], record.actions):
            move = turn.move - 1  # So many moves come before the turn.
            loss = sum(each.loss for each in review.moves[move : move + len(turn.actions)])
            if loss < LEAST_LOSS:
                continue
            yield len(record.actions) + move
            loss, actions = self._review.second_opinion(move, move + len(turn.actions), loss)
            if loss < LEAST_LOSS:
                continue
            controls = controls_for(record.game)(steps[move].matches, self._scene)
            played, better = self._turns[move] = _plays(controls, turn.actions), _plays(controls, actions)
            about = {"clock": controls.clock(), "missed": _missed(played, better)}
            mistakes.append({"move": move, "player": turn.player, "loss": loss} | about)
        self._result = {
            "chances": review.curve(),
            "players": [{"luck": side.luck, "loss": side.loss} for side in review.players],
            "verdict": review.verdict(self._scene.names[0]),
            "mistakes": mistakes,
        }
