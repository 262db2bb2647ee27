"""The champion's tactical substitutions.

A network looks about twenty minutes ahead, so it spends all three at once and then loses every piece that is hurt,
the keeper included. It is better to keep them for injuries, but for a better striker: strikers start every kick-off.
"""

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints
from ...envs.football.actions import BENCH, KEEPER, SLOTS, STRIKERS, Action, span
from ...envs.football.observation import LAYOUT
from ...envs.football.squad import Rating
from ...envs.football.state import OWN, Reserve

_SUBSTITUTES = span(Action.SUBSTITUTE)


def tactical_changes(observations: Floats, masks: Bools) -> Ints:
    """[N] actions, for matches in which the observer may substitute."""
    ratings, bench = (LAYOUT.read(observations, name)[:, OWN] for name in ("ratings", "bench"))
    playing = LAYOUT.read(observations, "pieces")[:, OWN, :, 0] >= 0
    ability = 2 * ratings[:, :, Rating.SHOT] + ratings[:, :, Rating.TACKLE]
    gains = ability[:, None, SLOTS:] - ability[:, :SLOTS, None]  # [N, 11, 5]
    legal = masks[:, _SUBSTITUTES].reshape(-1, SLOTS, BENCH)

    # If the best change is not legal now, as the striker takes the restart, it waits for the next dead ball.
    to_spare = LAYOUT.read(observations, "substitutions")[:, OWN, None] > 1
    strikers = playing & np.isin(np.arange(SLOTS), STRIKERS) & to_spare
    better = strikers[:, :, None] & (bench == Reserve.OUTFIELD)[:, None] & (gains > 0)
    new_keeper = ~playing[:, KEEPER, None, None] & (bench == Reserve.KEEPER)[:, None] & legal
    wanted = np.where(new_keeper.any(axis=(1, 2), keepdims=True), new_keeper, better)

    best = np.where(wanted, gains, -np.inf).reshape(len(masks), -1).argmax(axis=1)
    made = (wanted & legal).reshape(len(masks), -1)[np.arange(len(masks)), best]
    return np.where(made, Action.SUBSTITUTE + best, Action.END)
