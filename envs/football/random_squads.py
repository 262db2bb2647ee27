"""How a seed draws two squads that are plausible and about evenly matched.

A draw keeps a squad's names and roles, and moves each skill of each member by at most two. It treats a squad as eight
*columns*, one for each skill, with a number for each member. For each skill there is a fixed table of changes to the
column, sorted by how much they strengthen the team. The seed picks a row of it for player 0, and player 1 gets the
neighbouring row. So the two sides are about equally good at each skill, but differ in who is good at it.

Drawing from a table is also what makes a draw cheap, and the same on both back ends. Shapes: N matches, 8 skills,
`ROWS` rows, and 16 for a squad's members.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..core.arrays import Ints, Keys
from ..core.chance import Stream, below, random_bits, stream
from .actions import BENCH, SLOTS
from .squad import MAX_RATING, RATINGS, Skill, Squad

# The values of the option `squads` that ask for a draw in each match. The second gives each player the other's squad.
RANDOM, RANDOM_SWAPPED = "random", "random-swapped"
ROWS = 1024  # an even number, so that `row ^ 1` is the neighbour of every row

_SKILLS = np.arange(len(RATINGS))


def _importance() -> Ints:
    """Return roughly how much each skill of each member [8, 16] of the default lineup matters to the result."""
    weights = np.zeros((len(RATINGS), SLOTS + BENCH), int)
    weights[: Skill.SAVE, 1:SLOTS] = 1
    weights[Skill.SHOT, [7, 8, 9, 10, 15]] = 2, 2, 5, 9, 3  # the strikers take most shots, and 15 is their reserve
    weights[Skill.TACKLE, [6, 7, 9, 10]] = 2, 2, 3, 3  # most duels are fought in the centre
    weights[Skill.SAVE :, 0] = 1
    return weights


@cache
def _changes() -> Ints:
    """Return the changes [8, ROWS, 16] that a draw can make to each column, from the weakest row to the strongest.

    A change is the sum of one for the whole squad and one for the member, each of which is -1, 0 or 1.
    """
    shape = len(RATINGS), ROWS, SLOTS + BENCH + 1
    bits = random_bits(np.zeros(1, np.uint64), 1 + np.arange(np.prod(shape))).reshape(shape)
    for_squad, for_member = np.array([-1, 0, 0, 1])[below(bits[..., :1], 4)], below(bits[..., 1:], 3) - 1
    changes = for_squad + for_member
    strengths = (changes * _importance()[:, None]).sum(axis=2)
    return np.take_along_axis(changes, strengths.argsort(axis=1, kind="stable")[..., None], axis=1).astype(np.int8)


def column_tables(listed: Sequence[Squad], lined_up: Sequence[Squad], swapped: bool = False) -> Ints:
    """Return the columns [2, 8, ROWS, 16] that a draw can give each player. The same row is for both.

    `listed` are the two squads to vary, and `lined_up` the same with their members in the order that the columns are to
    have. A member's changes go by his place in `listed`, so a lineup does not alter what a seed draws for him. If
    `swapped`, each player gets the changes that the other would have had.
    """
    tables = np.zeros((2, len(RATINGS), ROWS, SLOTS + BENCH), np.int8)
    for player, (squad, team) in enumerate(zip(listed, lined_up, strict=True)):
        changes = _changes()[:, np.arange(ROWS) ^ player ^ swapped]
        for place, member in enumerate(team.members):
            skills = slice(None if member.is_keeper else Skill.SAVE)
            changed = np.array(member.ratings)[:, None] + changes[:, :, squad.members.index(member)]
            tables[player, skills, :, place] = changed[skills].clip(0, MAX_RATING)
    return tables


def draw_skills(tables: Ints, seeds: Keys) -> Ints:
    """Return the skills [N, 2, 16, 8], by player and member, that `seeds` [N] draw from these `column_tables`."""
    rows = below(random_bits(stream(seeds, Stream.SQUADS)[:, None], _SKILLS), ROWS)
    return tables[:, _SKILLS, rows].transpose(1, 0, 3, 2)
