"""Injuries and substitutions. An injury forces a substitution, and a tactical one may be made at any dead ball."""

import numpy as np

from ..core.arrays import Bools, Ints
from .actions import BENCH_PLACE, KEEPER, SLOT, SLOTS
from .clock import count_pieces
from .context import Context, Stage
from .pitch import Pitch
from .placing import nearest_empty
from .state import OTHER, OWN, FootballState, Phase, Reserve, forget_turn, holders, take_off, turn_round

_SLOTS = np.arange(SLOTS, dtype=np.int8)
_ROLES = np.where(_SLOTS == KEEPER, Reserve.KEEPER, Reserve.OUTFIELD).astype(np.int8)  # who may fill each slot (F19)


def legal_substitutions(pitch: Pitch, state: FootballState, rows: Ints) -> Bools:
    """Return which own slot may be replaced from which bench place [K, 11, 5], at a dead ball.

    F18: the piece that takes the restart stays on.
    """
    may_leave = state.pieces.take(rows, axis=0)[:, OWN] != pitch.off
    no_keeper = ~may_leave[:, KEEPER]
    restarting = state.restarter[rows] == state.to_move[rows]
    may_leave &= (holders(state, rows)[:, None] != _SLOTS) | ~restarting[:, None]
    reserves = _reserves(state, rows)
    new_keepers = (reserves == Reserve.KEEPER.value) & no_keeper[:, None]  # F19: he may replace any outfield piece
    fits_slot = reserves[:, None] == _ROLES[:, None]  # [K, 11, 5]
    legal: Bools = may_leave[:, :, None] & (fits_slot | new_keepers[:, None])
    return legal


def legal_replacements(pitch: Pitch, state: FootballState, rows: Ints) -> Bools:
    """Return the substitutions [K, 11, 5], by slot and bench place, that replace the injured own piece.

    The injured piece is always the one on the ball.
    """
    injured = holders(state, rows)[:, None] == _SLOTS
    legal: Bools = injured[:, :, None] & (_reserves(state, rows)[:, None] == _ROLES[:, None])
    return legal


def injuries(context: Context, rows: Ints) -> None:
    """Deal with one injured piece in each match, first on the side whose turn it was (F17).

    Its side is asked for a substitute, or it leaves if there is none. A match comes back to this stage until nobody is
    injured, and then its pieces are counted.
    """
    state, pitch = context.state, context.pitch
    injured = state.injured.take(rows, axis=0)
    if np.count_nonzero(injured):
        own, other = injured[:, OWN], injured[:, OTHER]
        turn_round(pitch, state, rows[other & ~own])
        rows, hurt = rows[~(own | other)], rows[own | other]
        forget_turn(pitch, state, hurt)
        replaced = np.asarray(legal_replacements(pitch, state, hurt).any(axis=(1, 2)))
        context.tell("injury", hurt, slot=holders(state, hurt), replaced=replaced)
        state.phase[hurt[replaced]] = Phase.INJURY.value
        if len(leaving := hurt[~replaced]):
            take_off(pitch, state, leaving, OWN, holders(state, leaving))
            context.send(leaving, Stage.INJURIES)
    context.send(count_pieces(context, rows), Stage.CLOCK)


def replace_injured(context: Context, rows: Ints, actions: Ints) -> None:
    """Bring on the chosen substitute for the injured piece, and go back to see whether another is injured."""
    _substitute(context, rows, actions)
    context.state.injured[rows, OWN] = False
    context.send(rows, Stage.INJURIES)


def ask_side_to_move(context: Context, rows: Ints) -> None:
    """Ask the side to move whether it will substitute, unless it has no legal substitution (F18)."""
    context.state.phase[rows] = Phase.SUBSTITUTION.value
    context.send(rows[~_can_substitute(context.state, rows, OWN)], Stage.NEXT_SIDE)


def ask_next_side(context: Context, rows: Ints) -> None:
    """Ask the other side once the restarting side is done, and go on to the restart once both are (F18)."""
    state = context.state
    first = state.restarter[rows] == state.to_move[rows]  # the side that has just finished was the first
    asked = first & _can_substitute(state, rows, OTHER)
    turn_round(context.pitch, state, rows[asked | ~first])
    context.send(rows[~asked], Stage.RESTART)


def substitute(context: Context, rows: Ints, actions: Ints) -> None:
    """Make a tactical substitution. The same side is then asked again."""
    _substitute(context, rows, actions)
    context.send(rows, Stage.SUBSTITUTIONS)


def no_more_substitutions(context: Context, rows: Ints, actions: Ints) -> None:
    """Play the action with which a side declines to substitute any further."""
    context.send(rows, Stage.NEXT_SIDE)


def _can_substitute(state: FootballState, rows: Ints, side: int) -> Bools:
    """Return whether `side` has any legal substitution [K], more cheaply than `legal_substitutions`.

    An outfield reserve can always come on. A reserve keeper can too, unless the keeper takes the restart.
    """
    able: Bools = state.substitutions[:, side][rows] > 0
    if np.count_nonzero(able):
        bench = state.bench.take(rows, axis=0)[:, side]
        restarting = state.restarter[rows] == (state.to_move[rows] ^ side)
        keeper_stays = restarting & (state.on_ball[:, side][rows] == KEEPER)
        able &= (bench == Reserve.OUTFIELD.value).any(axis=1) | (bench.any(axis=1) & ~keeper_stays)
    return able


def _reserves(state: FootballState, rows: Ints) -> Ints:
    """Return the `Reserve` in each own bench place [K, 5]. The bench counts as empty if no substitution is left."""
    return state.bench.take(rows, axis=0)[:, OWN] * (state.substitutions.take(rows, axis=0)[:, OWN, None] > 0)


def _substitute(context: Context, rows: Ints, actions: Ints) -> None:
    """Bring on a substitute, who takes over the slot and the point of the piece that leaves, but no card (F18)."""
    state, pitch = context.state, context.pitch
    slots, places, players = SLOT[actions], BENCH_PLACE[actions], state.to_move[rows]
    members = state.members[rows, players, SLOTS + places]
    context.tell("substitution", rows, slot=slots, substitute=members)

    # F19: a keeper who comes on for an outfield piece enters slot 0, on the keeper point or the nearest empty one.
    new_keeper = state.bench[rows, OWN, places] != _ROLES.take(slots)
    if len(keeperless := rows[new_keeper]):
        take_off(pitch, state, keeperless, OWN, slots[new_keeper])
        goals = np.full(len(keeperless), pitch.own_goal)
        state.pieces[keeperless, OWN, KEEPER] = nearest_empty(pitch, state, keeperless, OWN, goals)
        slots = np.where(new_keeper, KEEPER, slots)

    state.members[rows, players, slots] = members
    state.ratings[rows, OWN, slots] = state.ratings[rows, OWN, SLOTS + places]
    state.ratings[rows, OWN, SLOTS + places] = 0
    state.bench[rows, OWN, places] = Reserve.NONE.value
    state.yellow[rows, OWN, slots] = False
    state.substitutions[rows, OWN] -= 1
