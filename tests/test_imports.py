"""The environments start without the heavy libraries. `make lint` holds the layers of imports."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported(path):
    package = ".".join(["bordsport", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_playing_either_game_imports_nothing_heavy():
    program = """
import sys, gymnasium, bordsport.envs
assert "bordsport.agents" not in sys.modules
for game in "hockey", "football":
    getattr(bordsport.envs, f"{game}_v0").env().reset()
    gymnasium.make(f"bordsport/{game.title()}-v0", opponent="heuristic").reset()
    gymnasium.make_vec(f"bordsport/{game.title()}-v0", 8).reset()
assert not (heavy := sys.modules.keys() & {"torch", "scipy", "numba", "bordsport.agents.arena"}), heavy
"""
    subprocess.run([sys.executable, "-c", program], check=True)
