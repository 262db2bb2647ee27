"""`bordsport replay --gif`."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence
from typer.testing import CliRunner

from bordsport.envs import InputError, football_v0, hockey_v0
from bordsport.envs.records import record_match
from bordsport.scripts import film
from bordsport.scripts.cli import app


def recorded(module, folder):
    """A file with the first four moves of a match, and the environment's frames of them."""
    env = module.env("rgb_array")
    env.reset(seed=4)
    actions, frames = [], [env.render()]
    for _ in range(4):
        actions.append(np.flatnonzero(env.last()[0]["action_mask"])[-1])
        env.step(actions[-1])
        frames.append(env.render())
    (folder / "match.jsonl").write_text(record_match(env.game, 4, actions).to_json())
    return frames


def replay(*arguments):
    return CliRunner().invoke(app, ["replay", "match.jsonl", *arguments], catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("module", "flags", "moves"), [(hockey_v0, [], range(5)), (football_v0, ["--moves", "1-2"], [1, 2])]
)
def test_the_gif_has_the_environments_frames(module, flags, moves, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frames = recorded(module, tmp_path)
    assert json.loads(replay("--gif", "match.gif", "--json", *flags)) == {"gif": "match.gif", "frames": len(moves)}
    with Image.open("match.gif") as gif:
        for move, frame in zip(moves, ImageSequence.Iterator(gif), strict=True):
            errors = [np.abs(np.array(frame.convert("RGB"), int) - other).mean() for other in frames]
            assert np.argmin(errors) == move
            assert errors[move] < 3
            assert frame.info["duration"] == (4000 if move == moves[-1] else 700)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--gif", "match.jsonl"], "must end in .gif"),
        (["--gif", "a.gif", "--moves", "2-9"], "within this match's 0-4"),
        (["--gif", "a.gif", "--moves", "3-2"], "FROM-TO"),
        (["--gif", "a.gif", "--moves", "all"], "FROM-TO"),
        (["--gif", "a.gif"], "may have 4 frames, not 5"),
        (["--gif", "a.gif", "--check"], "neither --check"),
        (["--moves", "1-2"], "only with --gif"),
    ],
)
def test_bad_flags_write_nothing(flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(film, "MAX_FRAMES", 4)
    line = record_match(hockey_v0.env().game, 0, [0] * 4).to_json()
    (tmp_path / "match.jsonl").write_text(line)
    with pytest.raises(InputError, match=message):
        replay(*flags)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [line]
