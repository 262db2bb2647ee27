"""`Simulator.outcomes` agrees with the frequencies of real steps, and with the OpenSpiel games' chance nodes."""

from collections import Counter

import numpy as np
import pyspiel
import pytest
from scipy.stats import chisquare

import bordsport.envs.openspiel  # noqa: F401 (it registers the games)
from bordsport.envs import Simulator
from bordsport.envs.football.actions import Action
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.hockey.state import Action as HockeyAction
from tests.envs.adapters.seats import SHORT
from tests.envs.test_simulator import walk

RULES = [
    ("hockey", {"periods": 2}),
    ("football", {"half_length": 6}),
    ("football", {"half_length": 6, "advanced": False}),
    ("football", {"half_length": 6, "squads": "random"}),
]


def plays(sim, matches):
    """Each legal action at each decision of some random matches, as states and actions."""
    states = sim.concatenate(walk(sim, sim.new(np.arange(matches))))
    rows, actions = sim.legal(states).nonzero()
    return states[rows], actions


def by_key(outcomes, row=0):
    own = outcomes.rows == row
    return dict(zip(outcomes.states[own].keys.tolist(), outcomes.probabilities[own], strict=True))


def one_of_each_size(sim, matches):
    """A play for each number of outcomes that is met, if it is within the limit."""
    states, actions = plays(sim, matches)
    outcomes = sim.outcomes(states, actions, limit=160)
    rows = np.unique(np.bincount(outcomes.rows) * outcomes.exact, return_index=True)[1]
    rows = rows[outcomes.exact[rows]]
    return states[rows], actions[rows]


def assert_steps_agree(sim, state, action, count):
    outcomes = sim.outcomes(state, [action])
    expected = by_key(outcomes)
    assert outcomes.exact.all()
    assert len(expected) == len(outcomes.states)
    assert outcomes.probabilities.sum() == pytest.approx(1, abs=1e-12)
    found = Counter(sim.step(sim.resample(state[[0] * count], np.arange(count)), [action] * count).keys.tolist())
    assert set(found) <= set(expected)
    cells = np.array([(found[key], count * probability) for key, probability in expected.items()])
    rare = cells[:, 1] < 5
    cells = np.vstack([cells[~rare], cells[rare].sum(axis=0)]) if rare.any() else cells
    assert len(cells) == 1 or chisquare(*cells.T).pvalue > 1e-5


def duel(sim):
    """A position in which ending the turn begins a duel."""
    position = sim.new([0]).position() | {"to_move": 0, "restarter": 0, "phase": "play"}
    position["pieces"][0][10] = position["pieces"][1][10] = position["ball"]
    return sim.new([0], {"position": position})


def with_tackles(own, other):
    squads = [[member | {"tackle": skill} for member in DEFAULT_SQUAD.to_data()] for skill in (own, other)]
    return Simulator("football", "numba", squads=squads)


@pytest.mark.parametrize(("game", "rules"), RULES)
def test_the_probabilities_are_the_frequencies_of_real_steps(game, rules):
    sim = Simulator(game, "numba", **rules)
    states, actions = one_of_each_size(sim, 12)
    assert len(states) >= 3
    for state, action in zip(states, actions, strict=True):
        assert_steps_agree(sim, state, action, 4000)


@pytest.mark.parametrize(("own", "other"), [(4, 4), (5, 2), (1, 6), (9, 1)])
def test_so_they_are_in_a_duel_with_its_ties_injuries_and_cards(own, other):
    sim = with_tackles(own, other)
    assert_steps_agree(sim, duel(sim), Action.END, 60_000)


def assert_openspiel_agrees(sim, state, action, depth, most_left_out):
    """Walk OpenSpiel's chance nodes to `depth`. The probability of what lies deeper bounds each difference."""
    options = {name: value for name, value in sim.game.options().items() if isinstance(value, int | str)}
    node = pyspiel.load_game(f"bordsport_{sim.game.name}", options).state_from_observation(sim.observe(state, 0)[0])
    walked, waiting = Counter(), [(node.child(action), 1.0, depth)]
    while waiting:
        node, probability, left = waiting.pop()
        if not node.is_chance_node():
            walked[tuple(node.observation_tensor(0)[:-1])] += probability
        elif left:
            waiting += [(node.child(each), probability * share, left - 1) for each, share in node.chance_outcomes()]
    outcomes, left_out = sim.outcomes(state, [action]), 1 - walked.total()
    ours = dict(zip(map(tuple, sim.observe(outcomes.states, 0).tolist()), outcomes.probabilities, strict=True))
    assert left_out < most_left_out
    assert set(walked) <= set(ours)
    assert all(-1e-12 < probability - walked[seen] < left_out + 1e-12 for seen, probability in ours.items())


