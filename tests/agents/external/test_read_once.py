"""An agent is read once: what plays, in any process, is what the result names."""

import copy
import importlib
import inspect
import json
import os
import pickle
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import psutil
import pytest
from stable_baselines3 import PPO

from bordsport.agents import SB3VecEnv, load_agent, match, sweep, train
from bordsport.agents.arena import benchmark
from bordsport.agents.core.user_code import UserCode
from bordsport.agents.provenance import change, source_of
from bordsport.agents.storage.digests import weights_digest
from bordsport.envs import InputError, make_game
from tests.agents.training.test_learners import NETWORK

GAME = make_game("hockey", periods=1)
STORED = Path(__file__).parents[2] / "stored"
SHOOTER = "def act(seen, mask):\n    return 6 if mask[6] and seen[0] >= LEAST else int(mask[:6].nonzero()[0][-1])\n"
SHOOTS, NEVER_SHOOTS = "LEAST = 9\n", "LEAST = 99\n"
TINY = {"steps": 500, "envs": 64, "rollout": 8, "checkpoints": 1, "eval_games": 2, "final_games": 2}


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    for name in "mine", "helper":
        sys.modules.pop(name, None)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    importlib.invalidate_caches()


def play(agent, **options):
    return match(GAME, agent, "heuristic", **{"games": 40, "batch": 4} | options)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("mine.py:act", {"mine.py": f"from helper import LEAST\n{SHOOTER}", "helper.py": SHOOTS}),
        ("mine:act", {"mine.py": f"from helper import LEAST\n{SHOOTER}", "helper.py": SHOOTS}),
        (
            "club.bots.mine:act",
            {"club/bots/mine.py": f"from ..helper import LEAST\n{SHOOTER}", "club/helper.py": SHOOTS},
        ),
        (
            "mine.py:act",
            {"mine.py": "def act(*shown):\n    import helper\n    return helper.act(*shown)", "helper.py": SHOOTS},
        ),
    ],
    ids=["file", "module", "namespace package", "imported when called"],
)
def test_code_that_is_edited_during_a_match_plays_as_it_was_in_every_worker(name, files):
    helper = list(files)[1]
    write(files | {helper: SHOOTS + SHOOTER})
    before = play(name)
    edited = play(name, jobs=2, progress=lambda _: write({helper: NEVER_SHOOTS + SHOOTER}))
    assert (edited, edited.provenance) == (before, before.provenance)
    for jobs in 1, 2:
        after = play(name, jobs=jobs)
        assert (before.goals_for > 0, after.goals_for, after.forfeits) == (True, 0, (0, 0))
        assert after.provenance != before.provenance


def test_a_name_means_the_file_even_if_an_older_version_has_been_imported():
    write({"mine.py": NEVER_SHOOTS + SHOOTER})
    imported = importlib.import_module("mine")
    write({"mine.py": SHOOTS + SHOOTER})
    assert play("mine:act").goals_for > 0
    assert (sys.modules["mine"], imported.LEAST) == (imported, 99)


def test_a_function_reaches_the_workers_as_it_is_in_memory():
    write({"mine.py": NEVER_SHOOTS + SHOOTER})
    (imported := importlib.import_module("mine")).LEAST = 9
    assert play(imported.act, jobs=2) == play(imported.act) != play("mine:act")


def test_two_agents_each_have_their_own_helper_module():
    for folder, helper in ("a", SHOOTS), ("b", NEVER_SHOOTS):
        write({f"{folder}/agent.py": f"from helper import LEAST\n{SHOOTER}", f"{folder}/helper.py": helper})
    result = match(GAME, "a/agent.py:act", "b/agent.py:act", games=20)
    assert result.goals_for > result.goals_against == 0


SPAWNS = """
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
pool = ProcessPoolExecutor(1, get_context("spawn"))
def last(mask):
    return int(mask.nonzero()[0][-1])
def act(seen, mask):
    return pool.submit(last, mask).result()
"""


@pytest.mark.slow
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_file_may_spawn_processes_and_leave_its_pool_open(jobs):
    write({"bots/mine.py": SPAWNS})
    command = ["match", "hockey", "bots/mine.py:act", "random", "--games", "2", "--jobs", jobs, "--json"]
    printed = subprocess.check_output([sys.executable, "-m", "bordsport.scripts.cli", *command], timeout=600)
    assert json.loads(printed)["forfeits"] == [0, 0]


def test_a_file_has_its_usual_module_name_unless_an_import_would_find_another():
    files = ["a/twin.py", "b/twin.py", "a/random.py", "a/pytest.py"]
    write(dict.fromkeys(files, ""))
    names = [UserCode.load(file, Path.cwd()).attribute("__name__") for file in files]
    assert [name == Path(file).stem for name, file in zip(names, files, strict=True)] == [True, False, False, False]


