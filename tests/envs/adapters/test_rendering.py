"""The render modes, through every adapter."""

import pickle
import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

from bordsport.envs.adapters import screen
from bordsport.envs.core.scene import HEIGHT, WIDTH


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """No real window, and no real waiting: the seconds that were asked for."""
    asked = []
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(screen, "time", SimpleNamespace(sleep=asked.append, monotonic=lambda: 100.0))
    return asked


@pytest.fixture
def on_each_backend():
    """Pictures are slow, so only the tests that ask for a `backend` run on both."""


def aec(game, render_mode):
    return import_module(f"bordsport.envs.{game}_v0").env(render_mode=render_mode)


def gym_id(game):
    return f"bordsport/{game.title()}-v0"


def last_legal(masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(axis=-1)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pettingzoos_render_test(game):
    from pettingzoo.test import render_test

    render_test(lambda render_mode: aec(game, render_mode), {"svg": lambda picture: picture.startswith("<svg")})


@pytest.mark.slow
def test_record_video(game, tmp_path):
    from moviepy import VideoFileClip

    env = gymnasium.make(gym_id(game), render_mode="rgb_array")
    with gymnasium.wrappers.RecordVideo(env, tmp_path / "videos", episode_trigger=lambda _: True) as env:
        _, info = env.reset(seed=0)
        for _ in range(3):
            *_, info = env.step(last_legal(info["action_mask"]))
        last = env.unwrapped.render()
    (path,) = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(path) as clip:
        frames = list(clip.iter_frames())
    assert (len(frames), frames[-1].shape) == (4, (HEIGHT, WIDTH, 3))
    assert np.abs(frames[-1].astype(int) - last).mean() < 6


def test_a_batch_draws_each_match_as_it_is_drawn_alone(game, backend):
    rules = {"periods": 1} if game == "hockey" else {"half_length": 2}
    batches = [
        gymnasium.make_vec(gym_id(game), 3, mode, render_mode="svg", opponent="heuristic", backend=backend, **rules)
        for mode in ("vector_entry_point", "sync")
    ]
    for batch in batches:
        masks = batch.reset(seed=5)[1]["action_mask"]
    endings = 0
    for _ in range(25):
        assert batches[0].render() == batches[1].render()
        actions = last_legal(masks)
        for batch in batches:
            _, _, ended, _, info = batch.step(actions)
        masks, endings = info["action_mask"], endings + ended.sum()
    assert endings


def test_sb3_tiles_the_pictures():
    from bordsport.agents.adapters.sb3_vec_env import SB3VecEnv

    env = SB3VecEnv("hockey", 2, render_mode="rgb_array")
    env.reset()
    assert env.render().shape == (2 * HEIGHT, WIDTH, 3)


def test_human_shows_the_same_picture_in_a_window_until_it_is_closed(waits):
    import pygame

    shown, plain = aec("hockey", "human"), aec("hockey", "rgb_array")
    shown.metadata["render_fps"] = 4
    for env in shown, plain:
        env.reset(seed=1)
        env.step(0)
    assert np.array_equal(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), plain.render())
    assert waits == [0, 0.25]
    assert pickle.loads(pickle.dumps(shown)).position() == shown.position()

    pygame.event.post(pygame.event.Event(pygame.QUIT))
    for _ in range(3):
        shown.step(0)
    assert not pygame.display.get_init()
    assert len(waits) == 3


def test_human_shows_the_opponents_plays_in_place_in_a_notebook(monkeypatch):
    made, updates = [], []

    def display(picture, display_id):
        made.append(picture)
        return SimpleNamespace(update=updates.append)

    shell = SimpleNamespace(kernel=object(), execution_count=1)
    notebook = SimpleNamespace(get_ipython=lambda: shell, display=SimpleNamespace(display=display))
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    env = gymnasium.make(gym_id("hockey"), render_mode="human", seat=0)
    env.reset(seed=0, options={"first": 0})
    env.step(0)
    assert (len(made), len(updates)) == (1, 2)
    assert "player_0 discarded" in updates[0]
    shell.execution_count = 2
    env.render()
    assert made[1] == updates[1]


def test_a_copy_draws_the_same_last_play(game):
    env = aec(game, "svg")
    env.reset(seed=2)
    env.step(last_legal(env.last()[0]["action_mask"]))
    assert pickle.loads(pickle.dumps(env)).render() == env.render()


@pytest.mark.parametrize("render_mode", [None, "ansi"])
def test_no_events_are_recorded_when_nothing_is_drawn(game, render_mode, monkeypatch):
    table, single = aec(game, render_mode), gymnasium.make(gym_id(game), render_mode=render_mode)
    step, asked = type(table.game).step, []

    def spy(self, state, actions, events=None):
        asked.append(events)
        step(self, state, actions, events)

    monkeypatch.setattr(type(table.game), "step", spy)
    table.reset(seed=0)
    table.step(last_legal(table.last()[0]["action_mask"]))
    single.step(last_legal(single.reset(seed=0)[1]["action_mask"]))
    assert asked == [None] * max(2, len(asked))


def test_svg_needs_none_of_the_pixel_libraries():
    program = """
import sys
from bordsport.envs import football_v0
env = football_v0.env("svg")
env.reset()
env.render()
print(*{"PIL", "pygame", "resvg_py", "matplotlib"} & sys.modules.keys())
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b""
