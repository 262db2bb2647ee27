import numpy as np
import pytest
import torch

from bordsport.agents.policy.network import LegalActions
from bordsport.agents.training.ppo.rollout import Decisions, RolloutBuffer


def returns_of(steps):
    """Steps of (the learner's sign or None, its value, its seat's reward, ended), in two equal matches."""
    rollout = RolloutBuffer(0.5, 0.25, torch.device("cpu"), np.random.default_rng(0))
    both = np.arange(2)
    for sign, value, reward, ended in steps:
        decisions = [Decisions(both, None, np.full(2, sign), both, np.zeros(2), np.full(2, value))] if sign else []
        rollout.add(decisions, np.full(2, reward), np.full(2, ended))
    rollout.compute_returns_and_advantage()
    return rollout.returns[::-2].tolist()


def test_what_arrives_on_the_opponents_move_reaches_the_learner():
    assert returns_of([(-1, 0.0, 0, False), (None, None, 0, False), (None, None, 1, True)]) == [-0.25]


def test_in_self_play_the_other_sides_value_counts_against_the_mover():
    # The second mover expected 2 and got 4, so its blended return is 2.5.
    assert returns_of([(1, 0.0, 0, False), (-1, 2.0, -4, True)]) == [-1.25, 4]


def test_a_return_stops_at_the_end_of_a_match_and_the_last_decision_only_bootstraps():
    assert returns_of([(1, 0.0, 1, True), (1, 0.0, 1, False), (1, 8.0, 5, False)]) == [1, 5]


def test_actions_are_drawn_by_their_probabilities():
    rows, actions = np.tile([[True, False, True, True], [False, True, False, False]], (500, 1)).nonzero()
    legal = LegalActions(actions, rows, rows.searchsorted(np.arange(1001)))
    probabilities = np.tile([0.2, 0.0, 0.8, 1.0], 500)
    actions = legal.actions[legal.sample(probabilities, np.arange(1000) / 1000)]
    assert np.bincount(actions).tolist() == pytest.approx([100, 500, 0, 400], abs=1)
    assert legal.actions[legal.best(probabilities)][:2].tolist() == [3, 1]
