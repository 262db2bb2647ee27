"""The start of a match: the pieces as they are set out, and the roll for the kick-off.

F9 and F20 are the manual's rulings.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Ints, Keys
from ..core.checks import items, whole_number
from .actions import BENCH, SLOTS
from .context import Context, Rules
from .dice import Dice, peek
from .pitch import Pitch
from .restarts import restart
from .squad import MAX_RATING, RATINGS, Squad
from .state import NOBODY, SUBSTITUTIONS, FootballState, Reserve, Restart, turn_round


def set_out(rules: Rules, pitch: Pitch, squads: Sequence[Squad]) -> FootballState:
    """Return a batch of one match before the opening roll, in player 0's view. `squads` are by player."""

    def one(value: int, *shape: int, dtype: type = np.int8) -> Ints:
        return np.full((1, *shape), value, dtype)

    state = FootballState(
        seed=one(0, dtype=np.uint64),
        **vars(Dice.unrolled(one(0, dtype=np.uint64))),
        to_move=one(0),
        score=one(0, 2, dtype=np.int16),
        done=one(False, dtype=bool),
        result=one(0),
        minute=one(0, dtype=np.int16),
        second_kick_off=one(1),
        phase=one(0),
        restart=one(Restart.KICK_OFF),
        restarter=one(0),
        ball=one(pitch.centre, dtype=np.uint8),
        pieces=pitch.start[None].copy(),
        on_ball=one(NOBODY, 2),
        points=one(0),
        passed=one(0, dtype=np.int16),
        locked=one(False, dtype=bool),
        offside_line=one(pitch.ranks - 1),
        runner=one(NOBODY),
        in_air=one(False, dtype=bool),
        may_head=one(False, dtype=bool),
        ratings=one(0, 2, SLOTS + BENCH, len(RATINGS)),
        yellow=one(False, 2, SLOTS, dtype=bool),
        injured=one(False, 2, dtype=bool),
        bench=one(Reserve.NONE, 2, BENCH),
        substitutions=one(SUBSTITUTIONS * rules.advanced, 2),
        members=np.tile(np.arange(SLOTS + BENCH, dtype=np.int8), (1, 2, 1)),
    )
    for player, squad in enumerate(squads):
        fill_team(state, player, squad, range(len(squad.members)))
    return state


def fill_team(state: FootballState, player: int, squad: Squad, members: Sequence[int | None]) -> None:
    """Fill a player's slots and then bench from `squad`, in a state that is in player 0's view.

    `members` has an index into the squad for each place in turn, or None where the place is empty.
    """
    state.ratings[:, player] = state.bench[:, player] = 0
    for place, index in enumerate(members):
        if index is not None:
            member = squad.members[index]
            state.members[:, player, place] = index
            state.ratings[:, player, place] = member.ratings
            if place >= SLOTS:
                state.bench[:, player, place - SLOTS] = Reserve.KEEPER if member.is_keeper else Reserve.OUTFIELD


def read_skills(given: Any) -> Ints:
    """Return a user's `ratings` as skills [2, 16, 8], by player and place. Any other form is an InputError."""
    sides = items("ratings, which is by player,", given, 2)
    skills = np.zeros((2, SLOTS + BENCH, len(RATINGS)), np.int8)
    for player, side in enumerate(sides):
        cards = items(f"player_{player}'s ratings, by slot and bench place,", side, SLOTS + BENCH)
        for place, card in enumerate(cards):
            where = f"player_{player}'s ratings, row {place}"
            pairs = zip(RATINGS, items(where, card, len(RATINGS)), strict=True)
            skills[player, place] = [whole_number(f"{where}: {name}", skill, 0, MAX_RATING) for name, skill in pairs]
    return skills


def set_skills(pitch: Pitch, state: FootballState, skills: Ints) -> None:
    """Give the matches these `skills` [N or 1, 2, 16, 8], by player and place. An empty place keeps its zeros."""
    by_side = np.where(state.to_move[:, None, None, None], skills[:, ::-1], skills)
    present = np.concatenate([state.pieces != pitch.off, state.bench != Reserve.NONE], axis=2)
    state.ratings[...] = by_side * present[..., None]


def kick_offs(rules: Rules, pitch: Pitch, squads: Sequence[Squad]) -> FootballState:
    """Return two matches at their first decision, without dice: player 0 kicks off in row 0, and player 1 in row 1.

    The other side kicks off the second half (F9). Every new match begins as a copy of one of these.
    """
    state = set_out(rules, pitch, squads).take(np.zeros(2, np.intp))
    state.restarter[:], state.second_kick_off[:] = (0, 1), (1, 0)
    turn_round(pitch, state, np.array([1]))
    restart(Context(rules, pitch, state), np.arange(2))
    return state


def begin(kick_offs: FootballState, seeds: Keys, script: Ints | None) -> FootballState:
    """Start a match for each of `seeds` [N] from the two `kick_offs`.

    `script` holds any rolls that are given in advance.

    The higher opening roll kicks off, and the next roll gives its points. Player 0 rolls first, and on a tie both roll
    again (F20).
    """
    dice = Dice.unrolled(seeds, script)
    winners, points = np.empty(len(seeds), np.intp), np.empty(len(seeds), np.int8)
    rows = np.arange(len(seeds))
    while len(rows):
        first, second, points[rows] = peek(dice, rows, 3)
        winners[rows] = second > first
        dice.rolls[rows] += 2
        rows = rows[first == second]
    dice.rolls += 1
    state = _copies(kick_offs, winners, seeds, dice)
    state.points = points
    return state


def with_new_dice(match: FootballState, seeds: Keys, script: Ints | None) -> FootballState:
    """Return a copy of a single match for each of `seeds` [N].

    It rolls `script`, if given, and then its own seed's dice.
    """
    return _copies(match, np.zeros(len(seeds), np.intp), seeds, Dice.unrolled(seeds, script))


def _copies(matches: FootballState, rows: Ints, seeds: Keys, dice: Dice) -> FootballState:
    """Return copies of the matches in `rows` [N], with these `seeds` and `dice` in place of their own."""
    state = matches.take(rows)
    vars(state).update(vars(dice), seed=seeds.copy())
    return state
