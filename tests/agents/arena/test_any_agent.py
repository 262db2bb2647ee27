"""Agents with a memory, and agents under a time limit."""

from itertools import pairwise

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO

from bordsport.agents import load_agent, match, tournament, train
from bordsport.agents.analysis import simulate
from bordsport.envs import InputError, make_game
from bordsport.envs.records import read_records, replay

AGENTS = """
import os, time
import numpy as np
from bordsport.envs import make_game

read = make_game("hockey").layout.read

class Counter:
    '''It fails unless it is shown one match, from its start and in order.'''
    def for_new_match(self):
        return type(self)()
    deck = None
    def act(self, observation, mask):
        deck = read(observation, "deck_size")
        assert deck >= 38 if self.deck is None else 2 <= self.deck - deck <= 14
        self.deck = deck
        return np.flatnonzero(mask)[-1]

def _on_an_opening_ace(trouble):
    def act(observation, mask):
        assert observation.ndim == 1
        if read(observation, "drawn") == 14 and read(observation, "deck_size") >= 38:
            trouble()
        return np.flatnonzero(mask)[-1]
    return act

fails = _on_an_opening_ace(lambda: 1 / 0)
hangs = _on_an_opening_ace(lambda: time.sleep(10**6))
leaves = _on_an_opening_ace(lambda: os._exit(1))

class HangingCounter(Counter):
    def act(self, observation, mask):
        hangs(observation, mask)
        return super().act(observation, mask)

def dawdles(observation, mask):
    time.sleep(0.02)
    return np.zeros(mask.shape[:-1], int)

def never(observation, mask):
    time.sleep(10**6)
"""
GAME = make_game("hockey", periods=1)
AMPLE = 8.0  # seconds: no move that does not hang takes so long, even on a busy machine


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    return lambda name: f"{tmp_path / 'mine.py'}:{name}"


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_match_and_seat_has_an_instance_of_its_own(mine, jobs, tmp_path):
    result = match(GAME, mine("Counter"), mine("Counter"), games=40, jobs=jobs, out=tmp_path / "out")
    assert (result.forfeits, result.goals_for > 0) == ((0, 0), True)


def test_so_it_has_in_an_env_in_analysis_and_in_training(mine, tmp_path):
    envs = gymnasium.make_vec("bordsport.envs:bordsport/Hockey-v0", 3, opponent=mine("Counter"), periods=1)
    _, infos = envs.reset(seed=0)
    ends = 0
    for _ in range(60):
        *_, ended, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
        ends += ended.sum()
    assert ends >= 6
    assert len(simulate(GAME, mine("Counter"), games=5)) == 5
    settings = {"steps": 1024, "envs": 64, "checkpoints": 1, "eval_games": 2, "final_games": 2}
    anywhere = mine("Counter").replace("mine.py", "anywhere.py")
    (tmp_path / "anywhere.py").write_text(AGENTS.replace("deck >= 38 if", "True if"))  # training joins matches midway
    assert train(GAME, opponent=anywhere, out=tmp_path / "run", **settings).steps >= 1024


def test_without_a_match_it_says_what_to_do(mine):
    with pytest.raises(InputError, match="for_new_match"):
        load_agent(mine("Counter"), GAME).act(np.zeros((1, GAME.layout.size)), np.ones((1, 7)))


def test_a_recurrent_model_plays_as_sb3_itself_would_carry_its_state(tmp_path):
    env = gymnasium.make("bordsport.envs:bordsport/Hockey-v0", periods=1)
    model = RecurrentPPO("MlpLstmPolicy", env, seed=0, policy_kwargs={"lstm_hidden_size": 8, "n_lstm_layers": 2})
    with torch.no_grad():
        for name, weights in model.policy.named_parameters():
            weights.normal_(0, 0.1 if "weight_ih" in name else 0 if "bias" in name else 0.5)
    model.save(tmp_path / "model.zip")
    match(GAME, tmp_path / "model.zip", "heuristic", games=8, records=tmp_path / "games.jsonl")
    remembered = 0
    for record in read_records(tmp_path / "games.jsonl"):
        steps, blank = list(replay(record)), (torch.zeros(2, 1, 8), torch.zeros(2, 1, 8))
        state, alone = blank, load_agent(tmp_path / "model.zip", GAME).for_new_match()
        for before, step in pairwise(steps):
            if record.players[step.player] != "heuristic":
                seen, mask = torch.from_numpy(before.matches.observe()), before.matches.mask[0]
                fresh = model.policy.get_distribution(seen, blank, torch.zeros(1))[0].distribution.logits[0].detach()
                found, state = model.policy.get_distribution(seen, state, torch.zeros(1))
                logits = found.distribution.logits[0].detach()
                assert logits[step.action] >= logits[mask].max() - 1e-4
                assert logits[alone(seen[0].numpy(), mask)] >= logits[mask].max() - 1e-4
                remembered += fresh[step.action] < fresh[mask].max() - 1e-3
    assert remembered > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("hangs", "it took more than 8 s for a move"),
        ("HangingCounter", "it took more than 8 s for a move"),
        ("leaves", "it ended its process"),
        ("fails", "ZeroDivisionError: division by zero"),
    ],
)
def test_under_a_time_limit_only_the_game_in_trouble_is_lost(mine, name, reason):
    expected = match(GAME, mine("fails"), "heuristic", games=10, seed=2)
    assert expected.forfeits == (1, 0)
    found = match(GAME, mine(name), "heuristic", games=10, seed=2, move_time=AMPLE if "took" in reason else 600)
    assert (found.forfeits, found.wins, found.draws) == ((1, 0), expected.wins, expected.draws)
    assert found.forfeit_reasons == (reason, None)


def test_a_late_answer_forfeits_and_our_own_agents_have_no_limit(mine):
    result = tournament(GAME, [mine("dawdles"), "champion", "heuristic"], games=4, move_time=1e-6, jobs=2)
    assert {row.agent.rpartition(":")[2]: row.forfeits for row in result.standings} == {
        "dawdles": 8,
        "champion": 0,
        "heuristic": 0,
    }


@pytest.mark.slow
def test_an_agent_that_never_answers_is_not_called_outside_its_process(mine, tmp_path, monkeypatch):
    monkeypatch.setattr("bordsport.agents.external.timed.WARM_UP_SECONDS", 0.1)
    assert match(GAME, mine("never"), "random", games=2, move_time=0.01, out=tmp_path / "out").forfeits == (2, 0)


@pytest.mark.slow
def test_a_function_given_in_python_is_asked_one_decision_at_a_time():
    def act(observations, masks):
        assert observations.ndim == 2
        return masks.argmax(axis=1) + 9 * (len(masks) not in (1, 3))  # three are asked to find that it takes batches

    assert match(GAME, act, "random", games=20, move_time=600).forfeits == (0, 0)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "1", True, 10**6])
def test_a_bad_limit(seconds):
    with pytest.raises(InputError, match="move_time must be"):
        match(GAME, "random", "random", move_time=seconds)
