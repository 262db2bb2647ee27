"""What each action in a position is worth: the score that the player to move can expect after it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...envs.core.arrays import Array, Ints, blocks
from ...envs.core.chance import Stream, series
from ...envs.core.checks import InputError, items, whole_number
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.playout import play_out
from ...envs.core.seat import Seat
from ...envs.games import make_game
from ..core.agent import Agent
from ..loading import as_agent
from .averages import gain_interval, worth_interval
from .lens import lens_for
from .policies import BATCH, seated

MAX_ROLLOUTS = 10**6


def action_worths(
    game: str | Game[Any],
    position: Mapping[str, Any],
    *,
    agent: Any = None,
    opponent: Any = None,
    actions: Sequence[int] | None = None,
    rollouts: int | None = None,
    seed: int = 0,
    **rules: Any,
) -> pd.DataFrame:
    """A row for each legal action, or each of `actions`, the best first.

    Where no agent is named and the solver reaches, the worths are exact. Otherwise `agent` plays the rest of the match
    against `opponent`, or itself, `rollouts` times after each action, on the same cards or dice. `gain` is over the
    agent's own choice, which always has a row.
    """
    game = make_game(game, **rules).fastest()
    lens, match = lens_for(game), fresh_match(game, position, seed)
    rollouts = whole_number("rollouts", lens.rollouts if rollouts is None else rollouts, 2, MAX_ROLLOUTS)
    wanted = np.flatnonzero(match.mask[0]).tolist() if actions is None else _legal(match, actions)

    if agent is None and opponent is None and (exact := lens.exact(match)) is not None:
        choice, rollouts = int(np.nanargmax(exact)), 0
        wanted = sorted({choice, *wanted})
        figures = [[exact[action]] * 3 + [exact[action] - exact[choice]] * 3 for action in wanted]
    else:
        own = as_agent(lens.agent if agent is None else agent, game, seed)
        other = own if opponent is None else as_agent(opponent, game, seed)
        choice = int(Seat(own).choose(match, np.zeros(1, np.intp), wrap_faults=True)[0])
        wanted = sorted({choice, *wanted})
        scores = roll_out(game, position, np.array(wanted)[:, None], own, other, rollouts, seed)
        gains = scores - scores[wanted.index(choice)]
        figures = [
            [score.mean(), *worth_interval(score), gain.mean(), *((0, 0) if action == choice else gain_interval(gain))]
            for action, score, gain in zip(wanted, scores, gains, strict=True)
        ]
    frame = pd.DataFrame(figures, columns=["worth", "low", "high", "gain", "gain_low", "gain_high"], dtype=float)
    frame.insert(0, "action", wanted)
    frame.insert(1, "words", [game.describe(match.state, 0, action) for action in wanted])
    frame.insert(2, "goal_chance", lens.goal_chances(match.observe(), match.mask)[0, wanted])
    frame = frame.assign(chosen=frame["action"] == choice, exact=not rollouts, rollouts=rollouts)
    return frame.sort_values(["worth", "chosen"], ascending=False, ignore_index=True)


def goal_chances(game: str | Game[Any], observations: Any, masks: Any, **rules: Any) -> Array:
    """Observations [N, F] and masks [N, A] -> [N, A]: each action's chance of a goal, 0 for all but legal attempts."""
    game = make_game(game, **rules)
    seen, legal = game.as_batch(observations, masks)
    game.check_observations(seen, legal)
    live = legal.any(axis=1)  # the other rows are unchecked
    found = lens_for(game).goal_chances(seen[live], legal[live])
    chances = np.zeros(legal.shape, found.dtype)
    chances[live] = found
    return chances


def fresh_match(game: Game[Any], position: Mapping[str, Any], seed: int) -> Matches:
    """One match from a position. Its chance is from a stream that no played match uses."""
    return Matches(game, series(seed, np.zeros(1, np.intp), Stream.SEARCH), {"position": position})


def roll_out(
    game: Game[Any], position: Mapping[str, Any], lines: Ints, own: Agent, other: Agent, rollouts: int, seed: int
) -> Array:
    """[L, rollouts] the mover's scores after each of `lines` [L, T], in which only the last action may meet chance.

    A column has the same seed for all lines.
    """
    scores = np.empty(len(lines) * rollouts)
    for part in blocks(len(scores), BATCH):
        line, rollout = np.divmod(np.arange(part.start, part.stop), rollouts)
        matches = Matches(game, series(seed, 1 + rollout, Stream.SEARCH), {"position": position})
        mover = int(matches.state.to_move[0])
        for actions in lines[line].T:
            matches.play(actions)
        scores[part] = play_out(matches, seated(other, own) if mover else seated(own, other)).scores(mover)
    return scores.reshape(len(lines), rollouts)


def _legal(match: Matches, actions: Sequence[int]) -> list[int]:
    wanted = [whole_number("an action", action, 0, match.game.action_count - 1) for action in items("actions", actions)]
    for action in wanted:
        if not match.mask[0, action]:
            raise InputError(match.objection(0, action))
    return wanted
