"""What may befall a match on a cluster. test_ray.py runs this inside its namespace, on two nodes of one CPU each."""

import os
import signal
import threading
import time
import warnings
from pathlib import Path

import pytest
import ray
from ray.util import placement_group, remove_placement_group

from bordsport.agents import match
from bordsport.agents.arena import cluster
from bordsport.agents.arena.workers import WorkerLost, workers
from bordsport.envs import InputError


def act(observations, masks):
    """The last legal action. In a worker, a file's presence makes it end that worker or its node."""
    if os.getpid() != DRIVER:
        if os.path.exists(node := ray.get_runtime_context().get_node_id()):
            os.remove(node)
            os.kill(os.getppid(), signal.SIGKILL)  # the node's raylet
            os._exit(1)
        if os.path.exists("end-one-worker"):
            os.remove("end-one-worker")
            os._exit(1)
        if os.path.exists("end-every-worker"):
            os._exit(1)
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def play(**settings):
    result = match("hockey", act, "heuristic", games=80, batch=10, **settings)
    return result.wins, result.draws, result.goals_for, result.goals_against, result.forfeits


def a_busy_cluster_is_waited_for_and_one_free_cpu_will_do():
    taken, told = [placement_group([{"CPU": 1}]) for _ in range(2)], []
    assert all(group.wait(1800) for group in taken)

    def free_one(message, *_):
        told.append(str(message))
        if "0 of its 2" in told[-1]:
            remove_placement_group(taken[0])

    with warnings.catch_warnings(action="always"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(cluster, "SILENT_WAIT", 1)
        warnings.showwarning = free_one
        while ray.available_resources().get("CPU"):  # Ray's count lags a little
            time.sleep(0.1)
        assert play(ray=True) == EXPECTED
    assert "waiting for a Ray worker; the cluster has 0 of its 2 CPUs free" in told
    remove_placement_group(taken[1])


def a_fault_in_a_task_arrives_as_itself():
    def refuse():
        raise InputError("as it was said")

    with pytest.raises(InputError, match=r"^as it was said$"), workers(None, ray=True) as spread:
        list(spread(refuse, [()]))
    with pytest.raises(InputError, match="cannot be pickled"), workers(None, ray=True) as spread:
        list(spread(print, [(threading.Lock(),)]))


def a_lost_worker_is_replaced():
    Path("end-one-worker").touch()
    with pytest.warns(UserWarning, match="a Ray worker was lost"):
        assert play(ray=True, jobs=1) == EXPECTED


def a_task_that_is_always_lost_gives_a_message_and_the_match_resumes():
    poison, resumed = Path("end-every-worker"), []
    with pytest.raises(WorkerLost, match=r"3 attempts.*--resume goes on"):
        play(ray=True, jobs=1, out="lost", progress=lambda _: poison.touch())
    poison.unlink()
    assert play(ray=True, out="lost", resume=True, progress=resumed.append) == EXPECTED
    assert resumed[0] == 10  # the first batch was kept


def a_lost_node_leaves_its_work_to_the_other():
    (other,) = (node["NodeID"] for node in ray.nodes() if "node:__internal_head__" not in node["Resources"])
    Path(other).touch()
    with pytest.warns(UserWarning, match="a Ray worker was lost"):  # noqa: PT031
        while Path(other).exists():  # until Ray has sent that node a batch
            assert play(ray=True) == EXPECTED


if __name__ == "__main__":
    DRIVER = os.getpid()
    EXPECTED = play()
    ray.init(address="auto")
    a_busy_cluster_is_waited_for_and_one_free_cpu_will_do()
    a_fault_in_a_task_arrives_as_itself()
    a_lost_worker_is_replaced()
    a_task_that_is_always_lost_gives_a_message_and_the_match_resumes()
    a_lost_node_leaves_its_work_to_the_other()