@pytest.mark.parametrize(("game", "rules"), RULES)
def test_they_are_those_of_openspiels_chance_nodes(game, rules):
    """Hockey's are walked to their ends. In Football, only a duel's ties and injuries take more than three dice."""
    sim, (depth, most_left_out) = Simulator(game, "numba", **rules), (7, 1e-12) if game == "hockey" else (3, 0.5)
    states, actions = one_of_each_size(sim, 3)
    for state, action in zip(states, actions, strict=True):
        assert_openspiel_agrees(sim, state, action, depth, most_left_out)


@pytest.mark.parametrize(("own", "other", "most_left_out"), [(7, 1, 1e-12), (1, 6, 0.015)])
def test_so_are_a_duels_whether_or_not_it_can_be_tied(own, other, most_left_out):
    sim = with_tackles(own, other)
    assert_openspiel_agrees(sim, duel(sim), Action.END, 6, most_left_out)


@pytest.mark.parametrize("game", SHORT)
def test_they_depend_on_neither_back_end_nor_batch_nor_what_is_hidden(game):
    sim, other = (Simulator(game, backend, **SHORT[game]) for backend in ("numba", "numpy"))
    states, actions = plays(sim, 4)
    *_, finished = walk(sim, sim.new([0]))
    states, actions = sim.concatenate([finished, states]), np.concatenate([[-1], actions])

    def described(sim, states, actions):
        outcomes = sim.outcomes(states, actions, limit=5, seed=3)
        later = sim.step(outcomes.states, sim.legal(outcomes.states).argmax(axis=1))  # this shows what they hide
        return [outcomes.rows, outcomes.probabilities, outcomes.states.keys, later.keys, outcomes.exact[outcomes.rows]]

    before, whole = states.keys, described(sim, states, actions)
    assert np.array_equal(states.keys, before)
    assert (whole[1][0], whole[2][0]) == (1, finished.keys[0])
    assert np.allclose(np.bincount(whole[0], whole[1]), 1)
    assert np.bincount(whole[0]).max() == 5
    assert np.array_equal(np.sort(whole[0]), whole[0])
    assert np.array_equal(described(other, sim.resample(states, np.arange(len(states))), actions), np.array(whole))
    for row in whole[0][~whole[4]][::40]:
        for alone, column in zip(described(sim, states[row], [actions[row]])[1:], whole[1:], strict=True):
            assert np.array_equal(alone, column[whole[0] == row])


def late_shot(sim):
    """A shot that has between 30 and 256 outcomes, as it can near the end of a deck."""
    states, actions = plays(sim, 40)
    states = states[actions == HockeyAction.SHOOT]
    outcomes = sim.outcomes(states, np.full(len(states), HockeyAction.SHOOT))
    return states[np.flatnonzero(outcomes.exact & (np.bincount(outcomes.rows) > 30))[0]], HockeyAction.SHOOT


@pytest.mark.parametrize("game", SHORT)
def test_beyond_the_limit_they_are_an_unbiased_sample(game):
    sim, count = Simulator(game, "numba", **SHORT[game]), 1500
    state, action = late_shot(sim) if game == "hockey" else (duel(sim), Action.END)
    expected = by_key(sim.outcomes(state, [action]))
    assert sim.outcomes(state, [action], limit=len(expected)).exact.all()
    for limit in 3, len(expected) - 1:
        samples = sim.outcomes(state[[0] * count], [action] * count, limit, seed=np.arange(count))
        assert not samples.exact.any()
        assert np.bincount(samples.rows).max() <= limit
        assert np.allclose(np.bincount(samples.rows, samples.probabilities), 1)
        keys = samples.states.keys
        assert set(keys.tolist()) <= set(expected)
        for key, probability in expected.items():
            shares = np.bincount(samples.rows, samples.probabilities * (keys == key))
            assert abs(shares.mean() - probability) < 4.5 * shares.std() / count**0.5 + 2 / count


def test_a_sampled_shot_still_scores_with_its_exact_probability():
    sim = Simulator("hockey", "numba")
    states, actions = plays(sim, 4)
    states = states[actions == HockeyAction.SHOOT]
    outcomes = sim.outcomes(states, np.full(len(states), HockeyAction.SHOOT), limit=13)
    goals = outcomes.states.score.sum(axis=1) - states.score.sum(axis=1)[outcomes.rows]
    unseen, drawn = (sim.game.layout.read(sim.observe(states), name) for name in ("unseen", "drawn"))
    expected = (unseen * (np.arange(2, 15) <= drawn[:, None])).sum(axis=1) / unseen.sum(axis=1)
    assert not outcomes.exact.all()
    assert np.allclose(np.bincount(outcomes.rows, outcomes.probabilities * goals), expected)
