"""Agents by name."""

import re
import warnings
from functools import partial
from os import PathLike, fspath
from os.path import expanduser, isdir, isfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ..envs.core.checks import InputError
from ..envs.core.game import Game
from ..envs.games import make_game
from .core.agent import Agent
from .core.catalog import RANDOM, Entry, catalog_for
from .external.agent import ExternalAgent, checked_for, is_ours
from .external.imported import Imported, is_outside_name, model_file
from .storage.agent_files import DESCRIPTION, describe_agent


def built_in_agents(game: str | Game[Any]) -> dict[str, Entry]:
    catalog = catalog_for(game)
    return {"random": RANDOM, **catalog.agents, **catalog.newer_agents}


def load_agent(name: str | PathLike[str], game: str | Game[Any], seed: int = 0, **rules: Any) -> Agent:
    """An agent for `game`, whose `act(observations, masks)` gives actions.

    `name` is a built-in agent, a run folder, an .onnx file, "module:attribute", "file.py:attribute" or an SB3 .zip
    file; the last three run code. So does "RUN@file.py:Class", a run with a network of the user's own. `rules` are the
    game's options, which must be those of the matches that it is to play. A folder with a built-in agent's name is
    given as a Path, or as "./ppo".
    """
    game = make_game(game, **rules)
    if not isinstance(name, str | PathLike):
        raise InputError(f"an agent is given by its name or path, not as {type(name).__name__}")
    text = fspath(name)
    if isinstance(name, str) and is_built_in(text, game):
        if _is_on_disk(text):
            warnings.warn(f"{text} is the built-in agent; for your own of that name, write ./{text}", stacklevel=2)
        return built_in(text.lower(), game, seed)
    folder, outside = expanduser(text), is_outside_name(text, Path.cwd())
    if isdir(folder) and (not outside or isfile(Path(folder, DESCRIPTION))):
        return _from_run(Path(folder), game, seed)
    if named := run_and_network(text):
        return _from_run(Path(expanduser(named[0])), game, seed, named[1])
    if outside:
        return Imported(game, seed, text, Path.cwd())
    known = re.sub(r"(level-1), .*(level-10)", r"\1 to \2", ", ".join(built_in_agents(game)))
    raise InputError(f"unknown {game.name} agent {text!r}: use {known}, a run folder, FILE.onnx or module:attribute")


def run_and_network(name: str) -> tuple[str, str] | None:
    """The two parts of "RUN@NETWORK". Either may have an @ of its own."""
    parts = ((name[:place], name[place + 1 :]) for place, letter in enumerate(name) if letter == "@")
    return next((pair for pair in parts if isfile(Path(expanduser(pair[0]), DESCRIPTION))), None)


def is_built_in(name: str, game: str | Game[Any]) -> bool:
    """Whether `load_agent` takes this text for a built-in agent, which for most holds even if a folder has its name."""
    base = name.lower().partition(":")[0]
    if base in catalog_for(game).newer_agents:
        return not _is_on_disk(name) and not (":" in name and is_outside_name(name, Path.cwd()))
    return base in built_in_agents(game)


def _is_on_disk(name: str) -> bool:
    return isfile(Path(name, DESCRIPTION)) or model_file(name, Path()) is not None


def built_in(name: str, game: Game[Any], seed: int) -> Agent:
    """NAME:VALUE passes the value to a class that names a keyword as its `setting`."""
    base, colon, value = name.partition(":")
    found = built_in_agents(game)[base]
    if not colon:
        return from_entry(found, game, seed)
    if not isinstance(found, str) or (kind := resolve_name(found)).setting is None:
        raise InputError(f"{game.name}'s {base} takes no setting, so {name!r} is no agent")
    agent: Agent = kind(game, seed, **{kind.setting: int(value) if value.isdecimal() and len(value) < 10 else value})
    return agent


def from_entry(entry: Entry, game: Game[Any], seed: int) -> Agent:
    if isinstance(entry, Path):
        return _from_run(entry, game, seed)
    kind, *arguments = entry if isinstance(entry, tuple) else (entry,)
    agent: Agent = resolve_name(kind)(game, seed, *arguments)
    return agent


def _from_run(folder: Path, game: Game[Any], seed: int, network: str | None = None) -> Agent:
    architecture = str(describe_agent(folder, game)["architecture"])
    if network is None and (search := catalog_for(game).searches.get(architecture)):
        agent: Agent = resolve_name(search)(game, seed, folder)
        return agent

    from .policy.own_network import OwnNetwork  # these import torch
    from .policy.trained import Trained, read_network

    own = None if network is None else partial(OwnNetwork, game, name=network)
    return Trained(game, seed, read_network(folder, game, own))


def as_agent(agent: Any, game: Game[Any], seed: int = 0) -> Agent:
    """An agent as it is, loaded if this is its name, or adapted if it is a function or an object with `act`."""
    if isinstance(agent, str | PathLike):
        return load_agent(agent, game, seed)
    return checked_for(agent, game) if is_ours(agent) else ExternalAgent(game, seed, agent)
