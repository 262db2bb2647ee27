"""New weights for today's agents move neither the `-v0` agents nor the luck that `rate` takes out."""

import re
import shutil
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.analysis.review import judge_for
from bordsport.agents.core import catalog
from bordsport.agents.core.luck import luck_by_move
from bordsport.agents.storage.digests import weights_digest
from bordsport.agents.storage.files import read_arrays, write_arrays
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches

# Stored ratings hold these digests, and resume only while they stay.
FROZEN = {
    "hockey": {"level-2-v0": "576178ec0976", "ppo-v0": "0276947d8b49", "champion-v0": "576178ec0976"},
    "football": {
        "level-1-v0": "99b64da9e366",
        "ppo-v0": "1716f61ea37c",
        "staller-v0": "99b64da9e366",
        "champion-v0": "99b64da9e366",
    },
}


def digests(game):
    found = {name: weights_digest(load_agent(name, game).weights()) for name in catalog.built_in_agents(game)}
    return {name: digest for name, digest in found.items() if digest} | {
        "judge": weights_digest(judge_for(game).weights())
    }


def luck(game):
    matches, actions = Matches(game, as_seeds(0, 4)), []
    for _ in range(12):
        actions.append(matches.mask.argmax(axis=1))
        matches.play(actions[-1])
    return luck_by_move(game, as_seeds(0, 4), np.stack(actions, axis=1))


def ship_other_weights(game, constant, folder, monkeypatch):
    """Do as the model card says: put new weights in a new folder, and name it in the game's `__init__.py`."""
    package = import_module(f"bordsport.agents.{game.name}")
    old = getattr(package, constant)
    arrays, notes = read_arrays(shutil.copytree(old, folder) / "agent.safetensors")
    write_arrays(folder / "agent.safetensors", {name: array / 2 for name, array in arrays.items()}, notes)

    line = f"{constant} = Path({str(folder)!r})"
    source = re.sub(rf"^{constant} = .*", lambda _: line, Path(package.__file__).read_text("utf-8"), flags=re.M)
    monkeypatch.setattr(catalog, "_CATALOGS", dict(catalog._CATALOGS))
    exec(source, dict(vars(package)))
    for name, module in list(sys.modules.items()):  # those that have imported the constant
        if name.startswith(package.__name__) and constant in vars(module):
            monkeypatch.setattr(module, constant, folder)


@pytest.mark.parametrize(("name", "constant"), [("hockey", "CHAMPION"), ("hockey", "PPO"), ("football", "CHAMPION")])
def test_new_weights_change_todays_agents_alone(name, constant, tmp_path, monkeypatch):
    game = make_game(name).fastest()
    before, luck_before = digests(game), luck(game)
    ship_other_weights(game, constant, tmp_path / "better", monkeypatch)
    after = digests(game)

    assert {agent: digest for agent, digest in after.items() if agent.endswith("-v0")} == FROZEN[name]
    champions = {agent for agent in before if not agent.endswith("-v0")} - {"ppo"}
    assert champions >= {"champion", "level-1", "level-10", "judge"}
    changed = {agent for agent in before if after[agent] != before[agent]}
    assert changed == (champions if constant == "CHAMPION" else {"ppo"})
    assert luck_before.any()
    np.testing.assert_array_equal(luck(game), luck_before)
