"""The chance that each of Football's actions scores."""

import numpy as np

from ....envs.core.arrays import Array, Bools
from ....envs.football.actions import KEEPER, SLOTS, Action, span
from ....envs.football.pitch import Pitch
from ....envs.football.shots import cross_totals, scoring_faces, totals
from ....envs.football.squad import Skill
from ....envs.football.state import OTHER, OWN, FootballState, Phase, Restart, holders

PICKS = span(Action.PICK)


def football_chances(pitch: Pitch, state: FootballState, masks: Bools) -> Array:
    """[N, A] for shots, headers and crosses, and for picking a penalty's taker or going ahead with the kick."""
    chances = np.zeros(masks.shape)
    keeper, save = state.pieces[:, OTHER, KEEPER], state.ratings[:, OTHER, KEEPER, Skill.SAVE]
    home = keeper == pitch.goal

    for action, rating in (Action.SHOOT, Skill.SHOT), (Action.HEADER, Skill.HEADER):
        if len(rows := np.flatnonzero(masks[:, action])):
            chances[rows, action] = _sixths(totals(pitch, state, rows)[:, rating], save[rows], home[rows])

    if len(rows := np.flatnonzero((state.phase == Phase.PLAY) & masks[:, PICKS].any(axis=1))):
        alone = (state.pieces[rows, OWN, :, None] != state.pieces[rows, OTHER, None, :]).all(axis=2)  # F13
        headers = _sixths(cross_totals(pitch, state, rows), save[rows, None], home[rows, None])
        chances[rows, PICKS] = headers * alone * masks[rows, PICKS]

    if len(rows := np.flatnonzero((state.restart == Restart.PENALTY) & (state.restarter == state.to_move))):
        rolled = state.ratings[rows, OWN, :SLOTS, Skill.PENALTY] + np.arange(1, 7)[:, None, None]
        beaten = _sixths(rolled - pitch.shot_loss[pitch.spot], save[rows, None], True).mean(axis=0)
        by_taker = np.where(keeper[rows, None] == pitch.off, 1, beaten)  # F16: a keeper who is on returns to his point
        chances[rows, PICKS] = by_taker * masks[rows, PICKS]
        chances[rows, Action.END] = by_taker[np.arange(len(rows)), holders(state, rows)] * masks[rows, Action.END]
    return chances


def _sixths(total: Array, save: Array, home: Array | bool) -> Array:
    """`goal_chance` in double precision, so that a frame can be compared with 1 / 6."""
    return scoring_faces(total, save, home) / 6
