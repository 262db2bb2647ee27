"""Each example runs as the manual says, at a small size, and already plays far better than `random`."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.agents.analysis import goal_chances, simulate

ROOT = Path(__file__).parents[1]
RATING = re.compile(r"^rated (-?\d+) \(-?\d+ to -?\d+\), (\d+) forfeits$", re.MULTILINE)
SMALL = {
    "imitation.py": "--demonstrations 100 --games 200",
    "sb3_ppo.py": "--steps 60000 --num-envs 128 --games 200",
    "search.py": "--worlds 32 --games 60",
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


@pytest.mark.parametrize("name", SMALL)
def test_an_example_plays_well(name, tmp_path):
    """760 is a score of 0.2 against `heuristic`. The examples' networks are rated below 500 before they learn."""
    assert rating(name, SMALL[name], tmp_path) > 760


def test_the_search_plays_football_too(tmp_path):
    """`random` is rated about -250 and `heuristic` 1000, and 14 games measure a rating to within about 250."""
    assert rating("search.py", "--game football --worlds 2 --depth 1 --games 14", tmp_path) > 500


@pytest.mark.parametrize("game", ["hockey", "football"])
def test_the_search_finds_a_good_shot_that_its_policy_would_miss(game):
    """The ratings cannot show this, since `heuristic` reaches them with no search at all."""
    search = runpy.run_path(str(ROOT / "examples" / "search.py"))["Search"](game, worlds=400, depth=0)
    search.policy = load_agent("random", search.game)
    data = simulate(game, "heuristic", games=2).arrays()
    probabilities = goal_chances(game, data.observations, data.masks)
    is_penalty = probabilities[:, 0] > 0  # Its kick comes several decisions later, beyond this search's depth.
    rows = np.flatnonzero((probabilities.max(axis=1) >= 0.3) & ~is_penalty)[:8]
    chosen = search.act(data.observations[rows], data.masks[rows])
    assert len(rows) >= 4
    assert (probabilities[rows, chosen] > probabilities[rows].max(axis=1) - 0.1).all()


def test_the_search_plays_alike_in_any_batch(tmp_path):
    search = runpy.run_path(str(ROOT / "examples" / "search.py"))["Search"]("hockey", worlds=4, depth=4)
    for batch in (2, 8):
        result = match("hockey", search, "heuristic", games=8, batch=batch, records=tmp_path / str(batch))
        assert result.forfeits == (0, 0)
    assert (tmp_path / "2").read_bytes() == (tmp_path / "8").read_bytes()


def test_every_example_is_tested_and_in_the_manual():
    listed = re.findall(r"python examples/(\w+\.py)", (ROOT / "docs" / "examples.md").read_text(encoding="utf-8"))
    assert {path.name for path in ROOT.glob("examples/*.py")} == set(SMALL) == set(listed)
