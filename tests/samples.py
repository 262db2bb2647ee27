"""Helpers for the tests of the samples in `stored/`, which has a folder for each release."""

import csv
import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.storage.files import read_arrays
from bordsport.envs import InputError


def work_in_a_copy(samples, tmp_path, monkeypatch):
    """Make a copy of a release's folder the working folder, and unpack each NAME.tar.xz there into NAME."""
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "stored"))
    for path in samples.glob("*.tar.xz"):
        with tarfile.open(path) as packed:
            packed.extractall(path.name.removesuffix(".tar.xz"), filter="data")


def data(path, *without):
    """A JSON file without some keys, and with fractions rounded, as their last digits depend on the platform."""
    return json.loads(
        Path(path).read_bytes(),
        object_hook=lambda found: {key: value for key, value in found.items() if key not in without},
        parse_float=lambda text: round(float(text), 4),
    )


def holds(new, old):
    """Whether `new` has all that `old` has. A later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))
    return [{key: round(cell, 4) if isinstance(cell, float) else cell for key, cell in row.items()} for row in rows]


def assert_it_decides_as_it_did(game, name):
    """Check an agent against its 40 decisions in decisions.npz."""
    with np.load("decisions.npz") as stored:
        observations, masks, actions = (stored[f"{name}/{part}"] for part in ("observations", "masks", "actions"))
    assert len(actions) == 40
    assert np.count_nonzero(load_agent(name, game).act(observations, masks) != actions) <= 1  # in a near tie


def assert_the_run_resumes(folder, resume):
    """Check that `resume` makes a finished run's agent and log again from its checkpoint, and can lengthen it."""
    weights, log, settings = (Path(folder, name) for name in ("agent.safetensors", "progress.csv", "settings.json"))
    before = read_arrays(weights), table(log), data(settings, "starts", "sources", "notes")
    weights.unlink()
    log.unlink()
    run = resume()
    np.testing.assert_equal(read_arrays(weights), before[0])
    assert holds(table(log), before[1])
    assert holds(data(settings), before[2])

    longer = resume(steps=run.steps + 1)
    assert longer.steps > run.steps
    assert longer.log[: len(run.log)] == run.log


def assert_a_later_version_is_refused(file, stated, opening, message=r"version\b.*\b9\b"):
    """Change the version at the end of the bytes `stated` to 9, and check that `opening` then refuses the file."""
    Path(file).write_bytes(Path(file).read_bytes().replace(stated, stated[:-1] + b"9"))
    with pytest.raises(InputError, match=message):
        opening()