def test_a_file_can_import_the_name_that_it_had_beside_a_namesake():
    """numba's cache stores a function's module by name, and imports it when it is loaded."""
    write({"a/twin.py": "", "b/twin.py": ""})
    UserCode.load("a/twin.py", Path.cwd())
    earlier = UserCode.load("b/twin.py", Path.cwd()).attribute("__name__")
    os.remove("a/twin.py")
    code = UserCode.load("twin.py", Path("b").absolute())
    with code:
        assert (code.attribute("__name__"), importlib.import_module(earlier).__file__) == ("twin", str(code.file))


@pytest.mark.slow
@pytest.mark.parametrize("read", ["int(open('least.txt').read())", "__import__('numpy').loadtxt('least.txt')"])
def test_a_data_file_that_has_changed_before_a_worker_reads_it_is_refused(read):
    write({"mine.py": f"LEAST = {read}\n{SHOOTER}", "least.txt": "9"})
    agent = load_agent("mine.py:act", GAME)
    write({"least.txt": "99"})
    assert play(agent).goals_for > 0
    with pytest.raises(InputError, match=r"least\.txt has changed since"):
        play(agent, jobs=2)


@pytest.mark.parametrize("stored", ["0.2/hockey.zip", "0.2/hockey.onnx", "0.1/hockey-run"])
def test_stored_weights_are_not_read_again(stored):
    source, name = STORED / stored, Path(stored).name
    (shutil.copytree if source.is_dir() else shutil.copy)(source, name)
    agent = load_agent(name, "hockey")
    expected = match("hockey", agent, "heuristic", games=20)
    (shutil.rmtree if source.is_dir() else os.remove)(name)
    assert match("hockey", pickle.loads(pickle.dumps(agent)), "heuristic", games=20) == expected


def test_machine_code_that_an_agent_caches_is_not_among_its_files():
    write({"mine.py": f"open('act.nbi').close()\n{SHOOTS}{SHOOTER}", "act.nbi": ""})
    assert list(play("mine.py:act").provenance["agents"][0]["files"]) == ["mine.py"]


class Counting:
    def for_new_match(self):
        asked = []

        def act(observation, mask):
            asked.append(observation)
            return np.flatnonzero(mask)[len(asked) % mask.sum()]

        return act


def dicey(observation, mask):
    return np.random.choice(np.flatnonzero(mask))  # noqa: NPY002


def begun(opponent):
    env = gymnasium.make("bordsport.envs:bordsport/Hockey-v0", opponent=opponent)
    env.reset(seed=3)
    go_on(env, 5)
    return env


def go_on(env, steps=20):
    return [env.step(0)[0].tolist() for _ in range(steps)]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("opponent", [Counting(), dicey])
def test_a_copy_of_an_env_goes_on_alike_and_leaves_the_original_alone(duplicate, opponent):
    env = begun(opponent)
    assert go_on(duplicate(env)) == go_on(env) == go_on(begun(opponent))


@pytest.mark.slow
def test_a_slow_first_call_is_not_counted():
    slow = "import functools, time\nwarm_up = functools.cache(lambda: time.sleep(6))\n"
    write({"mine.py": f"{slow}def act(seen, mask):\n    warm_up()\n    print('thinking')\n    return 0"})
    assert play("mine.py:act", games=2, move_time=4).forfeits == (0, 0)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="a worker tells by its parent's id")
