"""The compiled functions that Python calls. Each loops over a batch, and applies the rules to one match at a time.

They share these arguments: `setting` holds one `PITCH` record, `matches` [N] are `MATCH` records, and `dice` [N, K] are
their scripted rolls. `masks` [N, A] and `observations` [N, F] are outputs, and are skipped if they are empty.
"""

from ...core.arrays import Array, Bools, Floats, Ints, Keys
from ...core.chance import Stream
from ...core.compiled.chance import below, random_bits
from ...core.compiled.log import assign_to_match, event_count
from ...core.compiler import kernel
from ..actions import BENCH, SLOTS
from .flow import play
from .mask import legal
from .observation import observe
from .state import SKILL_COUNT, roll


@kernel
def begin(kick_offs: Array, matches: Array, dice: Ints) -> None:
    """Start `matches` that are blank but for their seeds. The player with the higher opening roll kicks off.

    `kick_offs` [2] is the match at kick-off for each player that may have it. F20: player 0 rolls first, and both roll
    again on a tie.
    """
    for row in range(len(matches)):
        match, seed = matches[row], matches[row].seed
        match.dice_key = key = random_bits(seed, Stream.DICE)
        first = second = 0
        while first == second:
            first, second = roll(match, dice[row]), roll(match, dice[row])
        points = roll(match, dice[row])
        rolls = match.rolls
        matches[row] = kick_offs[int(second > first)]  # this overwrites every field of `match`
        match.seed, match.dice_key, match.rolls, match.points = seed, key, rolls, points


@kernel
def draw_skills(tables: Ints, matches: Array) -> None:
    """Give new `matches` the skills that their seeds draw from `tables`, as `random_squads.draw_skills` does."""
    for row in range(len(matches)):
        match = matches[row]
        key = random_bits(match.seed, Stream.SQUADS)
        for skill in range(SKILL_COUNT):
            drawn = below(random_bits(key, skill), tables.shape[2])
            for player in range(2):
                for place in range(SLOTS + BENCH):
                    match.ratings[player ^ match.to_move, place, skill] = tables[player, skill, drawn, place]


@kernel
def step(
    setting: Array, matches: Array, dice: Ints, actions: Ints, log: Array, masks: Bools, observations: Floats
) -> None:
    """Play `actions` [N] in the matches that have not ended, and then write every match's mask and observation."""
    pitch = setting[0]
    for row in range(len(matches)):
        match, earlier_events = matches[row], event_count(log)
        if not match.done:
            play(pitch, match, dice[row], log, actions[row])
            assign_to_match(log, earlier_events, row)
        if len(masks):
            legal(pitch, match, masks[row])
        if len(observations):
            observe(pitch, match, match.to_move, observations[row])


@kernel
def look(setting: Array, matches: Array, players: Ints, masks: Bools, observations: Floats) -> None:
    """Write each match's mask, and its observation for `players` [N]. If that is empty, the movers observe."""
    pitch = setting[0]
    for row in range(len(matches)):
        match = matches[row]
        if len(masks):
            legal(pitch, match, masks[row])
        if len(observations):
            observe(pitch, match, players[row] if len(players) else match.to_move, observations[row])


@kernel
def redraw(matches: Array, seeds: Keys) -> None:
    """Give each match the dice of a new seed, which is the stream RESAMPLE of its entry in `seeds` [N]."""
    for row in range(len(matches)):
        match = matches[row]
        match.seed = random_bits(seeds[row], Stream.RESAMPLE)
        match.dice_key, match.rolls = random_bits(match.seed, Stream.DICE), 0
