import copy
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from bordsport.agents import SB3VecEnv, load_agent, match, sb3_policy, train
from bordsport.agents.adapters.export import export
from bordsport.agents.core.random_play import random_decisions
from bordsport.agents.hockey.network import state_features
from bordsport.agents.policy.onnx_agent import GraphAgent, import_onnx_package
from bordsport.envs import InputError, features, make_game
from bordsport.envs.core.chance import as_seeds

STORED = Path(__file__).parents[2] / "stored" / "0.1"
WEIGHTS = np.random.default_rng(0).integers(-9, 9, (31, 7)).astype(np.float32)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def positions(game, matches=3):
    found = random_decisions(make_game(game), as_seeds(5, matches))
    return found.observe(), found.mask


def linear(path="mine.onnx", weights=WEIGHTS, batch="N", takes="observations", gives="logits", kind=TensorProto.FLOAT):
    """A graph such as another framework would write."""
    nodes = [
        helper.make_node("Cast", [takes], ["x"], to=TensorProto.FLOAT),
        helper.make_node("MatMul", ["x", "w"], [gives]),
    ]
    inputs = [helper.make_tensor_value_info(takes, kind, [batch, len(weights)])]
    outputs = [helper.make_tensor_value_info(gives, TensorProto.FLOAT, [batch, weights.shape[1]])]
    graph = helper.make_graph(nodes, "mine", inputs, outputs, [numpy_helper.from_array(weights, "w")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9), path)
    return path


def assert_same_choices(agent, actions, observations, masks):
    """But for near ties, which rounding may turn."""
    policy = agent.probabilities(observations, masks)
    assert (policy[np.arange(len(masks)), actions] > policy.max(axis=1) - 1e-4).all()


def test_hockeys_features_are_the_same_in_torch():
    observations, masks = positions("hockey", 60)
    made = state_features(torch.tensor(observations)).numpy()
    np.testing.assert_allclose(made, features("hockey", observations, masks).state, atol=1e-5)


def test_hockeys_graph_needs_only_observations_and_masks():
    assert export("ppo", "ppo.onnx", "hockey") == {"observations": ["N", 31], "masks": ["N", 7]}
    observations, masks = positions("hockey")
    graph = import_onnx_package("onnxruntime").InferenceSession("ppo.onnx")
    (logits,) = graph.run(["logits"], {"observations": observations, "masks": masks})
    assert_same_choices(load_agent("ppo", "hockey"), logits.argmax(axis=1), observations, masks)
    assert b"site-packages" not in Path("ppo.onnx").read_bytes()
    with pytest.raises(InputError, match=r"plays 'hockey_v0', not football_v0"):
        load_agent("ppo.onnx", "football")


def test_a_football_run_from_the_first_release_comes_back_as_the_same_agent():
    run = str(STORED / "football-run")
    assert list(export(run, "new/run.onnx")) == ["state_features", "action_features", "masks"]
    seen, graph = positions("football"), pickle.loads(pickle.dumps(load_agent("new/run.onnx", "football")))
    assert_same_choices(load_agent(run, "football"), graph.act(*seen), *seen)


NETWORK = """
from torch import nn

class Net(nn.Module):
    def __init__(self, state_size, action_size, action_count, width):
        super().__init__()
        self.layer = nn.Linear(state_size, action_count + 1)

    def forward(self, features):
        outputs = self.layer(features.state)
        return outputs[features.rows, features.actions], outputs[:, -1]
"""


@pytest.mark.slow
def test_a_network_of_ones_own():
    Path("net.py").write_text(NETWORK)
    run = train("hockey", network="net.py:Net", steps=500, envs=64, checkpoints=1, eval_games=2, final_games=2)
    export(run.agent, "own.onnx")
    seen = positions("hockey")
    assert_same_choices(load_agent(run.agent, "hockey"), load_agent("own.onnx", "hockey").act(*seen), *seen)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("ppo", "a.onnx"), "name the game too"),
        (("nowhere", "a.onnx"), "no run folder nowhere"),
        (("champion", "a.onnx", "football"), "policy network to export"),
        (("ppo", "a.bin", "hockey"), r"as in a\.onnx"),
        (("ppo", "mine.onnx", "hockey"), "never overwrites"),
        ((str(STORED / "hockey-run"), "a.onnx", "football"), "plays hockey_v0"),
    ],
)
def test_what_cannot_be_exported(arguments, cause):
    before = Path(linear()).read_bytes()
    with pytest.raises(InputError, match=cause):
        export(*arguments)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


@pytest.mark.parametrize("form", [{}, {"batch": 1}, {"batch": 8}, {"kind": TensorProto.INT64}, {"path": "MINE.ONNX"}])
def test_anyones_graph_plays_its_best_legal_action(form):
    observations, masks = positions("hockey", 4)
    expected = np.where(masks, observations @ WEIGHTS, -np.inf).argmax(axis=1)
    assert (load_agent(linear(**form), "hockey").act(observations, masks) == expected).all()


