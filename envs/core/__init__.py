"""What every game is built from: chance, batched state, observation layout, events and the Game interface."""

from pathlib import Path

from .fingerprint import watch_source

# Every module with compiled code imports this package first.
for _part in ("envs", "agents"):
    watch_source(Path(__file__).parents[2] / _part)
