"""The one parser of agents' names, and of weighted lists of them such as "heuristic=3,random"."""

import math
import re
from collections.abc import Mapping
from numbers import Real
from os import PathLike, fspath
from os.path import exists, expanduser, isdir, isfile
from pathlib import Path
from typing import Any, Literal, NamedTuple
from zipfile import is_zipfile

from ...envs.core.checks import InputError, short
from ...envs.core.game import Game
from ..storage.agent_files import DESCRIPTION
from .catalog import built_in_agents

SELF, MIX = "self", "mix"  # In a list of opponents, these stand for the learner itself and for `MIX_MEANS`.
MIX_MEANS = ("random", "heuristic")
MAX_OPPONENTS = 30
CHAT = "chat:"  # All that follows this is a language model's name.


class AgentName(NamedTuple):
    """A name, taken apart.

    kind        place                          detail
    built-in    its name, in lower case        the setting after a colon, as in "heuristic:9", if any
    run         the folder                     the user's network class after an @, if any
    model       a Stable-Baselines3 file
    graph       an ONNX file
    chat        a language model's name
    code        a module or a .py file         the attribute after the last colon
    """

    kind: Literal["built-in", "run", "model", "graph", "chat", "code"]
    place: str
    detail: str | None = None


def parse_name(name: str | PathLike[str], game: str | Game[Any]) -> AgentName:
    """Tell what an agent's name stands for, or raise an InputError that lists the choices.

    A built-in name or "chat:" always comes first, but a Path is never one. Paths are taken from the working folder.
    """
    text = fspath(name)
    if is_built_in(name, game):
        base, colon, setting = text.lower().partition(":")
        return AgentName("built-in", base, setting if colon else None)
    if isinstance(name, str) and text.lower().startswith(CHAT):
        if not text[len(CHAT) :].strip():
            raise InputError(f"name the model too, as in {CHAT}MODEL")
        return AgentName("chat", text[len(CHAT) :])
    path, in_code = expanduser(text), split_attribute(text)
    if _holds_agent(path):
        return AgentName("run", path)
    if run := run_and_network(text):
        return AgentName("run", expanduser(run[0]), run[1])
    if text.lower().endswith(".py"):
        raise InputError(f"name the agent in the file too, as in {text}:act")
    if in_code and in_code[0].lower().endswith(".py"):
        return AgentName("code", *in_code)
    if model := _model_file(path):
        return AgentName("model", model)
    if text.lower().endswith(".onnx") and (isfile(path) or not in_code):
        return AgentName("graph", path)
    if in_code:
        return AgentName("code", *in_code)
    if isdir(path):
        return AgentName("run", path)  # Reading it will tell what it lacks.
    known = re.sub(r"(level-1), .*(level-10)", r"\1 to \2", ", ".join(built_in_agents(game)))
    game_name = game if isinstance(game, str) else game.name
    others = f"a run folder, FILE.onnx, {CHAT}MODEL or module:attribute"
    raise InputError(f"unknown {game_name} agent {text!r}: use {known}, {others}")


def is_built_in(name: Any, game: str | Game[Any]) -> bool:
    """Tell whether this is the name of a built-in agent, with or without a setting."""
    return isinstance(name, str) and name.lower().partition(":")[0] in built_in_agents(game)


def hides_a_file(name: str) -> bool:
    """Tell whether the working folder has a run or a model that this built-in name comes before."""
    return _holds_agent(name) or _model_file(name) is not None


def split_attribute(name: str) -> tuple[str, str] | None:
    """Return the two parts of "module:attribute" or "file.py:attribute", or None if the name has another form."""
    place, _, attribute = name.rpartition(":")
    return (place, attribute) if place and attribute.replace(".", "_").isidentifier() else None


def run_and_network(name: str) -> tuple[str, str] | None:
    """Return the two parts of "RUN@NETWORK", either of which may have an @ of its own, or None if RUN is no run."""
    splits = ((name[:place], name[place + 1 :]) for place, letter in enumerate(name) if letter == "@")
    return next((parts for parts in splits if _holds_agent(expanduser(parts[0]))), None)


def display_name(given: Any) -> str:
    """Return the name under which results show an agent that was given as a name, a function or an object."""
    return fspath(given) if isinstance(given, str | PathLike) else getattr(given, "__name__", type(given).__name__)


def weighted_entries(given: Any) -> list[tuple[Any, float]]:
    """Return agents with their weights, or raise an InputError for a bad weight.

    `given` is one agent, a text such as "heuristic=3,random", a mapping to weights, or a list of agents or of pairs.
    """
    if isinstance(given, str) and not _names_a_path(given):
        given = [part for part in given.split(",") if part.strip()]
    if isinstance(given, Mapping):
        entries = list(given.items())
    else:
        entries = [_with_weight(entry) for entry in (given if isinstance(given, list | tuple) else [given])]
    for agent, weight in entries:
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 <= float(weight) <= 1e6:
            name = agent if isinstance(agent, str) else short(agent)
            raise InputError(f"the weight of {name} must be a number from 0 to 1,000,000, not {short(weight)}")
    return [(agent.strip() if isinstance(agent, str) else agent, float(weight)) for agent, weight in entries]


def _with_weight(entry: Any) -> tuple[Any, Any]:
    """Read a pair, "NAME=WEIGHT", or an agent alone, whose weight is 1."""
    if isinstance(entry, list | tuple) and len(entry) == 2:
        return entry[0], entry[1]
    if not isinstance(entry, str) or _names_a_path(entry):
        return entry, 1
    name, _, weight = entry.rpartition("=")
    try:
        return (name, float(weight)) if name and math.isfinite(float(weight)) else (entry, 1)
    except ValueError:
        return entry, 1


def _names_a_path(text: str) -> bool:
    """Tell whether the text names a file or folder, such as runs/rate=0.01, and so is no list of weighted names."""
    path = expanduser(text.strip())
    in_code = split_attribute(path)
    return exists(path) or exists(f"{path}.zip") or bool(in_code and exists(in_code[0]))


def _holds_agent(folder: str) -> bool:
    return isfile(Path(folder, DESCRIPTION))


def _model_file(path: str) -> str | None:
    """Find the file that SB3's `model.save(path)` writes, which adds .zip only to a name that has no suffix."""
    if path.lower().endswith(".zip") or (isfile(path) and is_zipfile(path)):
        return path
    return f"{path}.zip" if path and isfile(f"{path}.zip") else None
