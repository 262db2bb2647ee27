from pathlib import Path

import gymnasium
import numpy as np
import pytest
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common import callbacks as stock

from bordsport.agents import SB3VecEnv, load_agent, train
from bordsport.agents.storage.files import read_arrays
from bordsport.envs import InputError

TINY = {"steps": 3000, "envs": 64, "rollout": 16, "eval_games": 2, "final_games": 2, "checkpoints": 2}
TINY |= {"rules": {"periods": 1}}

pytestmark = pytest.mark.filterwarnings("ignore:Evaluation environment is not wrapped")


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Diary(stock.BaseCallback):
    def __init__(self, stop_at=None):
        super().__init__()
        self.calls, self.steps, self.losses, self.goals, self.stop_at = "", [], [], 0, stop_at

    def _on_training_start(self):
        self.calls += "<"

    def _on_rollout_start(self):
        self.calls += "("
        self.losses.append(self.logger.name_to_value.get("train/value_loss"))

    def _on_step(self):
        self.calls += "."
        self.steps.append(self.num_timesteps)
        self.goals += np.abs(self.locals["rewards"]).sum()
        assert {len(self.locals[name]) for name in ("new_obs", "actions", "dones", "infos")} == {64}
        self.logger.record("mine/goals", self.goals)
        return self.n_calls != self.stop_at

    def _on_rollout_end(self):
        self.calls += ")"

    def _on_training_end(self):
        self.calls += ">"


def weights(folder):
    return read_arrays(Path(folder, "agent.safetensors"))[0]


def evaluation(**options):
    return SB3VecEnv("hockey", 4, opponent="random", periods=1, **options)


def test_a_callback_follows_the_whole_run():
    run = train("hockey", out="run", callback=(diary := Diary()), **TINY)
    assert diary.calls == "<" + f"({'.' * 16})" * diary.calls.count("(") + ">"
    assert diary.steps == sorted(diary.steps)
    assert diary.steps[-1] == run.steps
    assert diary.goals == int(diary.goals) > 0  # as they were paid, with their luck
    assert diary.losses[0] is None
    assert diary.losses[1] > 0
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    last = events.EventAccumulator("run/tensorboard").Reload().Scalars("mine/goals")[-1]
    assert (last.step, last.value) == (run.steps, diary.goals)


@pytest.mark.parametrize(("stop_at", "rollouts"), [(1, 0), (40, 2)])
def test_false_stops_the_run_at_a_checkpoint_that_resumes(stop_at, rollouts):
    stopped = train("hockey", out="run", callback=[diary := Diary(stop_at)], **TINY)
    assert diary.calls.endswith(".>")
    assert stopped.steps == stopped.log[-1]["steps"] == [0, *diary.steps][16 * rollouts]
    resumed = train("hockey", out="run", resume=True, callback=(diary := Diary()))
    assert stopped.steps < diary.steps[0] <= stopped.steps + 64
    assert resumed.steps >= 3000
    assert resumed.log[: len(stopped.log)] == stopped.log


def test_stock_callbacks_save_and_evaluate_agents_and_change_nothing():
    evaluating = MaskableEvalCallback(evaluation(), eval_freq=20, best_model_save_path="best", deterministic=False)
    single = MaskableEvalCallback(gymnasium.make("bordsport/Hockey-v0", periods=1), eval_freq=30, n_eval_episodes=1)
    others = [stock.CheckpointCallback(20, "saved"), stock.LogEveryNTimesteps(500), stock.ProgressBarCallback()]
    watched = train("hockey", out="watched", callback=[evaluating, single, *others], **TINY)
    assert -1 <= evaluating.best_mean_reward <= 1
    assert -1 <= single.best_mean_reward <= 1
    saved = [Path("best/best_model"), *Path("saved").glob("rl_model_*_steps")]
    assert len(saved) > 2
    assert all(load_agent(folder, "hockey").network.width for folder in saved)
    np.testing.assert_equal(weights(watched.folder), weights(train("hockey", out="alone", **TINY).folder))


def test_stock_callbacks_stop_a_run():
    episodes = stock.StopTrainingOnMaxEpisodes(1)
    assert 0 < train("hockey", out="episodes", callback=episodes, **TINY).steps < 3000
    assert 64 <= episodes.n_episodes < 80
    good_enough = stock.StopTrainingOnRewardThreshold(-1.5)
    evaluating = MaskableEvalCallback(evaluation(), good_enough, eval_freq=20)
    assert 0 < train("hockey", out="reward", callback=evaluating, **TINY).steps <= 64 * 16


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: print, "BaseCallback"),
        (lambda: [Diary], "an instance of"),
        (lambda: stock.EvalCallback(evaluation()), "use MaskableEvalCallback"),
        (lambda: stock.EveryNTimesteps(9, MaskableEvalCallback(evaluation(), use_masking=False)), "needs the masks"),
        (lambda: MaskableEvalCallback(evaluation(observation="scaled")), "flat observations"),
        (lambda: MaskableEvalCallback(SB3VecEnv("football", 1)), "the run's game"),
        (lambda: stock.StopTrainingOnRewardThreshold(1), "give it to a MaskableEvalCallback"),
    ],
)
def test_one_that_cannot_work_is_refused_before_anything_is_written(make, cause):
    with pytest.raises(InputError, match=cause):
        train("hockey", out="run", callback=make(), **TINY)
    assert not Path("run").exists()
