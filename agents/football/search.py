"""A beam search over the rest of a turn. No dice are rolled inside a turn, so each line is played out exactly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...envs.core.arrays import Array, Floats, Ints
from ...envs.football.actions import Action
from ...envs.football.features.layouts import ACTION
from ...envs.football.game import Football
from ...envs.football.state import FootballState, Phase
from .appraisal import FINE, ROUGH, appraise, second_look
from .network import FootballNetwork

BEAM = 16  # lines kept at each depth, for each match
DEPTH = 6  # the most actions in a line, which may so stop short of the turn's end
FINALISTS = 10  # lines that get the fine appraisal and a second look
EXPLORING = 0.015  # goals that a unit of the policy's log-probability counts for in choosing what to look at
TRUST = 0.001  # and in choosing what to play


@dataclass(frozen=True)
class Lines:
    """L ways to finish the turns of some matches, in order of match, and each match's best first."""

    matches: Ints  # [L]
    actions: Ints  # [L, DEPTH], padded with -1
    scores: Array  # [L] the expected score afterwards


@dataclass(frozen=True)
class _Paths:
    """Lines as far as they have come."""

    matches: Ints  # [L]
    actions: Ints  # [L, depth]
    priors: Array  # [L] the policy's log-probability of the line, less that of its favourite at each step

    def __getitem__(self, rows: Ints) -> "_Paths":
        return _Paths(self.matches[rows], self.actions[rows], self.priors[rows])

    def then(self, actions: Ints, odds: Array) -> "_Paths":
        return _Paths(self.matches, np.column_stack([self.actions, actions]), self.priors + odds)


def search(game: Football, network: FootballNetwork, observations: Floats) -> Lines:
    """For matches in which the observer is in the middle of a turn."""
    return _ranked(game, network, *_explore(game, network, observations))


def first_actions(game: Football, network: FootballNetwork, observations: Floats) -> Ints:
    """[N] how each match's best line in `search` begins, without the work that cannot change that."""
    found = _ranked(game, network, *_explore(game, network, observations), only_first=True)
    first: Ints = found.actions[found.matches.searchsorted(np.arange(len(observations))), 0]
    return first


def _explore(
    game: Football, network: FootballNetwork, observations: Floats
) -> tuple[list[FootballState], list[_Paths]]:
    count = len(observations)
    state = game.rebuild(observations, np.zeros(count, np.uint64))
    paths = _Paths(np.arange(count), np.empty((count, 0), np.intp), np.zeros(count))
    ends: list[tuple[FootballState, _Paths]] = []  # each with the state before its last action
    for depth in range(DEPTH):
        inputs = network.encode(game.observe(state), game.legal(state))
        probabilities, values = network.policy_and_value(inputs)
        rows, actions = inputs.legal.rows, inputs.legal.actions
        odds = np.log(probabilities)
        odds -= np.maximum.reduceat(odds, inputs.legal.bounds[:-1])[rows]
        matches, promise = paths.matches[rows], values[rows, 0] + EXPLORING * (odds + paths.priors[rows] / 2)

        may_score = ACTION.read(inputs.action_features, "may_score") > 0
        closes = may_score | (actions == Action.END) & ((odds > -3) | (depth == 0))
        tried = ((actions != Action.END) & ~closes).nonzero()[0]
        tried = tried[_best(matches[tried], promise[tried], BEAM * 3 // 2)]
        after = state.take(rows[tried])
        if len(tried):
            game.step(after, actions[tried])
        over = (after.rolls > 0) | (after.to_move != 0) | (after.phase > Phase.GOAL_KICK) | after.done
        closes[tried[over | (depth == DEPTH - 1)]] = True
        ends.append((state.take(rows[closes]), paths[rows[closes]].then(actions[closes], odds[closes])))

        kept = _distinct(after, matches[tried], (~over).nonzero()[0])
        kept = kept[_best(matches[tried[kept]], promise[tried[kept]], BEAM)]
        if not len(kept):
            break
        state, chosen = after.take(kept), tried[kept]
        paths = paths[rows[chosen]].then(actions[chosen], odds[chosen])
    return [state for state, _ in ends], [paths for _, paths in ends]


def _ranked(
    game: Football,
    network: FootballNetwork,
    states: Sequence[FootballState],
    ends: Sequence[_Paths],
    only_first: bool = False,
) -> Lines:
    state = FootballState.join(states)
    matches, priors = np.concatenate([end.matches for end in ends]), np.concatenate([end.priors for end in ends])
    last = np.concatenate([end.actions[:, -1] for end in ends])
    padding = [((0, 0), (0, DEPTH - end.actions.shape[1])) for end in ends]
    lines = np.concatenate(
        [np.pad(end.actions, pad, constant_values=-1) for end, pad in zip(ends, padding, strict=True)]
    )
    goals, scores = appraise(game, network, state, last, ROUGH)
    finalists = _best(matches, goals + TRUST * priors, FINALISTS)
    close = finalists
    if only_first:  # where a match's finalists all begin alike, their order does not matter
        theirs, first = matches[finalists], lines[finalists, 0]
        close = finalists[np.isin(theirs, theirs[first != first[theirs.searchsorted(theirs)]])]
    if len(close):
        state, last = state.take(close), last[close]
        goals[close], scores[close] = appraise(game, network, state, last, FINE) + second_look(
            game, network, state, last
        )
    # Goals count a little in themselves, so that play stays sound when the match is as good as won or lost.
    slope = 0.02 + scores[finalists] * (1 - scores[finalists])
    merit = scores.copy()
    merit[finalists] += 100 + 0.02 * goals[finalists] + TRUST * priors[finalists] * slope
    order = np.lexsort((-merit, matches))
    return Lines(matches[order], lines[order], scores[order].clip(0, 1))


def _best(matches: Ints, merits: Array, most: int) -> Ints:
    """The indices of each match's `most` highest merits, by match and then best first."""
    order = np.lexsort((-merits, matches))  # stable, so that the other matches do not decide a tie
    places = np.arange(len(order)) - matches[order].searchsorted(matches[order])
    return order[places < most]


def _distinct(state: FootballState, matches: Ints, among: Ints) -> Ints:
    """Those of `among` that are the first to reach their position: the same plays often come in several orders."""
    columns = matches, state.ball, state.points, state.runner, state.locked, state.may_head, state.pieces[:, 0]
    rows = np.ascontiguousarray(np.column_stack(columns)[among], np.int16)
    _, first = np.unique(rows.view(f"V{rows.itemsize * rows.shape[1]}"), return_index=True)
    return among[first]
