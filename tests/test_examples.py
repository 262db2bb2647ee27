"""Each example runs as the manual says, at a small size, and already plays far better than `random`."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from bordsport.agents import match

ROOT = Path(__file__).parents[1]
RATING = re.compile(r"^rated (-?\d+) \(-?\d+ to -?\d+\), (\d+) forfeits$", re.MULTILINE)
SMALL = {
    "expectimax.py": "--steps 20000 --games 200",
    "imitation.py": "--demonstrations 100 --games 200",
    "sb3_ppo.py": "--steps 60000 --num-envs 128 --games 200",
    "self_play.py": "--steps 50000 --num-envs 128 --games 200",
    "tianshou_ppo.py": "--steps 8192 --games 200",
    "torchrl_ppo.py": "--steps 30000 --num-envs 128 --games 200",
}


def rating(name, flags, folder):
    """In a process of its own, since the examples and their frameworks set global state."""
    command = [sys.executable, ROOT / "examples" / name, *flags.split()]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stderr
    ((rated, forfeits),) = RATING.findall(done.stdout)
    assert forfeits == "0"
    return int(rated)


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL)
def test_an_example_plays_well(name, tmp_path):
    """760 is a score of 0.2 against `heuristic`. The examples' networks are rated below 500 before they learn."""
    assert rating(name, SMALL[name], tmp_path) > 760


@pytest.mark.slow
@pytest.mark.parametrize(("game", "steps", "games"), [("hockey", 20_000, 200), ("football", 40_000, 20)])
def test_expectimax_beats_the_same_search_with_untrained_networks(game, steps, games):
    """A rating cannot show that it learns, since the search finds goals even without a value network."""
    example = runpy.run_path(str(ROOT / "examples" / "expectimax.py"))
    torch.manual_seed(0)  # so that these are the networks that training begins with
    untrained, trained = example["Expectimax"](game), example["train"](game, steps, seed=0)
    result = match(game, trained, untrained, games=games, jobs=1)
    assert result.forfeits == (0, 0)
    assert result.ci95[0] > 0.5


def test_every_example_is_tested_and_in_the_manual():
    listed = re.findall(r"python examples/(\w+\.py)", (ROOT / "docs" / "examples.md").read_text(encoding="utf-8"))
    assert {path.name for path in ROOT.glob("examples/*.py")} == set(SMALL) == set(listed)
