import shutil

import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.agents.hockey import CHAMPION
from bordsport.agents.hockey.champion.agents import Champion
from bordsport.agents.hockey.champion.table import integers, lead
from bordsport.agents.storage.files import read_arrays, write_arrays
from bordsport.envs import InputError
from bordsport.envs.hockey.game import Hockey
from tests.agents.hockey.positions import decisions
from tests.agents.training.learners import train_hockey_champion

GAME = Hockey()


def test_the_network_alone_is_close_to_the_exact_endgame():
    observations, masks, _ = decisions("heuristic", 300, periods=1)
    champion = Champion(GAME, 0, CHAMPION, exact_deck=5)
    rows = champion.exact(observations) & (abs(lead(observations)) <= 1) & (integers(observations, "deck_size") > 1)
    miss = champion.estimate(observations[rows], masks[rows])[0] - champion.preferences(observations[rows], masks[rows])
    assert np.nanmean(abs(miss)) < 0.01


def test_a_short_training_from_nothing_learns_to_play(tmp_path):
    brief = {"steps": 20_000, "matches": 20, "checkpoints": 1, "eval_games": 2, "final_games": 2}
    run = train_hockey_champion(out=tmp_path, start_from="nothing", learning_rate=0.003, seed=1, **brief)
    learnt = Champion(GAME, 0, run.folder, exact_deck=0)
    assert match(GAME, learnt, "random", games=400).score > 0.85  # Untrained, it scores about 0.6.


def test_a_run_starts_from_the_shipped_champion_and_plays_as_one(tmp_path):
    run = train_hockey_champion(out=tmp_path, steps=1, matches=2, learning_rate=0, eval_games=2, final_games=2)
    observations, masks, _ = decisions("heuristic", 3, periods=1)
    ours, shipped = load_agent(run.agent, GAME), load_agent("champion", GAME)
    np.testing.assert_equal(ours.weights(), shipped.weights())
    assert ours.act(observations, masks).tolist() == shipped.act(observations, masks).tolist()


def test_weights_that_are_damaged_or_for_another_version_of_the_game_are_refused(tmp_path):
    folder = shutil.copytree(CHAMPION, tmp_path / "copy")
    path, description = folder / "agent.safetensors", folder / "agent.json"
    arrays, content = read_arrays(path)[0], path.read_bytes()
    write_arrays(path, arrays | {"biases.0": arrays["biases.0"][:-1]}, {})
    with pytest.raises(InputError, match="does not fit the network"):
        Champion(GAME, 0, folder)
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(InputError, match="checksum"):
        Champion(GAME, 0, folder)
    description.write_text(description.read_text().replace("hockey_v0", "hockey_v9"))
    with pytest.raises(InputError, match="plays hockey_v9"):
        Champion(GAME, 0, folder)
