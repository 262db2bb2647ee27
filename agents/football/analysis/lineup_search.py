"""The search for player 0's best lineup, as a linear bandit.

There are billions of lineups, and a match says little about one, so none is judged by its own matches. Instead a
*surrogate* model takes a lineup's score to be a sum of *cell* values, where a cell is one member in one slot. Every
match then informs eleven cells, and the best lineup under any cell values is an assignment problem.

Each round draws cell values from the surrogate's posterior, once for each match, and tries the lineup that is best
under them. That is Thompson sampling: the trials begin all over the place, and gather round the best lineups.

A lineup is an array [11] with, for each slot, an index into the squad. Shapes: N trials, M members of the squad.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import linear_sum_assignment

from ....envs.core.arrays import Array, Ints, Keys
from ....envs.core.chance import Stream, series
from ....envs.core.matches import Matches
from ....envs.core.playout import play_out
from ....envs.football.actions import BENCH, KEEPER, SLOTS
from ....envs.football.game import Football
from ....envs.football.squad import Skill, Squad
from ....envs.football.state import Reserve
from ...analysis.policies import seated
from ...core.agent import Agent
from ...core.judge import Judge
from ...core.luck import luck_for
from ...core.thread_pools import one_blas_thread

# A trial takes lineups [N, 11] and seeds [N], and returns a noisy estimate [N] of each lineup's score.
Trial: TypeAlias = Callable[[Ints, Keys], Array]

GROUP = 8  # So many lineups are tried on the same seed, and only their differences count.
_ROUNDS, _MOST_GROUPS = 30, 128  # A search has about so many rounds, or more if a round would have more groups.

# The prior's standard deviations, in score.
# One point of a skill has a value that is common to all slots, and a further one in each. Both have these deviations.
_A_POINT = {Skill.SHOT: 0.004, Skill.TACKLE: 0.003, Skill.HEADER: 0.0015, Skill.SAVE: 0.04, Skill.DISTRIBUTION: 0.004}
_A_POINT_OF_OTHERS = 0.0007  # Few matches turn on a cross, a free kick or a penalty.
_CARD_IN_SLOT = 0.0015  # for what a card adds in one slot beyond the sum of its skills
_STAYING = 0.0002  # A member's cell in the given lineup has this prior mean, so that nobody is moved without cause.


class Surrogate:
    """A Bayesian linear regression of the score on the cells [11, M], around a prior mean for each.

    A cell's value is a weighted sum of features of the slot and the member's skills, so what is learnt about one member
    carries over to others like him. The weights have the prior N(0, I), and the features hold the prior's scale.
    A `spread` below 1 narrows the prior, for a `prior_mean` [11, M] that is already a good estimate.
    """

    def __init__(self, squad: Squad, prior_mean: Array, spread: float = 1.0) -> None:
        self._prior_mean, self._features = prior_mean, spread * _cell_features(squad)
        is_keeper = np.array([member.is_keeper for member in squad.members])
        self._allowed = (np.arange(SLOTS) == KEEPER)[:, None] == is_keeper  # [11, M], by ruling F19
        size = self._features.shape[2]
        self._gram, self._moments = np.zeros((size, size)), np.zeros(size)  # XᵀX and Xᵀy
        self._squares, self._degrees_of_freedom = 0.0, 0  # for the variance of y, which is taken to be all noise

    @one_blas_thread()
    def learn(self, lineups: Ints, scores: Array) -> None:
        """Take in lineups [N, 11] and their scores [N]. Each run of `GROUP` rows must have been tried on one seed."""
        cells = np.arange(SLOTS), lineups
        inputs = _less_group_means(self._features[cells].sum(axis=1))
        targets = _less_group_means(scores - self._prior_mean[cells].sum(axis=1))
        self._gram += inputs.T @ inputs
        self._moments += inputs.T @ targets
        self._squares += targets @ targets
        self._degrees_of_freedom += len(scores) - len(scores) // GROUP

    def mean(self) -> Array:
        """Return the posterior mean of the cell values [11, M]."""
        cells: Array = self._cell_values(np.zeros((1, len(self._moments))))[0]
        return cells

    def best(self) -> Ints:
        """Return the lineup [11] with the highest expected score."""
        return self._best_under(self.mean())

    def propose(self, count: int, generator: np.random.Generator) -> Ints:
        """Return lineups [count, 11], each of them the best under its own draw from the posterior."""
        draws = self._cell_values(generator.standard_normal((count, len(self._moments))))
        return np.array([self._best_under(cells) for cells in draws])

    @one_blas_thread()
    def _cell_values(self, normals: Array) -> Array:
        """Turn standard normal numbers [N, weights] into draws [N, 11, M] from the posterior. Zeros give its mean."""
        noise = max(self._squares / max(self._degrees_of_freedom, 1), 1e-9)
        precision = np.eye(len(self._gram)) + self._gram / noise
        mean = np.linalg.solve(precision, self._moments / noise)
        weights = mean + solve_triangular(np.linalg.cholesky(precision).T, normals.T).T
        cells: Array = self._prior_mean + np.tensordot(weights, self._features, (1, 2))
        return cells

    def _best_under(self, cells: Array) -> Ints:
        members: Ints = linear_sum_assignment(np.where(self._allowed, cells, -np.inf), maximize=True)[1]
        return members


def _cell_features(squad: Squad) -> Array:
    """Return each cell's features [11, M, weights]. Members with equal skills have equal features."""
    skills = np.array([member.ratings for member in squad.members])
    same_card = (skills[:, None] == np.unique(skills, axis=0)).all(axis=2)  # [M, distinct cards]
    scaled = skills * [_A_POINT.get(skill, _A_POINT_OF_OTHERS) for skill in Skill]
    in_slot = np.kron(np.eye(SLOTS), np.hstack([scaled, _CARD_IN_SLOT * same_card]))
    anywhere = np.tile(scaled, (SLOTS, 1))
    return np.hstack([anywhere, in_slot]).reshape(SLOTS, len(skills), -1)