def test_it_is_an_agent_for_workers_and_for_training():
    assert match("hockey", linear(), "random", games=40, jobs=2) == match(
        "hockey", Path("mine.onnx"), "random", games=40
    )
    run = train("hockey", opponent="mine.onnx", steps=500, envs=64, checkpoints=1, eval_games=2, final_games=2)
    linear(weights=-WEIGHTS)
    with pytest.raises(InputError, match="its weights have changed"):
        train("hockey", out=run.folder, resume=True, steps=1000)


@pytest.mark.parametrize(
    ("form", "game", "cause"),
    [
        ({}, "football", r"takes observations \[N, 31\], but football's are \[N, \d+\]"),
        ({"weights": WEIGHTS[:, :5]}, "hockey", r"gives logits \[3, 5\] for 3 matches, but hockey's are \[N, 7\]"),
        ({"takes": "input_1"}, "hockey", "has the input 'input_1'; a graph may take .*export model.zip"),
        ({"gives": "output"}, "hockey", "no output named logits.*export model.zip"),
        ({"weights": WEIGHTS * np.nan}, "hockey", "gives NaN"),
        ({"batch": 10**9}, "hockey", "fixed batch"),
    ],
)
def test_a_graph_that_does_not_fit(form, game, cause):
    with pytest.raises(InputError, match=cause):
        load_agent(linear(**form), game)


def test_no_file_no_graph_and_no_runtime(monkeypatch):
    with pytest.raises(InputError, match="there is no file"):
        load_agent("mine.onnx", "hockey")
    Path("mine.onnx").write_text("hello")
    with pytest.raises(InputError, match="is no ONNX graph"):
        load_agent("mine.onnx", "hockey")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'needs onnxruntime, .* pip install "onnx>.*" "onnxruntime>.*" "onnxscript>'):
        load_agent(linear(), "hockey")


@pytest.mark.parametrize("weights_beside", [False, True])
def test_copies_play_the_graph_that_was_loaded_even_when_its_files_are_gone(weights_beside):
    Path("graphs").mkdir()
    path = Path("graphs", "mine.onnx")
    onnx.save(onnx.load(linear()), path, save_as_external_data=weights_beside, size_threshold=0)
    agent, (observations, masks) = GraphAgent(make_game("hockey"), 0, path), positions("hockey")
    assert len([file.unlink() for file in path.parent.iterdir()]) == 1 + weights_beside
    expected = np.where(masks, observations @ WEIGHTS, -np.inf).argmax(axis=1)
    for twin in agent, copy.deepcopy(agent), pickle.loads(pickle.dumps(agent)):
        assert np.array_equal(twin.act(observations, masks), expected)
        assert WEIGHTS.tobytes() in twin.weights()["graph"].tobytes()


def test_telemetry_is_off_before_onnxruntime_starts():
    """A stand-in for onnxruntime prints what the real one would find."""
    Path("onnxruntime.py").write_text("import os; print(os.environ.get('ORT_DISABLE_TELEMETRY')); raise SystemExit")
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    code = f"from bordsport.agents import load_agent; load_agent({linear()!r}, 'hockey')"
    assert subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True).stdout == "1\n"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:action .* is illegal")
@pytest.mark.parametrize(
    ("game", "algorithm", "policy", "options", "settings"),
    [
        ("hockey", MaskablePPO, "MultiInputPolicy", {"observation": "scaled", "mask_in_observation": True}, {}),
        ("football", PPO, "MlpPolicy", {}, {"policy_kwargs": {"share_features_extractor": False}}),
        ("hockey", DQN, "MlpPolicy", {}, {"buffer_size": 100}),
        ("hockey", QRDQN, "MlpPolicy", {}, {"buffer_size": 100}),
        ("hockey", MaskablePPO, None, {}, {}),
    ],
)
def test_a_stable_baselines_model_plays_the_same_as_a_graph(game, algorithm, policy, options, settings):
    envs = VecNormalize(SB3VecEnv(game, 8, illegal="forfeit", **options), norm_obs=bool(policy))
    settings = settings if "buffer_size" in settings else settings | {"n_steps": 8, "n_epochs": 1}
    algorithm(policy or sb3_policy(game), envs, seed=0, **settings).learn(64).save("model")
    envs.save("model_vecnormalize.pkl")
    assert list(export("model.zip", "model.onnx")) == ["observations", "masks"]
    seen = positions(game)
    agreed = load_agent("model.onnx", game).act(*seen) == load_agent("model.zip", game).act(*seen)
    assert agreed.mean() > 0.98  # Rounding may turn a near tie.


def test_a_model_with_a_memory_is_not_exported():
    RecurrentPPO("MlpLstmPolicy", SB3VecEnv("hockey", 1), policy_kwargs={"lstm_hidden_size": 4}).save("model")
    with pytest.raises(InputError, match="a graph has no memory"):
        export("model.zip", "model.onnx")
