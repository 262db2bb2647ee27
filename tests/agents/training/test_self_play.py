import numpy as np
import pytest

from bordsport.agents import Agent, load_agent, train
from bordsport.agents.policy.network import make_network
from bordsport.agents.policy.trained import Trained, weights_of
from bordsport.agents.training.folder import Checkpoint
from bordsport.agents.training.named_agents import NamedAgents
from bordsport.agents.training.ppo.self_play import SelfPlayVecEnv, SnapshotOpponent, at_random_stages
from bordsport.agents.training.ppo.settings import PPOSettings
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.core.playout import every_decision


class Counted(Agent):
    def __init__(self, game):
        super().__init__(game)
        self.agent, self.decisions = load_agent("random", game), 0

    def choose(self, observations, masks, keys):
        self.decisions += len(masks)
        return self.agent.choose(observations, masks, keys)


def test_opponents_play_their_shares_and_the_learner_the_rest():
    game = make_game("hockey")
    env, often, seldom = (
        SelfPlayVecEnv(game, PPOSettings.make({"envs": 4000}, NamedAgents(game))),
        Counted(game),
        Counted(game),
    )
    env.set_mix(4, [(often, 3), (seldom, 1)], np.random.default_rng(0))
    env.reset()
    for _ in range(2):
        env.step(env.other_actions())
    assert [often.decisions, seldom.decisions] == pytest.approx([1500, 500], abs=120)


def test_earlier_selves_play_their_share_of_self_play_each_with_the_weights_of_its_checkpoint(tmp_path, monkeypatch):
    saved, played, decisions, choose = [], set(), [], SnapshotOpponent.choose

    def note(progress):
        if progress.rows:
            saved.append(Checkpoint.read(tmp_path).parts["network"]["policy.weight"].tobytes())

    def spy(self, observations, masks, keys):
        actions = choose(self, observations, masks, keys)
        played.add((len(saved), saved.index(weights_of(self._network)["policy.weight"].tobytes())))
        decisions.append(len(actions))
        return actions

    monkeypatch.setattr(SnapshotOpponent, "choose", spy)
    monkeypatch.setattr("bordsport.agents.training.ppo.self_play._SNAPSHOT_STEPS", 1)
    brief = {"envs": 256, "rollout": 32, "checkpoints": 3, "eval_games": 2, "final_games": 2, "rules": {"periods": 1}}
    train("hockey", out=tmp_path, opponent="self=1", snapshot_share=0.25, steps=24_000, progress=note, **brief)
    assert len(set(saved)) == 4
    assert played == {(stage, earlier) for stage in (1, 2, 3) for earlier in range(stage)}
    assert np.mean(decisions) == pytest.approx(256 / 4 / 2, rel=0.25)  # they have one side of their matches


def test_a_snapshot_plays_by_its_own_policy_and_not_by_the_learners():
    game = make_game("hockey")
    shipped, new = load_agent("ppo", game), make_network(game, 64, load_agent("ppo", game).network.critics)
    matches = at_random_stages(game, as_seeds(0, 2000), np.random.default_rng(0))
    shown = matches.observe(), matches.mask
    actions = SnapshotOpponent(new, [shipped.weights()], np.random.default_rng(0)).choose(*shown, matches.keys())
    own, learners = (
        agent.probabilities(*shown)[np.arange(2000), actions] for agent in (shipped, Trained(game, 0, new))
    )
    assert own.mean() == pytest.approx((shipped.probabilities(*shown) ** 2).sum(axis=1).mean(), abs=0.02)
    assert own.mean() > learners.mean() + 0.2


@pytest.mark.parametrize(("name", "rules"), [("hockey", {}), ("football", {"half_length": 5})])
def test_the_first_matches_are_spread_evenly_from_first_decision_to_last(name, rules):
    game, seeds = make_game(name, **rules).fastest(), as_seeds(0, 1000)
    anyone, found = load_agent("random", game), at_random_stages(game, seeds, np.random.default_rng(0))
    whole = every_decision(Matches(game, seeds), lambda live, *_: anyone.choose(None, live.mask, live.keys()))
    lengths = np.unique(whole.state.seed, return_counts=True)[1][seeds.argsort().argsort()]
    assert not found.state.done.any()
    tenths = np.histogram((found.decisions + 0.5) / lengths, 10, (0, 1))[0]
    assert tenths.tolist() == pytest.approx([100] * 10, abs=40)