@pytest.mark.parametrize("options", ["jobs=3", "move_time=1000"])
def test_no_process_outlives_a_killed_command(options):
    hangs = "    if os.getppid() != int(os.environ['TESTER']):\n        open('hung', 'w')\n        time.sleep(1000)\n"
    write({"mine.py": f"import os, time\ndef act(seen, mask):\n{hangs}    return 0"})
    program = f"from bordsport.agents import match; match('hockey', 'mine.py:act', 'random', games=2, {options})"
    with subprocess.Popen([sys.executable, "-c", program], env=os.environ | {"TESTER": str(os.getpid())}) as command:
        while not os.path.exists("hung"):
            assert command.poll() is None
            time.sleep(0.05)
        children = [child for child in psutil.Process(command.pid).children() if "tracker" not in str(child.cmdline())]
        command.kill()

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 120
    while (alive := list(filter(is_alive, children))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for child in alive:
        child.kill()
    assert (bool(children), alive) == (True, [])


@pytest.mark.slow
def test_a_model_built_from_the_users_own_class_reaches_the_workers():
    write({"mine.py": "import torch\nclass Bent(torch.nn.Tanh):\n    pass"})
    own = {"activation_fn": importlib.import_module("mine").Bent}
    PPO("MlpPolicy", SB3VecEnv(GAME, 1), n_steps=64, policy_kwargs=own, seed=0).save("model")
    assert play("model.zip", jobs=2, progress=lambda _: write({"mine.py": ""})) == play("model.zip")


@pytest.mark.slow
def test_a_network_that_is_given_as_a_class_is_not_imported_again():
    write({"mine.py": NETWORK})
    given = importlib.import_module("mine").Net
    write({"mine.py": "raise RuntimeError"})
    assert train(GAME, out="run", network=given, **TINY).steps >= 500
    assert len(sweep(GAME, out="sweep", network=given, seeds=1, jobs=2, **TINY).runs) == 1


def test_a_package_reads_its_resources():
    least = "from importlib.resources import files\nLEAST = int((files(__package__) / 'least.txt').read_text())\n"
    write({"club/__init__.py": "", "club/least.txt": "9", "club/mine.py": least + SHOOTER})
    result = play("club.mine:act")
    assert (result.goals_for > 0, "least.txt" in result.provenance["agents"][0]["files"]) == (True, True)


def test_a_bare_folder_hides_no_package_of_its_name():
    write({"mine/src/mine/__init__.py": SHOOTS + SHOOTER})
    sys.path.insert(1, str(Path("mine/src").absolute()))  # Other tests leave folders with a mine.py at the end.
    assert play("mine:act").goals_for > 0


def test_an_agent_that_picks_the_latest_checkpoint_is_not_loaded_again_with_a_later_one():
    latest = "class Bot:\n    def __init__(self):\n        open(max(glob.glob('step-*.bin'))).close()\n"
    write({"mine.py": f"import glob\n{latest}    def act(self, seen, mask):\n        return 0", "step-1.bin": "1"})
    sent = pickle.dumps(load_agent("mine.py:Bot", GAME))
    assert play(pickle.loads(sent)).forfeits == (0, 0)
    write({"step-2.bin": "2"})
    with pytest.raises(InputError, match=r"now reads step-2\.bin"):
        pickle.loads(sent)


def test_a_copy_of_an_env_shares_the_global_variables_of_its_opponents_memory():
    counting = inspect.getsource(Counting).replace("asked.append(observation)", "asked.append(LOCK.locked())")
    write({"mine.py": f"import threading, numpy as np\nLOCK = threading.Lock()\n{counting}"})
    env = begun("mine.py:Counting")
    assert go_on(copy.deepcopy(env)) == go_on(env)


def test_a_graph_with_its_weights_in_another_file_resumes_what_release_0_2_began():
    graph = onnx.load(STORED / "0.2/hockey.onnx")
    onnx.save(graph, "mine.onnx", save_as_external_data=True, location="mine.data")
    agent = load_agent("mine.onnx", "hockey")
    now = source_of("mine.onnx", agent)
    in_0_2 = weights_digest({"graph": np.frombuffer(Path("mine.onnx").read_bytes(), np.uint8)})
    assert in_0_2 != now.weights
    assert change(replace(now, weights=in_0_2), now, agent) is None
    assert change(replace(now, weights="another"), now, agent) == "its weights have changed"


def test_a_run_records_its_networks_code_and_tells_when_that_has_changed():
    write({"mine.py": NETWORK})
    run = train(GAME, out="run", network="mine.py:Net", **TINY)
    digest = run.provenance["agents"][-1]["files"]["mine.py"]
    assert play(run.agent, out="match").provenance["agents"][0]["files"] == {"mine.py": digest}
    write({"mine.py": NETWORK.replace("outputs[:, -1]", "-outputs[:, -1]")})
    with pytest.raises(InputError, match=r"mine\.py has changed"):
        play(run.agent, out="match", resume=True)
    with pytest.warns(UserWarning, match="the code of the network mine.py:Net has changed"):
        resumed = train(GAME, out="run", resume=True).provenance
    assert (len(resumed["notes"]), resumed["agents"][-1]["files"]["mine.py"] == digest) == (1, False)


@pytest.mark.slow
def test_a_sweep_rates_the_network_that_it_trained(monkeypatch):
    def spoil(*_):
        write({"mine.py": "raise RuntimeError"})

    monkeypatch.setattr(benchmark, "rate", partial(benchmark.rate, games=20))
    write({"mine.py": NETWORK})
    result = sweep("hockey", out="sweep", network="mine.py:Net", seeds=1, rate=True, progress=spoil, **TINY)
    rated = result.ratings["all runs"].provenance["agents"][0]
    assert rated["files"] == result.provenance["agents"][-1]["files"] != {}


def test_our_own_source_is_not_among_an_agents_files_even_by_a_relative_path():
    ours = os.path.relpath(Path(inspect.getfile(make_game)).parent / "core/compiled/chance.py")  # as numba opens it
    write({"mine.py": f"open({ours!r}).close()\n{SHOOTS}{SHOOTER}"})
    agent = load_agent("mine.py:act", GAME)
    now = source_of("mine.py:act", agent)
    assert list(now.files) == ["mine.py"]
    assert change(replace(now, files=now.files | {Path(ours).as_posix(): "as in 0.2"}), now, agent) is None
