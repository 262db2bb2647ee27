"""PettingZoo's contract."""

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test

from bordsport import envs
from bordsport.agents import load_agent
from bordsport.envs import InputError
from tests.envs.adapters.seats import aec, sample


@pytest.mark.filterwarnings("ignore::UserWarning")  # its advice against masks in a dict, and its unknown option
@pytest.mark.parametrize("reward", ["win", "goals"])
def test_api_test(game, reward):
    api_test(aec(game, reward=reward, events=reward == "goals"), num_cycles=200)


def test_seed_test(game):
    seed_test(lambda: aec(game))


def test_the_registry_and_the_module_make_the_same_bare_environment(game):
    made, direct = aec(game), getattr(envs, f"{game}_v0").env()
    assert type(made) is type(direct)
    assert made.unwrapped is made
    assert made.metadata["name"] == f"{game}_v0"
    for agent in made.possible_agents:
        assert made.observation_space(agent) is made.observation_space(agent)
        assert made.action_space(agent) is made.action_space(agent)


def test_last_gives_all_rewards_since_the_agents_own_step(game):
    env = aec(game, reward="goals", **{"half_length": 8} if game == "football" else {"periods": 2})
    env.reset(seed=0)
    agent, owed = load_agent("heuristic", game), dict.fromkeys(env.agents, 0.0)
    paid, left, order = owed.copy(), [], []
    for name in env.agent_iter():
        seen, reward, ended, truncated, _ = env.last()
        assert (reward, type(ended), truncated) == (owed[name], bool, False)
        paid[name] += reward
        if ended:
            left.append(name)
            env.step(None)
            continue
        order.append(name)
        env.step(agent.act(seen["observation"][None], seen["action_mask"][None])[0])
        assert sum(env.rewards.values()) == 0
        owed = {each: env.rewards[each] + owed[each] * (each != name) for each in owed}
    score = env.position()["score"]
    assert sum(score) > 0
    assert paid == {"player_0": score[0] - score[1], "player_1": score[1] - score[0]}
    assert (sorted(left), env.agents) == (env.possible_agents, [])
    assert game == "hockey" or "player_0 player_0 player_0" in " ".join(order)
    with pytest.raises(RuntimeError, match="the match is over"):
        env.step(None)


def test_both_agents_can_observe_at_any_time_without_side_effects(game):
    env, twin, rng = aec(game), aec(game), np.random.default_rng(0)
    env.reset(seed=1)
    twin.reset(seed=1)
    for mover in twin.agent_iter():
        seen, _, ended, _, _ = twin.last()
        for name in env.possible_agents:
            view = env.observe(name)
            assert env.observation_space(name).contains(view)
            assert view["action_mask"].any() == (name == mover and not ended)
        assert np.array_equal(env.observe(mover)["observation"], seen["observation"])
        action = None if ended else sample(seen["action_mask"], rng)
        env.step(action)
        twin.step(action)
    with pytest.raises(InputError, match="the agent must be one of 'player_0', 'player_1'"):
        env.observe("player_2")


@pytest.mark.parametrize("kind", [int, np.int64, np.int32, np.uint8, np.array, float, lambda action: [action]])
def test_an_action_may_be_any_kind_of_whole_number(game, kind):
    env, twin = aec(game), aec(game)
    env.reset(seed=np.int64(0))
    twin.reset(seed=0)
    action = int(np.flatnonzero(env.last()[0]["action_mask"])[-1])
    env.step(kind(action))
    twin.step(action)
    assert env.position() == twin.position()


def test_a_forfeit_is_zero_sum_and_both_infos_name_the_culprit(game):
    env = aec(game, illegal="forfeit")
    env.reset(seed=0)
    culprit = env.agent_selection
    with pytest.warns(UserWarning, match="forfeited"):
        env.step(env.last()[0]["action_mask"].argmin())
    assert env.rewards == {name: -1 if name == culprit else 1 for name in env.agents}
    assert list(env.infos.values()) == [{"forfeit": culprit}] * 2
    assert env.position()["over"]


def test_only_legal_actions_are_described(game):
    env = aec(game)
    env.reset(seed=0)
    with pytest.raises(InputError, match="is illegal"):
        env.describe(env.last()[0]["action_mask"].argmin())


@pytest.mark.parametrize(
    "use", [lambda env: env.last(), lambda env: next(iter(env.agent_iter())), lambda env: env.position()]
)
def test_use_before_a_reset_says_so(game, use):
    with pytest.raises(RuntimeError, match=r"call reset\(\)"):
        use(aec(game))


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_the_registry_makes_it(game):
    env = pettingzoo.make("aec", f"bordsport/{game}-v0", reward="goals")
    assert (env.metadata["name"], env.reward) == (f"{game}_v0", "goals")
