"""Turns a name, a function or an object into an agent.

An agent is read once, here. Whatever is returned holds all that it consists of, and pickles as exactly that, so a
worker never looks a name up again.
"""

import sys
import warnings
from functools import partial
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias

from ..envs.core.checks import InputError
from ..envs.core.game import Game
from ..envs.core.libraries import explaining_missing_libraries
from ..envs.games import make_game
from .core.agent import Agent, NativeAgent
from .core.catalog import Entry, built_in_agents, catalog_for
from .core.names import MAX_OPPONENTS, MIX, MIX_MEANS, SELF, AgentName, hides_a_file, parse_name, weighted_entries
from .core.user_code import UserCode, search_last_in
from .external.agent import ExternalAgent, ImportedAgent, checked_for
from .external.chat import ChatAgent
from .policy.onnx_agent import GraphAgent
from .storage.agent_files import describe_agent

LoadedAgent: TypeAlias = NativeAgent | ExternalAgent


def load_agent(name: str | PathLike[str], game: str | Game[Any], seed: int = 0, **rules: Any) -> Agent:
    """Return an agent for `game`, whose `act(observations, masks)` gives actions.

    `name` is a built-in agent, a run folder, an .onnx file, "chat:MODEL", "module:attribute", "file.py:attribute" or an
    SB3 .zip file. The last three run code, and so does "RUN@file.py:Class", a run with a network of the user's own. A
    built-in name comes first, so give a folder of that name as a Path, or as "./ppo". `seed` is for the agent's own
    random choices in `act`. `rules` are the game's options, which must be those of the matches that it is to play.

    Raises an InputError that names the cause if there is no such agent, or if it cannot be loaded.
    """
    if not isinstance(name, str | PathLike):
        raise InputError(f"an agent is given by its name or path, not as {type(name).__name__}")
    return as_agent(name, make_game(game, **rules), seed)


@explaining_missing_libraries()
def as_agent(given: Any, game: Game[Any], seed: int = 0, *, try_out: bool = True) -> LoadedAgent:
    """Load an agent if it is given by name, and wrap it if it is the user's function or object.

    With `try_out=False`, an external agent is asked for no action, as is right for one that is to have a time limit.
    """
    agent: LoadedAgent
    if isinstance(given, str | PathLike):
        agent = _load(parse_name(given, game), game, seed)
    elif isinstance(given, NativeAgent | ExternalAgent):
        checked_for(agent := given, game)
    else:
        agent = ExternalAgent(game, seed, given)
    if try_out and isinstance(agent, ExternalAgent):
        agent.try_out()
    return agent


def refuse_metered(agent: Agent, work: str) -> None:
    """Raise an InputError if the agent's answers cost money. `work` names what would ask it for countless moves."""
    if agent.capabilities.metered:
        raise InputError(f"{work} would make too many calls to a language model: use another agent")


def load_mix(given: Any, game: Game[Any]) -> list[tuple[Agent, float]]:
    """Load an environment's opponents, each with its weight. `given` is as for `weighted_entries`.

    One with the weight 0 keeps its place in the list, since the infos name the opponents by their places.
    """
    mix = []
    for agent, weight in weighted_entries(given):
        word = agent.lower() if isinstance(agent, str) else None
        if word == SELF:
            raise InputError("an env has no opponent 'self': pass your policy, or play both sides with opponent=None")
        mix += [(part, weight) for part in (MIX_MEANS if word == MIX else [agent])]
    if not 1 <= len(mix) <= MAX_OPPONENTS:
        raise InputError(f"a mix has from 1 to {MAX_OPPONENTS} opponents, not {len(mix)}")
    if not any(weight for _, weight in mix):
        raise InputError("a mix needs an opponent whose weight is above 0")
    return [(as_agent(agent, game), weight) for agent, weight in mix]


def from_entry(entry: Entry, game: Game[Any], seed: int) -> NativeAgent:
    """Make the agent that an entry in a game's catalog describes."""
    if isinstance(entry, Path):
        return _from_run(entry, game, seed)
    kind, *arguments = entry if isinstance(entry, tuple) else (entry,)
    agent: NativeAgent = resolve_name(kind)(game, seed, *arguments)
    return agent


def _load(name: AgentName, game: Game[Any], seed: int) -> LoadedAgent:
    if name.kind == "built-in":
        return _built_in(name.place, name.detail, game, seed)
    if name.kind == "run":
        return _from_run(Path(name.place), game, seed, name.detail)
    if name.kind == "chat":
        return ChatAgent(game, seed, name.place)
    if name.kind == "code":
        return _from_code(name.place, str(name.detail), game, seed)
    if not (path := Path(name.place).resolve()).is_file():
        raise InputError(f"there is no file {path}")
    if name.kind == "graph":
        agent = ExternalAgent(game, seed, GraphAgent(game, seed, path))
    else:
        from .external.sb3 import file_agent  # This imports torch.

        search_last_in(Path.cwd())  # The model may have been built from the user's own classes.
        agent = ExternalAgent(game, seed, file_agent(path, game, seed))
    agent.file = path
    return agent


def _built_in(name: str, setting: str | None, game: Game[Any], seed: int) -> NativeAgent:
    agents = built_in_agents(game)
    entry = agents[name]
    if setting is None:
        if hides_a_file(name):
            warnings.warn(f"{name} is the built-in agent; for your own of that name, write ./{name}", stacklevel=6)
        return from_entry(entry, game, seed)
    if f"{name}:{setting}" in agents:
        return from_entry(agents[f"{name}:{setting}"], game, seed)
    kind = resolve_name(entry) if isinstance(entry, str) else None
    if kind is None or kind.setting is None:
        settings = [other.partition(":")[2] for other in agents if other.startswith(f"{name}:")]
        takes = f"only the setting {' or '.join(settings)}" if settings else "no setting"
        advice = f"for a module of that name, write {name}.py:{setting}"
        raise InputError(f"{game.name}'s {name} takes {takes}, so '{name}:{setting}' is no agent; {advice}")
    value = int(setting) if setting.isdecimal() and len(setting) < 10 else setting
    agent: NativeAgent = kind(game, seed, **{kind.setting: value})
    return agent


def _from_run(folder: Path, game: Game[Any], seed: int, network: str | None = None) -> NativeAgent:
    architecture = str(describe_agent(folder, game)["architecture"])
    if network is None and (search := catalog_for(game).searches.get(architecture)):
        agent: NativeAgent = resolve_name(search)(game, seed, folder)
        return agent

    from .policy.own_network import OwnNetwork  # These import torch.
    from .policy.trained import Trained, read_network

    own = None if network is None else partial(OwnNetwork, game, name=network)
    return Trained(game, seed, read_network(folder, game, own))


def _from_code(place: str, attribute: str, game: Game[Any], seed: int) -> ExternalAgent:
    code = UserCode.load(place, Path.cwd())
    if sys.modules.get(place) is sys.modules["__main__"]:  # The running script or notebook cannot be run again.
        agent = ExternalAgent(game, seed, code.attribute(attribute))
        agent.file, agent.attribute = code.file, attribute
        return agent
    return ImportedAgent(game, seed, code, attribute)
