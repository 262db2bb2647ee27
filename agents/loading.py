"""Agents by name."""

import warnings
from importlib import import_module
from os import PathLike, fspath
from os.path import expanduser, isdir, isfile
from pathlib import Path
from typing import Any

from ..envs.core.checks import InputError
from ..envs.core.game import Game
from ..envs.games import make_game
from .base import Agent
from .outside.agent import Outside, checked_for, is_ours
from .outside.imported import Imported, is_outside_name, model_file

# Classes are named rather than imported, so that only those who play a network wait for torch.
BUILT_IN = {
    "hockey": {
        "random": ".base:RandomAgent",
        "heuristic": ".hockey.heuristic:Heuristic",
        "five-line": ".hockey.five_line:FiveLine",
        "ppo": ".trained:Trained",
        "solver": ".hockey.solver:Solver",
        "champion": ".hockey.champion:Champion",
    },
    "football": {
        "random": ".base:RandomAgent",
        "heuristic": ".football.heuristic:Heuristic",
        "long-ball": ".football.long_ball:LongBall",
        "fortress": ".football.fortress:Fortress",
        "ppo": ".trained:Trained",
        "champion": ".football.champion:Champion",
    },
}


def load_agent(name: str | PathLike[str], game: str | Game[Any], seed: int = 0, **rules: Any) -> Agent:
    """An agent for `game`, whose `act(observations, masks)` gives actions.

    `name` is a built-in agent, a run folder, "module:attribute", "file.py:attribute" or an SB3 .zip file; the last
    three run code. `rules` are the game's options, which a Football agent needs on any board but the default one.
    A folder with a built-in agent's name is given as a Path, or as "./ppo".
    """
    game = make_game(game, **rules)
    if not isinstance(name, str | PathLike):
        raise InputError(f"an agent is given by its name or path, not as {type(name).__name__}")
    text, built_in = fspath(name), BUILT_IN[game.name]
    base, colon, threshold = text.lower().partition(":")
    if isinstance(name, str) and is_built_in(text, game.name):
        if isfile(Path(text, "agent.json")) or model_file(text, Path()):
            warnings.warn(f"{text} is the built-in agent; for your own of that name, write ./{text}", stacklevel=2)
        if not colon:
            return _build(built_in[base], game, seed)
        if (game.name, base) == ("hockey", "heuristic"):
            return _build(built_in[base], game, seed, threshold=int(threshold) if threshold.isdecimal() else threshold)
        raise InputError(f"{game.name}'s {base} takes no setting, so {text!r} is no agent")
    folder, outside = expanduser(text), is_outside_name(text, Path.cwd())
    if isdir(folder) and (not outside or isfile(Path(folder, "agent.json"))):
        return _build(".trained:Trained", game, seed, folder=Path(folder))
    if outside:
        return Imported(game, seed, text, Path.cwd())
    raise InputError(f"unknown {game.name} agent {text!r}: use {', '.join(built_in)}, a run folder or module:attribute")


def is_built_in(name: str, game: str) -> bool:
    """Whether `load_agent` takes this text for a built-in agent, even if a folder has the same name."""
    return name.lower().partition(":")[0] in BUILT_IN[game]


def _build(entry: str, game: Game[Any], seed: int, **settings: Any) -> Agent:
    module, _, attribute = entry.partition(":")
    agent: Agent = getattr(import_module(module, __package__), attribute)(game, seed, **settings)
    return agent


def as_agent(agent: Any, game: Game[Any], seed: int = 0) -> Agent:
    """An agent as it is, loaded if this is its name, or adapted if it is a function or an object with `act`."""
    if isinstance(agent, str | PathLike):
        return load_agent(agent, game, seed)
    return checked_for(agent, game) if is_ours(agent) else Outside(game, seed, agent)
