"""The rules over a batch. `CompiledGame` says what each kernel does. The opening roll is here too."""

from ...core.arrays import Array, Bools, Floats, Ints
from ...core.chance import Stream
from ...core.compiled.chance import random_bits
from ...core.compiled.log import assign_to_match
from ...core.compiler import kernel
from .dice import roll
from .flow import play
from .mask import legal
from .observation import observe


@kernel
def begin(kick_offs: Array, matches: Array, dice: Ints) -> None:
    """The higher opening roll kicks off. F20: player 0 rolls first, and both roll again on a tie."""
    for row in range(len(matches)):
        match, seed = matches[row], matches[row].seed
        match.dice_key = key = random_bits(seed, Stream.DICE)
        first = second = 0
        while first == second:
            first, second = roll(match, dice[row]), roll(match, dice[row])
        points = roll(match, dice[row])
        rolls = match.rolls
        matches[row] = kick_offs[int(second > first)]
        match.seed, match.dice_key, match.rolls, match.points = seed, key, rolls, points


@kernel
def step(setting: Array, matches: Array, dice: Ints, actions: Ints, log: Array, masks: Bools, seen: Floats) -> None:
    pitch = setting[0]
    for row in range(len(matches)):
        match, told = matches[row], log[0].game
        if not match.done:
            play(pitch, match, dice[row], log, actions[row])
            assign_to_match(log, told, row)
        if len(masks):
            legal(pitch, match, masks[row])
        if len(seen):
            observe(pitch, match, match.to_move, seen[row])


@kernel
def look(setting: Array, matches: Array, players: Ints, masks: Bools, seen: Floats) -> None:
    pitch = setting[0]
    for row in range(len(matches)):
        match = matches[row]
        if len(masks):
            legal(pitch, match, masks[row])
        if len(seen):
            observe(pitch, match, players[row] if len(players) else match.to_move, seen[row])
