"""What the end of a turn is worth: the dice that follow are tried in turn, and a network values what they lead to."""

import numpy as np
from scipy.special import expit

from ...envs.core.arrays import Array, Ints
from ...envs.football.game import Football
from ...envs.football.state import FootballState
from .chance_baseline import tried
from .network import FootballNetwork

GOALS_A_MINUTE = 0.08  # between good players; it sets how safe a lead is
REPLY = 6  # how many actions of the next turn a second look plays

# Rolls to come, a row for each trial. A turn's points or a keeper's die is the first, so six trials are exact for
# those. A duel takes two: the rough trials have margins that are even about zero, and the fine ones have all pairs.
_FACES = np.arange(6)
ROUGH = np.array([_FACES + 1, [3, 6, 2, 5, 1, 4], *[[3, 4, 3, 4, 3, 4], [4, 3, 4, 3, 4, 3]] * 2], np.uint8).T
_FIRST, _SECOND = np.divmod(np.arange(36), 6)
FINE = 1 + np.array([_FIRST, _SECOND, _FIRST + _SECOND, 5 - 2 * _FIRST - _SECOND, _SECOND + 2, _FIRST + 3]).T % 6
FINE = FINE.astype(np.uint8)


def expected_scores(game: Football, state: FootballState, goals_to_come: Array) -> Array:
    """[N] player 0's expected score, if it expects to gain `goals_to_come` [N] on the other side from here."""
    lead = state.score[:, 0].astype(float) - state.score[:, 1]
    minutes = np.maximum(2 * game.rules.half_length - state.minute, 0)
    spread = np.sqrt(0.3 + GOALS_A_MINUTE * minutes)
    scores: Array = np.where(state.done, (state.result + 1) / 2, expit(1.7 * (lead + goals_to_come) / spread))
    return scores


def appraise(game: Football, network: FootballNetwork, state: FootballState, actions: Ints, trials: Ints) -> Array:
    """[2, N] for player 0 after `actions`: its lead with the goals it expects to gain, and its expected score."""
    after, outcomes = _outcomes(network, state, actions, trials)
    means: Array = _estimates(game, network, after)[:, outcomes].mean(axis=2)
    return means


def second_look(game: Football, network: FootballNetwork, state: FootballState, actions: Ints) -> Array:
    """[2, N]: how `appraise` changes when the policy plays the next turn too, whoever's it is.

    The search favours the positions that the network overrates. Playing on from them shows up much of that.
    """
    playing, outcomes = _outcomes(network, state, actions, ROUGH)
    change = -_estimates(game, network, playing)
    playing.rolls[:], playing.dice = 0, playing.dice[:, :0]
    latest, last = playing.copy(), np.zeros(len(playing), np.intp)  # each reply before its last action, and that action
    rows = replying = np.flatnonzero(~playing.done)
    change[:, playing.done] = 0
    playing = playing.take(rows)
    for _ in range(REPLY):
        if not len(rows):
            break
        masks = game.legal(playing)
        last[rows] = masks.argmax(axis=1)
        if len(choosing := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            inputs = network.encode(game.observe(playing)[choosing], masks[choosing])
            last[rows[choosing]] = inputs.legal.actions[inputs.legal.best(network.policy_and_value(inputs)[0])]
        latest.put(rows, playing)
        game.step(playing, last[rows])
        going = np.flatnonzero((playing.rolls == 0) & ~playing.done)
        rows, playing = rows[going], playing.take(going)
    if len(replying):
        change[:, replying] += appraise(game, network, latest.take(replying), last[replying], ROUGH)
    means: Array = change[:, outcomes].mean(axis=2)
    return means


def _outcomes(
    network: FootballNetwork, state: FootballState, actions: Ints, trials: Ints
) -> tuple[FootballState, Ints]:
    """The matches that `actions` [N] lead to, and which of them each of the T trials gives [N, T].

    Trials that differ only in dice that were not rolled share a match.
    """
    assert isinstance(network.game, Football)
    after = tried(network.game, state, actions, np.tile(trials, (len(state), 1, 1)))
    length = trials.shape[1]
    rolled = (after.dice * (np.arange(length) < after.rolls[:, None])) @ 7 ** np.arange(length)
    rows = np.arange(len(state)).repeat(len(trials))
    _, first, outcomes = np.unique(rows * 7**length + rolled, return_index=True, return_inverse=True)
    return after.take(first), outcomes.reshape(len(state), -1)


def _estimates(game: Football, network: FootballNetwork, state: FootballState) -> Array:
    to_come = network.state_values(state)
    return np.stack([state.score[:, 0] + to_come - state.score[:, 1], expected_scores(game, state, to_come)])
