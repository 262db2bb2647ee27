"""An agent's two files: agent.json says what its network is, and agent.safetensors holds the weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from .files import read_json, write_arrays, write_json

FORMAT, VERSION = "bordsport-agent", 1
DESCRIPTION, WEIGHTS = "agent.json", "agent.safetensors"


def write_agent(
    folder: Path, game: Game[Any], shape: Mapping[str, Any], weights: Mapping[str, Array], steps: int
) -> None:
    """The description is the same all through a run, so the two files agree whenever the run is stopped."""
    write_json(folder / DESCRIPTION, {"format": FORMAT, "version": VERSION, "env": game.version, **shape})
    write_arrays(folder / WEIGHTS, weights, {"steps": steps})


def describe_agent(folder: Path, game: Game[Any]) -> dict[str, Any]:
    described = read_json(folder / DESCRIPTION, FORMAT, VERSION, ("env", "architecture", "width", "critics"))
    if described["env"] != game.version:
        raise InputError(f"the agent in {folder} plays {described['env']}, not {game.version}")
    return described


def misfit(folder: Path) -> InputError:
    return InputError(f"{folder} is damaged: {WEIGHTS} does not fit the network in {DESCRIPTION}")
