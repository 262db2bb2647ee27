import shutil

import numpy as np
import pytest

from bordsport.agents import match
from bordsport.agents.hockey.champion.agents import SHIPPED, Champion
from bordsport.agents.hockey.champion.table import integers, lead
from bordsport.agents.hockey.champion.training import train
from bordsport.agents.storage.files import read_arrays, write_arrays
from bordsport.envs import InputError
from bordsport.envs.hockey.game import Hockey
from tests.agents.hockey.positions import decisions

GAME = Hockey()


def test_the_network_alone_is_close_to_the_exact_endgame():
    observations, masks, _ = decisions("heuristic", 300, periods=1)
    champion = Champion(GAME, exact_deck=5)
    rows = champion.exact(observations) & (abs(lead(observations)) <= 1) & (integers(observations, "deck_size") > 1)
    miss = champion.estimate(observations[rows], masks[rows])[0] - champion.preferences(observations[rows], masks[rows])
    assert np.nanmean(abs(miss)) < 0.01


def test_a_short_training_learns_to_play_and_says_how_it_was_made(tmp_path):
    train(tmp_path / "net", rounds=12, matches_a_round=20, seed=1)
    learnt = Champion(GAME, folder=tmp_path / "net", exact_deck=0)
    assert match(GAME, learnt, "random", games=400).score > 0.85
    assert read_arrays(tmp_path / "net/agent.safetensors")[1]["command"].endswith("--matches-a-round 20 --seed 1")


def test_weights_that_are_damaged_or_for_another_version_of_the_game_are_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "copy")
    path, description = folder / "agent.safetensors", folder / "agent.json"
    arrays, content = read_arrays(path)[0], path.read_bytes()
    write_arrays(path, arrays | {"biases.0": arrays["biases.0"][:-1]}, {})
    with pytest.raises(InputError, match="does not fit the network"):
        Champion(GAME, folder=folder)
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(InputError, match="checksum"):
        Champion(GAME, folder=folder)
    description.write_text(description.read_text().replace("hockey_v0", "hockey_v9"))
    with pytest.raises(InputError, match="plays hockey_v9"):
        Champion(GAME, folder=folder)
