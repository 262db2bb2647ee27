import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.agents.analysis import goal_chances
from bordsport.agents.core.random_play import random_decisions
from bordsport.agents.provenance import source_of
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from tests.agents.football.champion.test_champion import OWN, THEIRS, play_turn, table

STORED = Path(__file__).parents[1] / "stored" / "0.1"


@pytest.mark.slow
@pytest.mark.parametrize(("game", "games", "rules"), [("hockey", 400, {}), ("football", 30, {"half_length": 20})])
def test_a_higher_level_wins(game, games, rules):
    for higher, lower in ("level-1", "random"), ("level-5", "level-1"), ("level-9", "level-4"):
        assert match(game, higher, lower, games=games, **rules).score > 0.55


@pytest.mark.parametrize("game", ["hockey", "football"])
def test_the_last_level_is_champion(game):
    found = random_decisions(make_game(game), as_seeds(0)).take(np.arange(40))
    last, champion = (load_agent(name, game).act(found.observe(), found.mask) for name in ("level-10", "champion"))
    assert (last == champion).all()


def test_hockeys_beginner_takes_every_good_shot_that_champion_does():
    found = random_decisions(make_game("hockey"), as_seeds(0, 40))
    seen = found.observe(), found.mask
    early = found.game.layout.read(seen[0], "deck_size") > 6
    good = early & (goal_chances("hockey", *seen)[:, 6] >= 0.76) & (load_agent("champion", "hockey").act(*seen) == 6)
    assert good.sum() > 50
    assert (load_agent("level-1", "hockey").act(*seen)[good] == 6).all()


@pytest.mark.parametrize("minute", range(20, 28))
def test_footballs_beginner_takes_a_loose_ball_and_an_open_goal(minute):
    env = table(pieces=[OWN, ["a11", *THEIRS[1:]]], ball="d9", points=2, minute=minute)
    play_turn(env, load_agent("level-1", "football"))
    assert env.position()["score"] == [1, 0]


def test_a_built_in_name_comes_before_a_folder_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("level-2").mkdir()
    shutil.copytree(STORED / "hockey-run", "level-3")
    with pytest.warns(UserWarning, match="write ./level-3"):
        kinds = [source_of(name, load_agent(name, "hockey")).kind for name in ("level-2", "level-3", "./level-3")]
    assert kinds == ["built-in", "built-in", "run folder"]


def test_there_is_no_eleventh():
    with pytest.raises(InputError, match="level-1 to level-10"):
        load_agent("level-11", "hockey")


def test_they_serve_as_a_curriculum():
    envs = gymnasium.make_vec("bordsport.envs:bordsport/Football-v0", 2, opponent="level-1", half_length=2)
    _, infos = envs.reset(seed=0)
    envs.unwrapped.opponent = "level-2=3,level-3"
    ends = 0
    for _ in range(20):
        *_, ended, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
        ends += ended.sum()
    assert ends > 2
