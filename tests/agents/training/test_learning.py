"""Training makes better players.

Another CPU rounds otherwise, and its run is then as different as one from another seed. So each test trains and
measures enough to pass from any seed, and a comment says what is usual.
"""

import pytest

from bordsport.agents import exploit, train

BRIEF = {"checkpoints": 1, "eval_games": 2}


def margin(result):
    return result.goals_for - result.goals_against


def test_hockey_is_learnt(tmp_path):
    run = train("hockey", out=tmp_path, steps=150_000, envs=512, final_games=4000, **BRIEF)
    assert run.scores["random"].score > 0.9  # about 0.97
    assert run.scores["heuristic"].score > 0.4  # about 0.51


@pytest.mark.slow
def test_football_is_learnt(tmp_path):
    settings = BRIEF | {"envs": 256, "rollout": 16, "final_games": 200, "rules": {"half_length": 15}}
    new, trained = (train("football", out=tmp_path / str(steps), steps=steps, **settings) for steps in (1, 200_000))
    assert trained.scores["random"].score > 0.9  # about 0.99
    assert margin(trained.scores["heuristic"]) > margin(new.scores["heuristic"]) + 0.5  # it gains about 1.1 goals


def test_a_best_response_learns_to_punish_a_weak_agent(tmp_path):
    """It starts from an untrained network, as the shipped `ppo` would beat this agent without learning anything."""
    settings = BRIEF | {"envs": 512, "rollout": 16, "final_games": 4000, "rules": {"periods": 1}}
    new = train("hockey", out=tmp_path / "new", steps=1, learning_rate=0, opponent="heuristic:2", **settings)
    settings |= {"start_from": new.folder, "steps": 80_000, "learning_rate": 0.01}
    found = exploit("hockey", "heuristic:2", out=tmp_path / "response", **settings)
    assert found.result.games == 4000
    assert new.scores["heuristic:2"].score < 0.5 < found.result.ci95[0]  # about 0.27 and 0.59
