"""Stored matches as arrays, for imitation and offline learning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints
from ...envs.core.checks import InputError, one_of
from ...envs.core.matches import REWARDS, Matches
from ...envs.core.playout import STOP
from .batch import StoredMatches

MAX_BYTES = 8 * 10**9


@dataclass(frozen=True)
class Transitions:
    """A row for each of T decisions, match by match, as `make_vec(opponent=None)` would have given them."""

    observations: Floats  # [T, F] flat, of the player to move
    masks: Bools  # [T, A]
    actions: Ints  # [T]
    rewards: Floats  # [T] for the player who acted
    ends: Bools  # [T] the last decision of its match
    truncations: Bools  # [T] an end that the rules did not bring: the match was left unfinished, or forfeited
    players: Ints  # [T] who acted
    matches: Ints  # [T] the match's number in the sample, from 1


def transitions(batches: Sequence[StoredMatches], reward: str) -> Transitions:
    one_of("reward", reward, REWARDS)
    game, lengths = batches[0].game, np.zeros(sum(len(batch.numbers) for batch in batches), np.intp)
    for batch in batches:
        lengths[batch.numbers - 1] = np.count_nonzero(batch.actions != STOP, axis=1)
    total, starts = int(lengths.sum()), lengths.cumsum() - lengths
    if (size := total * (4 * game.layout.size + game.action_count)) > MAX_BYTES:
        raise InputError(
            f"the arrays would take {size / 1e9:.0f} GB, and may take {MAX_BYTES / 1e9:.0f}: use fewer games"
        )
    found = Transitions(
        observations=np.empty((total, game.layout.size), np.float32),
        masks=np.empty((total, game.action_count), bool),
        actions=np.empty(total, np.int64),
        rewards=np.empty(total, np.float32),
        ends=np.zeros(total, bool),
        truncations=np.zeros(total, bool),
        players=np.empty(total, np.int64),
        matches=np.arange(1, len(lengths) + 1).repeat(lengths),
    )
    for batch in batches:
        _fill(found, batch, starts[batch.numbers - 1], lengths[batch.numbers - 1], reward)
    return found


def _fill(found: Transitions, batch: StoredMatches, starts: Ints, lengths: Ints, reward: str) -> None:
    def watch(matches: Matches, rows: Ints, move: int, actions: Ints) -> None:
        at, players = starts[rows] + move - 1, matches.state.to_move
        found.observations[at], found.masks[at] = matches.observe(), matches.mask
        found.actions[at], found.players[at] = actions, players
        after = matches.after(actions)
        # A forfeit is no action and has no row, so it is paid with the last decision before it.
        after.forfeit(np.flatnonzero(np.isin(rows, batch.forfeited) & (lengths[rows] == move) & ~after.state.done))
        earned = after.cumulative_reward(reward) - matches.cumulative_reward(reward)
        found.rewards[at] = earned * (1 - 2 * players)

    finished, begun = batch.replay(watch).finished, lengths > 0
    last = (starts + lengths - 1)[begun]
    found.ends[last], found.truncations[last] = True, ~finished[begun]
