import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from bordsport.agents import load_agent, sweep
from bordsport.agents.training import run
from bordsport.envs import InputError

TINY = {"steps": 1500, "envs": 64, "rollout": 8, "checkpoints": 2, "eval_games": 10, "final_games": 40}
OPTIONS = {"vary": {"width": [8, 16]}, "seeds": 2, "seed": 5, "rules": {"periods": 1}} | TINY


@pytest.fixture(autouse=True)
def no_pictures_of_single_runs(monkeypatch):
    monkeypatch.setattr("bordsport.agents.training.log.Log.write", lambda _: None)


def timeless(runs):
    return [replace(one, seconds=0) for one in runs]


def test_a_sweep_sums_up_its_runs_and_resumes_without_training_anything_twice(tmp_path, monkeypatch):
    whole = sweep("hockey", out=tmp_path / "whole", **OPTIONS)
    assert [(one.variant, one.seed) for one in whole.runs] == [(f"width={w}", s) for w in (8, 16) for s in (5, 6)]
    assert [load_agent(tmp_path / "whole" / one.folder, "hockey").network.width for one in whole.runs] == [8, 8, 16, 16]
    rows = list(csv.DictReader((tmp_path / "whole/summary.csv").read_text(encoding="utf-8").splitlines()))
    assert len(rows) == 4
    for row in rows:
        scores = [one.scores[row["opponent"]] for one in whole.runs if one.variant == row["variant"]]
        assert [float(row[key]) for key in ("score", "worst", "best")] == [np.mean(scores), min(scores), max(scores)]
    assert (tmp_path / "whole/curves.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "whole/results.json").read_text(encoding="utf-8"))["version"] == 1

    checkpoints, run_learner = [], run.run_learner

    def stopping_midway(*arguments, **options):
        def note(progress):
            if progress.rows and progress.steps:
                checkpoints.append((progress.folder.name, progress.steps))
                if len(checkpoints) == 5:
                    raise KeyboardInterrupt

        return run_learner(*arguments, progress=note, **options)

    monkeypatch.setattr(run, "run_learner", stopping_midway)
    with pytest.raises(KeyboardInterrupt):
        sweep("hockey", out=tmp_path / "parts", **OPTIONS)
    with pytest.raises(InputError, match="differs in steps"):
        sweep("hockey", out=tmp_path / "parts", resume=True, **OPTIONS | {"steps": 2000})
    shutil.copytree(tmp_path / "parts", tmp_path / "anew", ignore=shutil.ignore_patterns("variant-2-seed-5"))
    resumed = sweep("hockey", out=tmp_path / "parts", resume=True, **OPTIONS)
    assert len(checkpoints) == len(set(checkpoints)) == 8
    unbroken = [0, 1, 3]
    assert timeless(resumed.runs[n] for n in unbroken) == timeless(whole.runs[n] for n in unbroken)
    assert timeless(sweep("hockey", out=tmp_path / "anew", resume=True, **OPTIONS).runs) == timeless(whole.runs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"speed": [1]}}, "unknown key 'speed'"),
        ({"vary": {"width": [8, -1]}}, "width must be"),
        ({"vary": {"width": 8}}, "must be a list"),
        ({"vary": {"width": []}}, "not 0"),
        ({"vary": {"width": [8, 8]}}, "twice"),
        ({"vary": {"seed": [1, 2]}}, "number of seeds"),
        ({"vary": {"steps": [1, 2]}}, "both varied and set"),
        ({"vary": {"opponent": ["random", "pele"]}}, "unknown hockey agent 'pele'"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": 600}, "1,000 runs, not 1,200"),
    ],
)
def test_bad_input_is_refused_before_the_first_run(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        sweep("hockey", out=tmp_path / "out", **OPTIONS | options)
    assert not (tmp_path / "out").exists()
