"""The compiled rules, looped over a batch.

`matches` [N] are records, and `scripts` [N, K, 52] any decks given in advance.
"""

from ...core.arrays import Array, Bools, Floats, Ints, Keys
from ...core.chance import Stream
from ...core.compiled.chance import random_bits
from ...core.compiled.log import assign_to_match, event_count
from ...core.compiler import kernel
from . import rules
from .dealing import hide_unseen
from .observation import observe


@kernel
def begin(matches: Array, scripts: Ints) -> None:
    """Start each match, which is blank but for its seed."""
    for row in range(len(matches)):
        rules.begin(matches[row], scripts[row])


@kernel
def step(periods: int, matches: Array, scripts: Ints, actions: Ints, log: Array, masks: Bools, seen: Floats) -> None:
    """Play `actions` [N] in the live matches, and add their events to `log`.

    Then fill the next movers' `masks` [N, A] and observations `seen` [N, F]. An empty array means that it is not
    wanted.
    """
    for row in range(len(matches)):
        match, told = matches[row], event_count(log)
        if not match.done:
            rules.play(periods, match, scripts[row], actions[row], log)
            assign_to_match(log, told, row)
        if len(masks):
            rules.legal(match, masks[row])
        if len(seen):
            observe(periods, match, match.to_move, seen[row])


@kernel
def look(periods: int, matches: Array, players: Ints, masks: Bools, seen: Floats) -> None:
    """Fill the movers' `masks` [N, A], and the observations `seen` [N, F] of `players` [N].

    An empty `masks` or `seen` is not wanted, and an empty `players` means the movers.
    """
    for row in range(len(matches)):
        match = matches[row]
        if len(masks):
            rules.legal(match, masks[row])
        if len(seen):
            observe(periods, match, players[row] if len(players) else match.to_move, seen[row])


@kernel
def redraw(matches: Array, seeds: Keys) -> None:
    """Hide each match's unseen cards by a new seed, which is the stream RESAMPLE of its entry in `seeds` [N]."""
    for row in range(len(matches)):
        matches[row].seed = random_bits(seeds[row], Stream.RESAMPLE)
        hide_unseen(matches[row])
