"""The end of a turn, the duel, and the fouls, dives and cards that come of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.arrays import Ints
from .context import Context, Stage
from .dice import peek, roll
from .squad import Skill
from .state import OTHER, OWN, Restart, is_shared, take_off

FREE_KICK_MARGIN, YELLOW_MARGIN, RED_MARGIN, DIVE_MARGIN = 5, 6, 7, 8

_SIDES = np.array([OWN, OTHER])


def end_turn(context: Context, games: Ints, actions: Ints) -> None:
    """F2: always by choice. There is a duel if both sides are on the ball's point, and else it is the other's turn."""
    state = context.state
    games = context.divert(games, is_shared(state, games), Stage.DUEL)
    state.restarter[games] ^= 1
    context.send(games, Stage.CLOCK)


def duel(context: Context, games: Ints) -> None:
    """Die + `tackle` each, or + `header` if the ball is in the air (F13). The winner has the next turn."""
    state = context.state
    rating = np.where(state.in_air[games], Skill.HEADER.value, Skill.TACKLE.value)
    strength = state.ratings[games[:, None], _SIDES, state.on_ball.take(games, axis=0), rating[:, None]]
    margin = np.empty(len(games), np.intp)
    tied = np.arange(len(games))
    while len(tied):
        margin[tied] = _round(context, games[tied], strength.take(tied, axis=0))
        tied = (margin == 0).nonzero()[0]

    winners = (margin < 0).view(np.int8)
    state.restarter[games] = state.to_move[games] ^ winners
    if not context.rules.advanced:
        context.send(games, Stage.CLOCK)
        return
    margin = np.abs(margin)
    rough = margin >= FREE_KICK_MARGIN
    if np.count_nonzero(rough):
        _foul(context, games[rough], winners[rough], margin[rough])
    injured = state.injured.take(games, axis=0)
    may_lose_a_piece = (margin >= YELLOW_MARGIN) | injured[:, OWN] | injured[:, OTHER]
    context.send(context.divert(games, may_lose_a_piece, Stage.INJURIES), Stage.CLOCK)


def lead_in(event: Mapping[str, Any]) -> int:
    """By how much the side whose turn it was led in a round of a duel, from its event."""
    own, other = (die + rating for die, rating in zip(event["dice"], event["ratings"], strict=True))
    return int(own - other)


def book(context: Context, games: Ints, sides: Ints, slots: Ints) -> None:
    """A yellow card. The second is a red."""
    second = context.state.yellow[games, sides, slots]
    context.tell("card", games, sides, slot=slots, red=second, yellow=np.ones(len(games), bool))
    context.state.yellow[games, sides, slots] = True
    if second.any():
        take_off(context.pitch, context.state, games[second], sides[second], slots[second])


def send_off(context: Context, games: Ints, sides: Ints | int, slots: Ints) -> None:
    """A straight red card. F17: the piece is not replaced, even if it is injured."""
    context.tell("card", games, sides, slot=slots, red=np.ones(len(games), bool), yellow=np.zeros(len(games), bool))
    take_off(context.pitch, context.state, games, sides, slots)


def _round(context: Context, games: Ints, strength: Ints) -> Ints:
    """[K] the own piece's lead in one round. F20: both dice, the own first, and then an injury die for each 1."""
    state = context.state
    dice = peek(state, games, 2)
    state.rolls[games] += 2
    lead: Ints = dice[OWN] - dice[OTHER] + strength[:, OWN] - strength[:, OTHER]
    if context.rules.advanced:
        for side in OWN, OTHER:
            if len(hurt := games[dice[side] == 1]):
                state.injured[hurt[roll(state, hurt) == 1], side] = True
    if context.events is not None:
        for kind, which in ("tie", lead == 0), ("duel", lead != 0):
            told = games[which]
            context.tell(
                kind,
                told,
                slot=state.on_ball[told, OWN],
                opponent=state.members[told, state.to_move[told] ^ 1, state.on_ball[told, OTHER]],
                point=state.ball[told],
                dice=dice.T[which],
                ratings=strength[which],
                in_air=state.in_air[told],
            )
    return lead


def _foul(context: Context, games: Ints, winners: Ints, margin: Ints) -> None:
    """Too wide a margin is the winner's foul, and a wider one still is the loser's dive."""
    state, pitch = context.state, context.pitch
    dive = margin >= DIVE_MARGIN
    offenders = winners ^ dive
    slots, points = state.on_ball[games, offenders], state.ball[games]
    if context.events is not None:
        foul, never = ~dive, np.zeros_like(dive)
        context.tell("foul", games[foul], offenders[foul], slot=slots[foul], point=points[foul], off_ball=never[foul])
        context.tell("dive", games[dive], offenders[dive], slot=slots[dive], point=points[dive])

    # F15: it is a penalty only in the offender's own box.
    in_box = np.where(offenders == OWN, pitch.in_own_box.take(points), pitch.in_box.take(points))
    state.restart[games] = np.where(in_box, Restart.PENALTY.value, Restart.FREE_KICK.value)
    state.restarter[games] = state.to_move[games] ^ offenders ^ 1
    for card, which in (book, dive | (margin == YELLOW_MARGIN)), (send_off, margin == RED_MARGIN):
        if which.any():
            card(context, games[which], offenders[which], slots[which])
