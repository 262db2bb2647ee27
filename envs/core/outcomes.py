"""All that an action can lead to, for a batch: the distinct positions after its cards or dice, with probabilities.

A game's `ChanceNodes` lists the *branches*, which are the ways in which chance can fall. This module merges the
branches that end in the same position, and samples them where there are too many.
"""

from functools import cache, partial
from typing import Any

import numpy as np

from .arrays import Floats, Ints, Keys, blocks
from .chance import random_bits
from .chance_nodes import Branches, ChanceNodes, systematic_sample
from .game import Game
from .state import State
from .threads import run_tasks, share_rows

_HASHED_AT_ONCE = 512  # the observations of this many matches stay in the CPU's cache
_LEAST_SHARE = 512  # A thread is given at least so many matches to find the outcomes of.


def position_keys(game: Game[Any], state: State) -> Keys:
    """Return a hash [N] of each match's observation by player 0, which is all that is public."""
    keys = np.empty(len(state), np.uint64)

    def hash_block(rows: slice) -> None:
        with state.window(rows) as part:
            keys[rows] = observation_keys(game.observe(part, np.zeros(len(part), np.int8)))

    run_tasks(game.threads, [partial(hash_block, rows) for rows in blocks(len(state), _HASHED_AT_ONCE)])
    return keys


def observation_keys(observations: Floats) -> Keys:
    """Return a hash [N] of flat observations [N, F].

    An observation holds small whole numbers. The hash is their sum, each times 64 random bits, modulo 2⁶⁴.
    """
    sums = np.einsum("nf,f->n", observations.astype(np.int64), _multipliers(observations.shape[1]))
    return random_bits(sums.view(np.uint64), 0)  # mixed once more, so that any of the bits can index a table


@cache
def _multipliers(count: int) -> Ints:
    return random_bits(np.zeros(1, np.uint64), np.arange(1, count + 1)).view(np.int64)


def distinct_outcomes(chance: ChanceNodes[Any], state: State, actions: Ints, limit: int, seeds: Keys) -> Branches[Any]:
    """Return one branch for each position that legal `actions` [N] can lead to, and at most `limit` for a match.

    A finished match has itself as its only outcome. Samples, and all that the new states hide, are drawn from a match's
    entry in `seeds` [N] and its public position. So they depend neither on the batch nor on what `state` hides.
    """

    def outcomes_in(piece: range, own_actions: Ints, own_seeds: Keys) -> Branches[Any]:
        if len(piece) == len(state):
            return _distinct(chance, state, actions, limit, seeds)
        with state.window(slice(piece.start, piece.stop)) as part:
            found = _distinct(chance, part, own_actions, limit, own_seeds)
        return found._replace(rows=found.rows + piece.start)

    threads = chance.game.threads
    least = max(_LEAST_SHARE, len(state) // threads)  # One piece for each thread, since each costs many numpy calls.
    pieces = share_rows(threads, least, outcomes_in, range(len(state)), actions, np.broadcast_to(seeds, len(state)))
    if len(pieces) == 1:
        return pieces[0]
    rows, probabilities, states, exact = zip(*pieces, strict=True)
    return Branches(np.concatenate(rows), np.concatenate(probabilities), State.join(states), np.concatenate(exact))


def _distinct(chance: ChanceNodes[Any], state: State, actions: Ints, limit: int, seeds: Keys) -> Branches[Any]:
    """Do the work of `distinct_outcomes` for one piece of the batch."""
    game = chance.game
    keys = random_bits(seeds, position_keys(game, state))
    branches = _limited(_merged(game, _all_branches(chance, state, actions, limit, keys)), limit, keys)
    game.redraw(branches.state, random_bits(keys[branches.rows], -1 - _places(branches.rows)))
    return branches


def _all_branches(chance: ChanceNodes[Any], state: State, actions: Ints, limit: int, keys: Keys) -> Branches[Any]:
    """Return the game's branches for the live matches, and a single branch for each finished one."""
    live, over = np.flatnonzero(~state.done), np.flatnonzero(state.done)
    if not len(live):
        return Branches(over, np.ones(len(over)), state.copy(), np.ones(len(over), bool))
    if not len(over):
        return chance.branches(state, actions, limit, keys)
    played = chance.branches(state.take(live), actions[live], limit, keys[live])
    exact = np.ones(len(state), bool)
    exact[live] = played.exact
    rows = np.concatenate([live[played.rows], over])
    probabilities = np.concatenate([played.probabilities, np.ones(len(over))])
    joined = Branches(rows, probabilities, State.join([played.state, state.take(over)]), exact)
    return _some(joined, rows.argsort(kind="stable"), probabilities)


def _merged(game: Game[Any], branches: Branches[Any]) -> Branches[Any]:
    """Keep the first of a match's branches that end in the same position, and give it the probability of them all."""
    rows = branches.rows
    uncertain = np.flatnonzero(np.bincount(rows)[rows] > 1)
    row_and_position = random_bits(position_keys(game, branches.state.take(uncertain)), rows[uncertain])
    _, firsts, groups = np.unique(row_and_position, return_index=True, return_inverse=True)
    if len(firsts) == len(uncertain):
        return branches
    probabilities = branches.probabilities.copy()
    probabilities[uncertain] = 0
    probabilities[uncertain[firsts]] = np.bincount(groups, branches.probabilities[uncertain])
    return _some(branches, np.flatnonzero(probabilities), probabilities)


def _limited(branches: Branches[Any], limit: int, keys: Keys) -> Branches[Any]:
    """Replace the branches of each match that has more than `limit` by a sample of them, drawn from `keys` [N]."""
    counts = np.bincount(branches.rows)
    too_many = counts > limit
    if not too_many.any():
        return branches
    is_used = np.arange(counts.max()) < counts[too_many, None]  # a table with a line for each such match
    table, sampled = np.zeros(is_used.shape), too_many[branches.rows]
    table[is_used] = branches.probabilities[sampled]
    probabilities = branches.probabilities.copy()
    probabilities[sampled] = systematic_sample(table, np.full(len(table), limit), keys[too_many])[is_used]
    return _some(branches._replace(exact=branches.exact & ~too_many), np.flatnonzero(probabilities), probabilities)


def _some(branches: Branches[Any], kept: Ints, probabilities: Any) -> Branches[Any]:
    """Return the branches with the numbers `kept`, after giving all the branches new `probabilities` [K]."""
    return Branches(branches.rows[kept], probabilities[kept], branches.state.take(kept), branches.exact)


def _places(rows: Ints) -> Ints:
    """Number each match's branches from 0, given the sorted `rows` [K] that they belong to."""
    counts = np.bincount(rows)
    places: Ints = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
    return places
