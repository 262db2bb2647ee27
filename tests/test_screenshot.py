"""docs/screenshot.py follows the training tutorial's steps on the real page."""

import shutil

import pytest
from PIL import Image

from bordsport.agents.hockey import WEIGHTS
from docs.screenshot import PICTURE, RUN, photograph
from tests.scripts.page.browser import lobby_for_a_module


@pytest.mark.slow
def test_the_tutorials_picture_can_be_taken_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(WEIGHTS / "ppo-v0", RUN)
    photograph(lobby_for_a_module(RUN), tmp_path / "page.png")
    with Image.open("page.png") as taken, Image.open(PICTURE) as published:
        assert taken.size == published.size
