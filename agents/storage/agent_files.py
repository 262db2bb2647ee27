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
    """Write an agent into `folder`, which is made if need be. `shape` has its "architecture", "width" and "critics".

    The description is the same all through a run, so the two files agree whenever the run is stopped.
    """
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / DESCRIPTION, {"format": FORMAT, "version": VERSION, "env": game.version, **shape})
    write_arrays(folder / WEIGHTS, weights, {"steps": steps})


def describe_agent(folder: Path, game: Game[Any]) -> dict[str, Any]:
    """Return what agent.json holds. Raise InputError if it is damaged, or is for another game or env version."""
    described = read_json(folder / DESCRIPTION, FORMAT, VERSION, ("env", "architecture", "width", "critics"))
    if described["env"] != game.version:
        raise InputError(f"the agent in {folder} plays {described['env']}, not {game.version}")
    return described


def misfit(folder: Path) -> InputError:
    """Return the error for weights that do not fit the network that is described beside them."""
    return InputError(f"{folder} is damaged: {WEIGHTS} does not fit the network in {DESCRIPTION}")
