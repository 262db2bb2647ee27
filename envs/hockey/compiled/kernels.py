"""The rules over a batch. `CompiledGame` says what each kernel does."""

from ...core.arrays import Array, Bools, Floats, Ints
from ...core.compiled.log import assign_to_match
from ...core.compiler import kernel
from . import rules
from .observation import observe


@kernel
def begin(matches: Array, scripts: Ints) -> None:
    for row in range(len(matches)):
        rules.begin(matches[row], scripts[row])


@kernel
def step(periods: int, matches: Array, scripts: Ints, actions: Ints, log: Array, masks: Bools, seen: Floats) -> None:
    for row in range(len(matches)):
        match, told = matches[row], log[0].game
        if not match.done:
            rules.play(periods, match, scripts[row], actions[row], log)
            assign_to_match(log, told, row)
        if len(masks):
            rules.legal(match, masks[row])
        if len(seen):
            observe(periods, match, match.to_move, seen[row])


@kernel
def look(periods: int, matches: Array, players: Ints, masks: Bools, seen: Floats) -> None:
    for row in range(len(matches)):
        match = matches[row]
        if len(masks):
            rules.legal(match, masks[row])
        if len(seen):
            observe(periods, match, players[row] if len(players) else match.to_move, seen[row])
