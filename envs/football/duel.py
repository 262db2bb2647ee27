"""The end of a turn, the duel for a ball that both sides stand on, and the fouls, dives and cards that come of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.arrays import Ints
from .context import Context, Stage
from .dice import peek, roll
from .squad import Skill
from .state import OTHER, OWN, Restart, is_shared, take_off

# A duel's margin is the winner's total less the loser's. These are the margins at which each punishment begins.
FREE_KICK_MARGIN, YELLOW_MARGIN, RED_MARGIN, DIVE_MARGIN = 5, 6, 7, 8

_SIDES = np.array([OWN, OTHER])


def end_turn(context: Context, rows: Ints, actions: Ints) -> None:
    """End the turn, which is always a choice (F2). A duel follows if both sides stand on the ball's point."""
    state = context.state
    rows = context.divert(rows, is_shared(state, rows), Stage.DUEL)
    state.restarter[rows] ^= 1
    context.send(rows, Stage.CLOCK)


def duel(context: Context, rows: Ints) -> None:
    """Fight the duel until it is no longer tied, and give the winner the next turn unless there is a foul.

    Each side adds a die to its piece's `tackle`, or to its `header` if the ball is in the air (F13).
    """
    state = context.state
    skill = np.where(state.in_air[rows], Skill.HEADER.value, Skill.TACKLE.value)
    strength = state.ratings[rows[:, None], _SIDES, state.on_ball.take(rows, axis=0), skill[:, None]]  # [K, 2]
    lead = np.empty(len(rows), np.intp)
    tied = np.arange(len(rows))
    while len(tied):
        lead[tied] = roll_round(context, rows[tied], strength.take(tied, axis=0))
        tied = (lead == 0).nonzero()[0]

    winners = (lead < 0).view(np.int8)  # OWN is 0 and OTHER is 1, so `to_move ^ side` is that side's player
    state.restarter[rows] = state.to_move[rows] ^ winners
    if not context.rules.advanced:
        context.send(rows, Stage.CLOCK)
        return
    margin = np.abs(lead)
    rough = margin >= FREE_KICK_MARGIN
    if np.count_nonzero(rough):
        _foul(context, rows[rough], winners[rough], margin[rough])
    injured = state.injured.take(rows, axis=0)
    may_lose_a_piece = (margin >= YELLOW_MARGIN) | injured[:, OWN] | injured[:, OTHER]
    unharmed = context.divert(rows, may_lose_a_piece, Stage.INJURIES)
    context.send(unharmed, Stage.CLOCK)


def lead_in(event: Mapping[str, Any]) -> int:
    """Return by how much the side whose turn it was led in a round of a duel, given that round's event."""
    own, other = (die + skill for die, skill in zip(event["dice"], event["ratings"], strict=True))
    return int(own - other)


def book(context: Context, rows: Ints, sides: Ints, slots: Ints) -> None:
    """Show a yellow card to the piece at `sides` and `slots` [K] in each match. A second one sends it off."""
    second = context.state.yellow[rows, sides, slots]
    context.tell("card", rows, sides, slot=slots, red=second, yellow=np.ones(len(rows), bool))
    context.state.yellow[rows, sides, slots] = True
    if second.any():
        take_off(context.pitch, context.state, rows[second], sides[second], slots[second])


def send_off(context: Context, rows: Ints, sides: Ints | int, slots: Ints) -> None:
    """Show a straight red card to the piece at `sides` and `slots` [K]. It is not replaced, even if injured (F17)."""
    context.tell("card", rows, sides, slot=slots, red=np.ones(len(rows), bool), yellow=np.zeros(len(rows), bool))
    take_off(context.pitch, context.state, rows, sides, slots)


def roll_round(context: Context, rows: Ints, strength: Ints) -> Ints:
    """Roll one round of the duel, and return the own piece's lead [K]. `strength` [K, 2] is each side's skill.

    F20: the own side rolls first, then the other, and then each side that rolled a 1 rolls for an injury.
    """
    state = context.state
    dice = peek(state, rows, 2)
    state.rolls[rows] += 2
    lead: Ints = dice[OWN] - dice[OTHER] + strength[:, OWN] - strength[:, OTHER]
    if context.rules.advanced:
        for side in OWN, OTHER:
            if len(hurt := rows[dice[side] == 1]):
                state.injured[hurt[roll(state, hurt) == 1], side] = True
    if context.events is not None:
        for kind, which in ("tie", lead == 0), ("duel", lead != 0):
            told = rows[which]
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


def _foul(context: Context, rows: Ints, winners: Ints, margin: Ints) -> None:
    """Award the free kick or penalty, and any card, for duels that the sides `winners` [K] won by a wide `margin` [K].

    The winner has fouled, unless the margin is so wide that the loser has dived.
    """
    state, pitch = context.state, context.pitch
    dive = margin >= DIVE_MARGIN
    offenders = winners ^ dive  # a dive makes it the other side
    slots, points = state.on_ball[rows, offenders], state.ball[rows]
    if context.events is not None:
        foul, never = ~dive, np.zeros_like(dive)
        context.tell("foul", rows[foul], offenders[foul], slot=slots[foul], point=points[foul], off_ball=never[foul])
        context.tell("dive", rows[dive], offenders[dive], slot=slots[dive], point=points[dive])

    # F15: it is a penalty only in the offender's own box.
    in_box = np.where(offenders == OWN, pitch.in_own_box.take(points), pitch.in_box.take(points))
    state.restart[rows] = np.where(in_box, Restart.PENALTY.value, Restart.FREE_KICK.value)
    state.restarter[rows] = state.to_move[rows] ^ offenders ^ 1  # the offender's opponent
    yellow, red = dive | (margin == YELLOW_MARGIN), margin == RED_MARGIN
    for card, which in (book, yellow), (send_off, red):
        if which.any():
            card(context, rows[which], offenders[which], slots[which])
