import numpy as np
import pytest

from bordsport.agents.analysis import read_sample, samples, simulate
from bordsport.envs import InputError, make_game
from bordsport.envs.games import GAMES
from bordsport.envs.records import record_match
from tests.envs.adapters.seats import SHORT, single


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("reward", ["win", "goals"])
def test_the_arrays_are_what_the_self_play_env_gives(game, reward):
    sample = simulate(game, "heuristic", "random", games=4, **SHORT[game])
    data, env, row = sample.arrays(reward), single(game, opponent=None, reward=reward), 0
    for number, seed in enumerate(sample.matches["seed"], 1):
        (observation, info), ended = env.reset(seed=seed), False
        while not ended:
            assert np.array_equal(data.observations[row], observation)
            assert np.array_equal(data.masks[row], info["action_mask"])
            assert (data.players[row], data.matches[row]) == (info["seat"], number)
            observation, paid, ended, _, info = env.step(data.actions[row])
            assert (data.rewards[row], data.ends[row], data.truncations[row]) == (paid, ended, False)
            row += 1
    assert row == len(data.actions)
    assert data.rewards.any()
    assert np.array_equal(sample.decisions([])[["match", "action"]].T, [data.matches, data.actions])


def test_records_under_several_rules_keep_their_order_and_unfinished_ones_are_truncated(tmp_path, monkeypatch):
    plans = [(1, 2, {}), (2, 3, {"forfeit": "gave up"}), (1, 0, {}), (1, 40, {})]
    records = [record_match(make_game("hockey", periods=periods), 0, [0] * n, **more) for periods, n, more in plans]
    (path := tmp_path / "games.jsonl").write_text("\n".join(record.to_json() for record in records), encoding="utf-8")
    data = read_sample(path).arrays()
    assert data.matches.tolist() == [1] * 2 + [2] * 3 + [4] * 40
    assert (np.flatnonzero(data.ends).tolist(), np.flatnonzero(data.truncations).tolist()) == ([1, 4, 44], [1, 4])
    monkeypatch.setattr(samples, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="use fewer games"):
        read_sample(path).arrays()


@pytest.mark.parametrize(("game", "cost"), [("hockey", 20), ("football", 50)])
@pytest.mark.parametrize("moves", [1, 2, 3])
def test_a_forfeit_is_paid_with_the_last_decision(game, cost, moves, tmp_path):
    sample = simulate(game, "random", games=2, **SHORT[game])
    seed, actions = int(sample.matches["seed"][0]), sample.arrays().actions[:moves].tolist()
    record = record_match(make_game(game, **SHORT[game]), seed, actions, forfeit="gave up")
    (path := tmp_path / "games.jsonl").write_text(record.to_json(), encoding="utf-8")
    for reward, expected in ("win", record.result), ("goals", record.score[0] - record.score[1] + cost * record.result):
        data = read_sample(path).arrays(reward)
        assert (data.rewards * (1 - 2 * data.players)).sum() == expected != 0
