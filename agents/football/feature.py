"""The features of a Football action. Stored networks rely on their order and their scales."""

from enum import IntEnum


class Feature(IntEnum):
    """Most tell of the board after the action. Those before POINTS are yes or no."""

    ENDS = 0
    RUNS = 1  # a step or a jump
    CARRIES = 2
    SHORT_PASS = 3
    LONG_PASS = 4
    PICKS = 5
    SUBSTITUTES = 6
    MAY_SCORE = 7  # an attempt with a chance of a goal
    HAS_BALL = 8
    SHARED = 9
    OPPONENT_ON_BALL = 10
    JOINS_CHAIN = 11  # the moved piece can be reached by free passes
    OFFSIDE = 12  # this pass is
    STILL_BEYOND = 13  # a forward pass next would be offside
    SPENT = 14  # no points are left
    FOUL = 15  # off the ball
    KEEPER_LEAVES = 16
    KEEPER_RETURNS = 17
    NEAREST = 18  # the moved piece was the nearest to the ball
    POINTS = 19
    GOAL_CHANCE = 20  # of this attempt
    CHAIN_CHANCE = 21  # of the best shot that free passes reach
    CHAIN_MARGIN = 22  # that shot's total less the keeper's `save`
    CHAIN_RANK = 23  # the furthest that free passes reach
    CHAIN_GAIN = 24
    CHAIN_SAFETY = 25  # the most moves that the opponents need to a point in the chain
    CHAIN_SIZE = 26
    BALL_RANK = 27
    BALL_GAIN = 28
    BALL_WIDE = 29
    BALL_SAFETY = 30
    DUEL_EDGE = 31
    THEIR_MARGIN = 32  # as CHAIN_MARGIN, for opponents who win the ball there
    THEIR_RANK = 33
    MATES_BY_BALL = 34
    MATES_BY_TARGET = 35
    MATES_BY_ORIGIN = 36
    TARGET_SAFETY = 37
    WAY_BEFORE = 38  # the moved piece's moves to the ball
    WAY_AFTER = 39
    TARGET_RANK = 40
    PIECE_GAIN = 41
    AHEAD_OF_BALL = 42
    TARGET_WIDE = 43
    INWARDS = 44
    SHOT = 45  # the piece's rating, or a substitution's gain in it
    TACKLE = 46
    SPECIAL = 47  # a substitution's gain in `save` or in cards, or a taker's `free_kick`
