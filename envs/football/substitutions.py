"""Injuries, and substitutions both forced and tactical."""

import numpy as np

from ..core.arrays import Bools, Ints
from .actions import BENCH_PLACE, KEEPER, SLOT, SLOTS
from .clock import count_pieces
from .context import Context, Stage
from .pitch import Pitch
from .placing import nearest_empty
from .state import OTHER, OWN, FootballState, Phase, Reserve, forget_turn, holders, take_off, turn_round

_SLOTS = np.arange(SLOTS, dtype=np.int8)
_ROLES = np.where(_SLOTS == KEEPER, Reserve.KEEPER, Reserve.OUTFIELD).astype(np.int8)  # F19, by slot


def legal_substitutions(pitch: Pitch, state: FootballState, games: Ints) -> Bools:
    """[K, 11, 5] at a dead ball. F18: the piece that takes the restart stays on."""
    may_leave = state.pieces.take(games, axis=0)[:, OWN] != pitch.off
    no_keeper = ~may_leave[:, KEEPER]
    restarting = state.restarter[games] == state.to_move[games]
    may_leave &= (holders(state, games)[:, None] != _SLOTS) | ~restarting[:, None]
    reserves = _reserves(state, games)
    new_keepers = (reserves == Reserve.KEEPER.value) & no_keeper[:, None]  # F19: for any outfield piece
    legal: Bools = may_leave[:, :, None] & ((reserves[:, None] == _ROLES[:, None]) | new_keepers[:, None])
    return legal


def legal_replacements(pitch: Pitch, state: FootballState, games: Ints) -> Bools:
    """[K, 11, 5] for the injured own piece, which is the one on the ball."""
    injured = holders(state, games)[:, None] == _SLOTS
    legal: Bools = injured[:, :, None] & (_reserves(state, games)[:, None] == _ROLES[:, None])
    return legal


def injuries(context: Context, games: Ints) -> None:
    """F17: first the side whose turn it was. A piece that cannot be replaced leaves. Then the pieces are counted."""
    state, pitch = context.state, context.pitch
    injured = state.injured.take(games, axis=0)
    if np.count_nonzero(injured):
        own, other = injured[:, OWN], injured[:, OTHER]
        turn_round(pitch, state, games[other & ~own])
        games, hurt = games[~(own | other)], games[own | other]
        forget_turn(pitch, state, hurt)
        replaced = np.asarray(legal_replacements(pitch, state, hurt).any(axis=(1, 2)))
        context.tell("injury", hurt, slot=holders(state, hurt), replaced=replaced)
        state.phase[hurt[replaced]] = Phase.INJURY.value
        if len(leaving := hurt[~replaced]):
            take_off(pitch, state, leaving, OWN, holders(state, leaving))
            context.send(leaving, Stage.INJURIES)
    context.send(count_pieces(context, games), Stage.CLOCK)


def replace_injured(context: Context, games: Ints, actions: Ints) -> None:
    _substitute(context, games, actions)
    context.state.injured[games, OWN] = False
    context.send(games, Stage.INJURIES)


def ask_side_to_move(context: Context, games: Ints) -> None:
    """F18: the side may substitute until it chooses not to. One with no legal substitution is not asked."""
    context.state.phase[games] = Phase.SUBSTITUTION.value
    context.send(games[~_can_substitute(context.state, games, OWN)], Stage.NEXT_SIDE)


def ask_next_side(context: Context, games: Ints) -> None:
    """F18: after the restarting side comes the other, and after that the restart."""
    state = context.state
    first = state.restarter[games] == state.to_move[games]
    asked = first & _can_substitute(state, games, OTHER)
    turn_round(context.pitch, state, games[asked | ~first])
    context.send(games[~asked], Stage.RESTART)


def substitute(context: Context, games: Ints, actions: Ints) -> None:
    _substitute(context, games, actions)
    context.send(games, Stage.SUBSTITUTIONS)


def no_more_substitutions(context: Context, games: Ints, actions: Ints) -> None:
    context.send(games, Stage.NEXT_SIDE)


def _can_substitute(state: FootballState, games: Ints, side: int) -> Bools:
    """[K] whether `legal_substitutions` would find any. A reserve keeper is idle only if the keeper must stay."""
    able: Bools = state.substitutions[:, side][games] > 0
    if np.count_nonzero(able):
        bench = state.bench.take(games, axis=0)[:, side]
        keeper_stays = (state.on_ball[:, side][games] == KEEPER) & (
            state.restarter[games] == state.to_move[games] ^ side
        )
        able &= (bench == Reserve.OUTFIELD.value).any(axis=1) | (bench.any(axis=1) & ~keeper_stays)
    return able


def _reserves(state: FootballState, games: Ints) -> Ints:
    """[K, 5] the own bench, which counts as empty when no substitution is left."""
    return state.bench.take(games, axis=0)[:, OWN] * (state.substitutions.take(games, axis=0)[:, OWN, None] > 0)


def _substitute(context: Context, games: Ints, actions: Ints) -> None:
    """F18: the substitute takes over the slot and the point, with no card."""
    state, pitch = context.state, context.pitch
    slots, places, players = SLOT[actions], BENCH_PLACE[actions], state.to_move[games]
    members = state.members[games, players, SLOTS + places]
    context.tell("substitution", games, slot=slots, substitute=members)

    # F19: a keeper who comes on for an outfield piece enters slot 0, on the keeper point or the nearest empty one.
    new_keeper = state.bench[games, OWN, places] != _ROLES.take(slots)
    if len(keeperless := games[new_keeper]):
        take_off(pitch, state, keeperless, OWN, slots[new_keeper])
        goals = np.full(len(keeperless), pitch.own_goal)
        state.pieces[keeperless, OWN, KEEPER] = nearest_empty(pitch, state, keeperless, OWN, goals)
        slots = np.where(new_keeper, KEEPER, slots)

    state.members[games, players, slots] = members
    state.ratings[games, OWN, slots] = state.ratings[games, OWN, SLOTS + places]
    state.ratings[games, OWN, SLOTS + places] = 0
    state.bench[games, OWN, places] = Reserve.NONE.value
    state.yellow[games, OWN, slots] = False
    state.substitutions[games, OWN] -= 1
