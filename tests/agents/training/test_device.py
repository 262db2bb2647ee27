import json

import pytest
import torch

from bordsport.agents import train
from bordsport.agents.training.device import choose_device
from bordsport.envs import InputError


@pytest.fixture
def _gpu_too_old(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with more flags")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", fail)


@pytest.mark.usefixtures("_gpu_too_old")
def test_a_gpu_that_torch_cannot_use_is_refused():
    with pytest.raises(InputError, match=r"cannot use cuda \(CUDA error: no kernel image is available\).*--device cpu"):
        choose_device("cuda")


def test_a_working_gpu_is_used_only_when_it_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.eye(2))
    assert [str(choose_device(name)) for name in ("auto", "cpu", "cuda")] == ["cpu", "cpu", "cuda:0"]


def test_the_chosen_device_is_told_and_stored(tmp_path):
    told = []
    run = train("hockey", out=tmp_path, steps=1, envs=64, eval_games=2, final_games=2, progress=told.append)
    stored = json.loads((tmp_path / "settings.json").read_bytes())
    assert (stored["settings"]["device"], stored["starts"][0]["device"]) == ("auto", "cpu")
    assert told[0].device == run.device == "cpu"
