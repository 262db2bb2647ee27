"""How exploitable an agent is, by training a best response to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import make_game
from ..arena.tally import MatchResult
from ..core.catalog import catalog_for
from ..core.names import MIX, SELF
from .run import Progress, train
from .settings import agent_name


@dataclass(frozen=True)
class Exploit:
    """`result` is the response's, on seeds it had not met. Its score is a lower bound on what the agent gives away."""

    folder: Path
    steps: int
    result: MatchResult


def exploit(
    game: str | Game[Any],
    agent: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    rules: Mapping[str, Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Exploit:
    """Train against the frozen `agent` alone. The other arguments are those of `train`."""
    made = make_game(game)
    name = agent_name(made, "the agent", agent)
    if "opponent" in settings or name in (SELF, MIX):
        raise InputError("a best response trains against one frozen agent, and no other opponent")
    defaults = {} if resume else dict(catalog_for(made).best_response)
    if settings.get("network"):
        defaults.pop("start_from", None)  # the shipped agent's weights fit only its own network
    run = train(game, out=out, resume=resume, rules=rules, progress=progress, opponent={name: 1}, **defaults | settings)
    return Exploit(run.folder, run.steps, run.scores[name])
