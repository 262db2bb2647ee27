"""Networks play on one thread whatever the caller has set, and the caller's setting survives."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from threadpoolctl import ThreadpoolController

from bordsport.agents import SB3VecEnv, load_agent, match
from bordsport.agents.analysis import simulate
from bordsport.agents.core.thread_pools import one_blas_thread, torch_threads
from bordsport.agents.hockey.champion import value
from bordsport.envs import InputError, Simulator

CALLERS = 3  # The caller's own number of threads.
BLAS = ThreadpoolController().select(user_api="blas")


def blas_threads():
    return {library["num_threads"] for library in BLAS.info()}


def play(agent):
    result = match("hockey", agent, "random", games=2, periods=1)
    assert not any(result.forfeits)


@pytest.fixture
def seen_by_layers():
    """The numbers of threads that torch's modules have run on, while the caller's number is `CALLERS`."""
    seen = set()
    hook = torch.nn.modules.module.register_module_forward_pre_hook(lambda *_: seen.add(torch.get_num_threads()))
    with hook, torch_threads(CALLERS):
        yield seen
        assert torch.get_num_threads() == CALLERS


@pytest.fixture
def several_blas_threads():
    with BLAS.limit(limits=CALLERS):
        if blas_threads() != {CALLERS}:
            pytest.skip("this BLAS has no thread pool that can be set")
        yield
        assert blas_threads() == {CALLERS}


@pytest.mark.parametrize("allowed", [None, 2])
@pytest.mark.parametrize("kind", ["ppo", "model", "file", "recurrent"])
def test_a_network_plays_on_one_thread_unless_more_are_allowed(kind, allowed, seen_by_layers, monkeypatch, tmp_path):
    algorithm, policy = (RecurrentPPO, "MlpLstmPolicy") if kind == "recurrent" else (MaskablePPO, "MlpPolicy")
    with torch_threads(1):
        model = algorithm(policy, SB3VecEnv("hockey", 2), device="cpu")
    model.save(tmp_path / "model.zip")
    monkeypatch.setenv("BORDSPORT_NETWORK_THREADS", str(allowed or ""))
    play({"ppo": "ppo", "file": str(tmp_path / "model.zip")}.get(kind, model))
    assert seen_by_layers == {allowed or 1}


def test_so_does_one_that_is_asked_for_its_policy_or_values(seen_by_layers):
    sim, agent = Simulator("hockey"), load_agent("ppo", "hockey")
    states = sim.new([0])
    agent.probabilities(sim.observe(states), sim.legal(states))
    agent.values(sim.observe(states))
    assert seen_by_layers == {1}


def test_the_users_own_code_keeps_the_callers_threads(seen_by_layers):
    play(lambda observation, mask: int(torch.nn.Identity()(mask).argmax()))
    assert seen_by_layers == {CALLERS}


def test_a_bad_number_of_threads_is_refused(monkeypatch):
    monkeypatch.setenv("BORDSPORT_NETWORK_THREADS", "all")
    with pytest.raises(InputError, match="BORDSPORT_NETWORK_THREADS must be a whole number"):
        play("ppo")


@pytest.mark.parametrize("work", [lambda: play("champion"), lambda: simulate("hockey", "random", games=1).adjusted()])
def test_hockeys_value_networks_multiply_on_one_thread(work, several_blas_threads, monkeypatch):
    class Watched:
        """Stands in for numpy in the network's module, and notes the threads whenever the last layer is reached."""

        def __getattr__(self, name):
            if name == "tanh":
                seen.update(blas_threads())
            return getattr(np, name)

    seen = set()
    monkeypatch.setattr(value, "np", Watched())
    work()
    assert seen == {1}


def test_blocks_that_overlap_in_two_threads_leave_the_callers_setting(several_blas_threads):
    entered, first_left = Event(), Event()

    @one_blas_thread()
    def stay_longer():
        entered.set()
        first_left.wait()

    with ThreadPoolExecutor(1) as pool:
        with one_blas_thread():
            second = pool.submit(stay_longer)
            entered.wait()
        first_left.set()
        second.result()
    assert blas_threads() == {CALLERS}


def test_agents_without_a_torch_network_do_not_import_torch():
    program = (
        "import sys; from bordsport.agents import match; "
        "match('hockey', 'champion', 'heuristic', games=2, periods=1); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