def _less_group_means(values: Array) -> Array:
    """Subtract from `values` [N, ...] the mean of each run of `GROUP` rows."""
    groups = values.reshape(-1, GROUP, *values.shape[1:])
    centred: Array = (groups - groups.mean(axis=1, keepdims=True)).reshape(values.shape)
    return centred


def favouring(lineup: Ints, squad: Squad) -> Array:
    """Return a prior mean [11, M] that knows nothing, except that a tie goes to this `lineup` [11]."""
    cells: Array = _STAYING * (lineup[:, None] == np.arange(len(squad.members)))
    return cells


def fit(surrogate: Surrogate, trial: Trial, trials: int, seed: int, progress: Callable[[int], None]) -> None:
    """Teach the surrogate by Thompson sampling, with `trials` trials, which is a multiple of `GROUP`.

    The trials' seeds are none of those that `match` takes from `seed`. `progress` is told how many more are done.
    """
    groups, generator = trials // GROUP, np.random.default_rng(seed)
    at_once = int(np.clip(groups // _ROUNDS, 2, _MOST_GROUPS))
    for start in range(0, groups, at_once):
        seeds = series(seed, np.arange(start, min(start + at_once, groups)), Stream.TRAINING).repeat(GROUP)
        lineups = surrogate.propose(len(seeds), generator)
        surrogate.learn(lineups, trial(lineups, seeds))
        progress(len(seeds))


def new_matches(game: Football, lineups: Ints, seeds: Keys) -> Matches:
    """Start a match for each of `seeds` [N], in which player 0 has its own row of `lineups` [N, 11].

    `game` must leave player 0's squad in its listed order. Each match is the one that the option `lineups` would give.
    """
    state, rows, places = game.new(seeds), np.arange(len(seeds)), np.arange(SLOTS + BENCH)
    is_starter = (lineups[:, :, None] == places).any(axis=1)
    bench = is_starter.argsort(axis=1, kind="stable")[:, :BENCH]  # the others, in their order, and then empty places
    members = np.hstack([lineups, bench])
    roles = np.full(len(places), Reserve.NONE)
    for index, member in enumerate(game.squads[0].members):
        roles[index] = Reserve.KEEPER if member.is_keeper else Reserve.OUTFIELD

    side = state.to_move  # The state is in the mover's view, so player 0 is side 1 where player 1 is to move.
    state.ratings[rows, side] = state.ratings[rows[:, None], side[:, None], members]
    state.bench[rows, side] = roles[bench]
    state.members[:, 0] = members
    return Matches.of(game, state)


def by_matches(game: Football, agent: Agent, opponent: Agent) -> Trial:
    """Return the trial that plays a whole match for each lineup, and takes the luck of the dice out of its score."""
    measure = luck_for(game)

    def trial(lineups: Ints, seeds: Keys) -> Array:
        matches, choose = new_matches(game, lineups, seeds), seated(agent, opponent)
        luck = measure.of_opening(matches.state)

        def policy(live: Matches, rows: Ints, move: int) -> Ints:
            actions = choose(live, rows, move)
            luck[rows] += measure.of_step(live.state, actions, after=None)  # Football's plays the step itself.
            return actions

        scores = play_out(matches, policy).scores(0)
        # Luck is valued as between equals. In a one-sided match it counts for less, and the slope shows how much.
        slope = np.clip(np.cov(luck, scores)[0, 1] / max(luck.var(ddof=1), 1e-9), 0, 1)
        adjusted: Array = scores - slope * luck
        return adjusted

    return trial


def by_values(game: Football, judge: Judge) -> Trial:
    """Return the trial that plays nothing, and asks an agent with values what player 0 can expect at the kick-off."""

    def trial(lineups: Ints, seeds: Keys) -> Array:
        matches = new_matches(game, lineups, seeds)
        choices_only = np.zeros_like(matches.mask)
        for_mover = np.nanmax(judge.values_of(matches.observe(), matches.mask, wanted=choices_only), axis=1)
        values: Array = np.where(matches.state.to_move, 1 - for_mover, for_mover)
        return values

    return trial
