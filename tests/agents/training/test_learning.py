from bordsport.agents import exploit, train

TINY = {"steps": 4000, "envs": 64, "rollout": 16, "eval_games": 4, "final_games": 4, "checkpoints": 2}


def test_hockey_is_learnt(tmp_path):
    run = train("hockey", out=tmp_path, steps=150_000, envs=512, checkpoints=1, eval_games=2, final_games=600)
    assert run.scores["random"].score > 0.9
    assert run.scores["heuristic"].score > 0.4


def test_football_is_learnt(tmp_path):
    settings = TINY | {"envs": 256, "final_games": 100, "checkpoints": 1, "rules": {"half_length": 15}}
    new, trained = (
        train("football", out=tmp_path / str(steps), **settings | {"steps": steps}) for steps in (1, 120_000)
    )
    assert trained.scores["random"].score > 0.9
    assert margin(trained.scores["heuristic"]) > margin(new.scores["heuristic"]) + 0.5


def margin(result):
    return result.goals_for - result.goals_against


def test_a_best_response_punishes_a_weak_agent(tmp_path):
    found = exploit("hockey", "heuristic:2", out=tmp_path, **TINY | {"final_games": 400})
    assert found.result.games == 400
    assert found.result.ci95[0] > 0.5
