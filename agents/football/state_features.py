"""A Football position as numbers. They fit any board, and are the same for a position and its mirror image."""

import numpy as np

from ...envs.core.arrays import Array, Floats, Ints
from ...envs.football.actions import KEEPER, SLOTS
from ...envs.football.observation import LAYOUT
from ...envs.football.pitch import Pitch
from ...envs.football.squad import Rating
from ...envs.football.state import OTHER, OWN, Phase, Restart
from .slot_sets import BIT, closure
from .survey import FAR, HOPELESS, Survey

STATE_FEATURES = 262
_BANDS = 11  # ranks are counted in this many bands, whatever the board's length


def windows(pitch: Pitch) -> Ints:
    """[P + 1, 65]: for each point of the ball, the 5 × 5 points around it and the 5 × 4 before each goal.

    They are read from the touchline that the ball is nearer to.
    """
    file, rank = pitch.file.astype(np.intp)[:, None], pitch.rank.astype(np.intp)[:, None]
    across = np.where(2 * file < pitch.files, 1, -1) * np.tile(np.arange(-2, 3), 13)
    along = np.repeat([-2, -1, 0, 1, 2, 0, 1, 2, 3, *range(pitch.ranks - 4, pitch.ranks)], 5)
    around_ball = np.arange(65) < 25
    files, ranks = across + np.where(around_ball, file, pitch.files // 2), along + rank * around_ball
    inside = (files >= 0) & (files < pitch.files) & (ranks >= 0) & (ranks < pitch.ranks)
    return np.where(inside, ranks * pitch.files + files, pitch.off)


def state_features(survey: Survey, window_table: Ints) -> Floats:
    """[N, STATE_FEATURES]."""
    pitch, rows, ball, points = survey.pitch, survey.rows, survey.ball, survey.points
    holder, marker, at_ball = survey.holder, survey.marker, survey.ball_cells
    window = survey.standing.reshape(2, -1).take(window_table.take(ball, axis=0).T * survey.count + rows, axis=1)
    bands = np.append(pitch.rank[:-1].astype(np.intp) * _BANDS // pitch.ranks, _BANDS)
    crowds = [
        np.bincount((bands.take(side) * survey.count + rows).reshape(-1), minlength=12 * survey.count)
        for side in survey.pieces
    ]

    # The best that each piece could do by going to the ball and passing on for free from there.
    chains = closure(survey.neighbours)
    by_ball = survey.beside[OWN].take(at_ball) | survey.set_on[OWN].take(at_ball)
    linked = np.bitwise_or.reduce(chains * (BIT[:SLOTS, None] & by_ball != 0), axis=0)
    reach, next_to = (
        survey.places(linked, rows),
        survey.places(linked | survey.around(survey.places(linked, rows)), rows),
    )
    own_way, their_way = survey.own_way.take(at_ball), survey.their_way.take(at_ball)
    spare = points - own_way
    margin = survey.best_margin(reach)
    from_ball = survey.margin(survey.rating(OWN, Rating.SHOT, survey.to_ball.argmin(axis=0), rows), ball, rows)
    near_ball = survey.places(survey.beside[OTHER].take(at_ball) | survey.set_on[OTHER].take(at_ball), rows)
    their_margin = survey.their_margin(near_ball)
    their_ways = np.where(survey.pieces[OTHER] == pitch.off, FAR, survey.ball_way.take(survey.cells[OTHER]))
    edge = survey.rating(OWN, Rating.TACKLE, holder, rows) - survey.rating(OTHER, Rating.TACKLE, marker, rows)
    shared = (holder >= 0) & (marker >= 0)
    playing = survey.pieces != pitch.off
    outfield = survey.ratings[:, KEEPER + 1 : SLOTS]

    minute, half = (LAYOUT.read(survey.observations, name) for name in ("minute", "half_length"))
    score = LAYOUT.read(survey.observations, "score")
    lead, second_half = np.clip(score[:, OWN] - score[:, OTHER], -3, 3) / 2, minute > half
    left = np.where(second_half, 2 * half, half) - minute
    late = second_half * (1 - np.minimum(left, 30) / 30)

    def one_hot(values: Array, size: int) -> Array:
        flags: Array = np.minimum(values, size - 1) == np.arange(size)[:, None]
        return flags

    def scaled(values: Array, centre: float, spread: float) -> Array:
        return (values - np.float32(centre)) / np.float32(spread)

    parts = [
        *(window.reshape(-1, survey.count), *(scaled(crowd.reshape(12, -1)[:_BANDS], 1, 2) for crowd in crowds)),
        *(one_hot(points, 9), scaled(points, 3, 2), one_hot(survey.read("phase"), len(Phase))),
        *(one_hot(survey.read("restart"), len(Restart)), survey.read("restarter"), one_hot(bands.take(ball), _BANDS)),
        *(scaled(bands.take(ball), 5, 3), scaled(np.abs(2 * pitch.file.take(ball) - (pitch.files - 1)), 3, 2)),
        *(pitch.is_corner.take(ball), pitch.is_corner.take(pitch.turned.take(ball))),
        *(one_hot(own_way, 5), one_hot(their_way, 5), spare < 0, spare == 0, scaled(np.clip(spare, -1, 8), 2, 2)),
        *(scaled((survey.to_ball <= way).sum(axis=0), way, 2) for way in (1, 2, 3)),
        *(scaled((their_ways <= way).sum(axis=0), way, 2) for way in (1, 2, 3)),
        *(shared, scaled(edge * shared, 0, 2), survey.read("locked"), survey.read("in_air"), survey.read("may_head")),
        *(scaled(margin, -5, 4), scaled(np.clip(margin + spare - 1, 0, 5), 0, 2), scaled(from_ball, -5, 4)),
        *(scaled(np.clip(from_ball + spare - 1, 0, 5), 0, 2), scaled(survey.best_margin(next_to), -5, 4)),
        *(scaled(survey.furthest(reach) * (_BANDS / pitch.ranks), 5, 3), scaled(survey.safest(reach), 1, 1)),
        *(scaled(np.bitwise_count(linked), 2, 2), scaled(survey.margins.max(axis=0), -2, 3)),
        *(scaled(their_margin, -5, 4), scaled(np.clip(their_margin + 3, 0, 6), 0, 2), their_margin == HOPELESS),
        scaled(survey.their_furthest(near_ball) * (_BANDS / pitch.ranks), 5, 3),
        scaled(survey.their_margin(survey.places(np.full(survey.count, BIT.sum()), rows)), -2, 3),
        *(
            scaled(survey.line * (_BANDS / pitch.ranks), 8, 2),
            survey.beyond & ~BIT.take(holder) != 0,
            survey.read("runner") >= 0,
        ),
        *(survey.keepers_home, playing[:, KEEPER], scaled(playing.sum(axis=1), 11, 1)),
        *(scaled(survey.ratings[:, KEEPER, Rating.SAVE], 4, 2), scaled(survey.read("substitutions"), 2, 2)),
        *(
            scaled(outfield[:, :, Rating.SHOT].sum(axis=1), 48, 8),
            scaled(outfield[:, :, Rating.TACKLE].sum(axis=1), 48, 8),
        ),
        scaled(survey.read("yellow").sum(axis=1), 0, 2),
        *(
            scaled(survey.rating(side, rating, slot, rows), 0, 5)
            for side, slot in ((OWN, holder), (OTHER, marker))
            for rating in (Rating.SHOT, Rating.TACKLE)
        ),
        *(
            survey.read("options")[::2],
            lead,
            late,
            late * lead,
            late * np.sign(lead),
            one_hot(left, 4)[:3],
            np.minimum(left, 20) / 20,
        ),
    ]
    return np.vstack(parts, dtype=np.float32).T
