"""The value of each action in a position, which is the score that the player to move can expect after it.

A value is solved exactly where that can be done. Otherwise it is estimated by Monte Carlo rollouts, or at once by an
agent that values actions. In the public frame it is the column `worth`.
"""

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
from ..core.judge import Judge
from ..loading import as_agent, refuse_metered
from .averages import gain_interval, scores_interval
from .lens import lens_for
from .policies import BATCH, seated
from .review import judge_for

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
    """Estimate the value of each action in a position, and return a frame with a row for each, the best first.

    An action's value, in the column `worth`, is the score that the player to move can expect after it. The column
    `gain` compares it with the action that the agent itself would choose, which always has a row. Near the end of a
    Hockey match the values are exact, unless an agent is named.

    Args:
        position: a position, as `env.position()` gives it.
        agent: the agent that plays the rest of the match after each action, on the same cards or dice for all actions.
            `champion:deep` is too slow for that, so `champion` plays in its place, on either side.
        opponent: the agent that plays the other side. By default it is `agent` again.
        actions: the actions to value. By default they are all the legal ones.
        rollouts: how many times to play on after each action. With 0 nothing is played, the values are the
            `action_values` of `agent` or else of `champion`, and their intervals are NaN.
        rules: the game's rule options.

    Raises:
        InputError: for an impossible position, an illegal action among `actions`, or an agent that fails.
    """
    game = make_game(game, **rules).fastest()
    lens, match = lens_for(game), fresh_match(game, position, seed)
    rollouts = lens.rollouts if rollouts is None else checked_rollouts(rollouts)
    wanted = np.flatnonzero(match.mask[0]).tolist() if actions is None else _legal(match, actions)

    exact = lens.exact(match) if agent is None and opponent is None else None
    if exact is not None or not rollouts:
        values = _own_values(match, agent, opponent) if exact is None else exact.clip(0, 1)  # against rounding
        choice, rollouts = int(np.nanargmax(values)), 0
        wanted = sorted({choice, *wanted})
        width = np.nan if exact is None else 0.0  # of the intervals: an agent's estimate has none
        pairs = ((values[action], values[action] - values[choice]) for action in wanted)
        figures = [[value, value - width, value + width, gain, gain - width, gain + width] for value, gain in pairs]
    else:
        own = as_agent(lens.agent if agent is None else agent, game, seed)
        other = own if opponent is None else as_agent(opponent, game, seed)
        for player in own, other:
            refuse_metered(player, "rollouts")
        choice = int(Seat(own).choose(match, np.zeros(1, np.intp), wrap_faults=True)[0])
        wanted = sorted({choice, *wanted})
        position = game.position(match.state, 0)  # with all that the seed drew for it, which the rollouts must share
        scores = roll_out(game, position, np.array(wanted)[:, None], own, other, rollouts, seed)
        figures = []
        for action, own_scores, gains in zip(wanted, scores, scores - scores[wanted.index(choice)], strict=True):
            gain_bounds = (0, 0) if action == choice else gain_interval(gains)
            figures.append([own_scores.mean(), *scores_interval(own_scores), gains.mean(), *gain_bounds])
    frame = pd.DataFrame(figures, columns=["worth", "low", "high", "gain", "gain_low", "gain_high"], dtype=float)
    frame.insert(0, "action", wanted)
    frame.insert(1, "words", [game.describe(match.state, 0, action) for action in wanted])
    frame.insert(2, "goal_chance", lens.goal_chances(match.observe(), match.mask)[0, wanted])
    frame = frame.assign(chosen=frame["action"] == choice, exact=exact is not None, rollouts=rollouts)
    return frame.sort_values(["worth", "chosen"], ascending=False, ignore_index=True)


def goal_chances(game: str | Game[Any], observations: Any, masks: Any, **rules: Any) -> Array:
    """Return each action's probability [N, A] of a goal, from flat observations [N, F] and their masks [N, A].

    It is 0 for all but legal attempts on goal. Raises an InputError if the observations do not fit the game.
    """
    game = make_game(game, **rules)
    seen, legal = game.as_batch(observations, masks)
    game.check_observations(seen, legal)
    live = legal.any(axis=1)  # the other rows are unchecked
    found = lens_for(game).goal_chances(seen[live], legal[live])
    chances = np.zeros(legal.shape, found.dtype)
    chances[live] = found
    return chances


def checked_rollouts(rollouts: Any) -> int:
    """Return a user's number of rollouts, or raise an InputError unless it is 0 or is enough for an interval."""
    if (count := whole_number("rollouts", rollouts, 0, MAX_ROLLOUTS)) == 1:
        raise InputError("one rollout gives no interval: ask for 0, or for 2 or more")
    return count


def fresh_match(game: Game[Any], position: Mapping[str, Any], seed: int) -> Matches:
    """Start one match from a position. Its cards or dice come from a stream that no played match uses."""
    return Matches(game, series(seed, np.zeros(1, np.intp), Stream.SEARCH), {"position": position})


def roll_out(
    game: Game[Any], position: Mapping[str, Any], lines: Ints, own: Agent, other: Agent, rollouts: int, seed: int
) -> Array:
    """Play each of `lines` [L, T] from a position and then play the match out, `rollouts` times over.

    A line is T actions by the player to move, of which only the last may lead to a card or roll. After it, `own` plays
    for that player and `other` for the opponent. Returns that player's scores [L, rollouts]. All lines have the same
    seed in a column, so their differences are paired. An agent that has a `rollout_stand_in` is replaced by it.
    """
    own, other = (
        as_agent(agent.rollout_stand_in, game, seed) if agent.rollout_stand_in else agent for agent in (own, other)
    )
    scores = np.empty(len(lines) * rollouts)
    for part in blocks(len(scores), BATCH):
        line, rollout = np.divmod(np.arange(part.start, part.stop), rollouts)
        matches = Matches(game, series(seed, 1 + rollout, Stream.SEARCH), {"position": position})
        mover = int(matches.state.to_move[0])
        for actions in lines[line].T:
            matches.play(actions)
        scores[part] = play_out(matches, seated(other, own) if mover else seated(own, other)).scores(mover)
    return scores.reshape(len(lines), rollouts)


def _own_values(match: Matches, agent: Any, opponent: Any) -> Array:
    """Return the values [A] that `agent` gives one match's actions, or that the game's judge does if it is None."""
    if opponent is not None:
        raise InputError("an opponent plays only in rollouts, so with rollouts=0 name none")
    judge = judge_for(match.game) if agent is None else as_agent(agent, match.game)
    if not isinstance(judge, Judge):
        raise InputError("with rollouts=0 the agent must have action_values, as champion has; this one needs rollouts")
    values: Array = judge.action_values(match.observe(), match.mask)[0]
    return values


def _legal(match: Matches, actions: Sequence[int]) -> list[int]:
    """Check that the user's actions are legal in the match, and return them as a list."""
    wanted = [whole_number("an action", action, 0, match.game.action_count - 1) for action in items("actions", actions)]
    for action in wanted:
        if not match.mask[0, action]:
            raise InputError(match.objection(0, action))
    return wanted
