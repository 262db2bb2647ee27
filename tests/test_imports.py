"""Imports run one way, from scripts to agents to envs, and the environments do without torch."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imported(path):
    package = ".".join(["bordsport", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("agents", ("bordsport.scripts",)),
        ("envs", ("bordsport.scripts", "bordsport.agents", "torch", "stable_baselines3", "sb3_contrib")),
        ("envs/core", ("bordsport.envs.adapters", "bordsport.envs.hockey", "bordsport.envs.football")),
        ("envs/hockey", ("bordsport.envs.adapters", "bordsport.envs.football", "gymnasium", "pettingzoo")),
        ("envs/football", ("bordsport.envs.adapters", "bordsport.envs.hockey", "gymnasium", "pettingzoo")),
    ],
)
def test_imports_run_one_way(folder, barred):
    imports = [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imported(path)]
    assert imports
    assert [(file, name) for file, name in imports if name.startswith(barred)] == []


def test_playing_either_game_never_imports_torch():
    program = """
import sys, gymnasium, bordsport.envs
assert "bordsport.agents" not in sys.modules
for game in "hockey", "football":
    getattr(bordsport.envs, f"{game}_v0").env().reset()
    gymnasium.make(f"bordsport/{game.title()}-v0", opponent="heuristic").reset()
    gymnasium.make_vec(f"bordsport/{game.title()}-v0", 8).reset()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
