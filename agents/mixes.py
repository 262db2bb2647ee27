"""A weighted mix of opponents, as `train` and the single-agent environments take it."""

import math
from collections.abc import Mapping
from numbers import Real
from os.path import exists, expanduser
from typing import Any

from ..envs.core.checks import InputError, short
from ..envs.core.game import Game
from .core.agent import Agent
from .loading import as_agent

SELF, MIX = "self", "mix"
MIX_MEANS = ("random", "heuristic")
MAX_OPPONENTS = 30


def weighted_entries(given: Any) -> list[tuple[Any, float]]:
    """From one agent, a text such as "heuristic=3,random", a mapping to weights, or a list of agents or of pairs."""
    if isinstance(given, str):
        given = [given] if _on_disk(given) else list(filter(str.strip, given.split(",")))
    entries = (
        given.items()
        if isinstance(given, Mapping)
        else map(_entry, given if isinstance(given, list | tuple) else [given])
    )
    found = []
    for agent, weight in entries:
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 <= float(weight) <= 1e6:
            name = agent if isinstance(agent, str) else short(agent)
            raise InputError(f"the weight of {name} must be a number from 0 to 1,000,000, not {short(weight)}")
        found.append((agent.strip() if isinstance(agent, str) else agent, float(weight)))
    return found


def load_mix(given: Any, game: Game[Any]) -> list[tuple[Agent, float]]:
    """An environment's opponents. One with the weight 0 keeps its place, by which the infos name them all."""
    mix = []
    for agent, weight in weighted_entries(given):
        word = agent.lower() if isinstance(agent, str) and not _on_disk(agent) else None
        if word == SELF:
            raise InputError("an env has no opponent 'self': pass your policy, or play both sides with opponent=None")
        mix += [(part, weight) for part in (MIX_MEANS if word == MIX else [agent])]
    if not 1 <= len(mix) <= MAX_OPPONENTS:
        raise InputError(f"a mix has from 1 to {MAX_OPPONENTS} opponents, not {len(mix)}")
    if not any(weight for _, weight in mix):
        raise InputError("a mix needs an opponent whose weight is above 0")
    return [(as_agent(agent, game), weight) for agent, weight in mix]


def _on_disk(text: str) -> bool:
    """A folder such as runs/rate=0.01, or a file in one, is a name."""
    path = expanduser(text.strip())
    file, _, attribute = path.rpartition(":")
    return exists(path) or exists(f"{path}.zip") or (attribute.replace(".", "_").isidentifier() and exists(file))


def _entry(entry: Any) -> tuple[Any, Any]:
    """An agent, NAME=WEIGHT, or a pair."""
    if isinstance(entry, list | tuple) and len(entry) == 2:
        return entry[0], entry[1]
    if not isinstance(entry, str) or _on_disk(entry):
        return entry, 1
    name, _, weight = entry.rpartition("=")
    try:
        return (name, float(weight)) if name and math.isfinite(float(weight)) else (entry, 1)
    except ValueError:
        return entry, 1
