"""The public move API behind `bordsport serve`. It answers with an agent's turn for a position, and keeps no state."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from hashlib import sha256
from importlib.metadata import version
from threading import Lock
from typing import Any

import numpy as np
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from starlette.middleware.cors import CORSMiddleware

from ..envs.core.chance import MAX_SEED, as_seeds
from ..envs.core.checks import InputError
from ..envs.core.matches import Matches
from ..envs.core.notation import notation_for
from ..envs.core.seat import Outage, Seat
from ..envs.games import GAMES, game_without_files
from .page.guard import Guard, refusal_handlers
from .page.roster import Roster

MOVE = "/v1/move"
MAX_MOVE_BODY = 32_768  # bytes, which is room for a position, a board and two squads
_ONLY = np.zeros(1, np.intp)  # the rows of a batch of one


class AgentFailed(Exception):
    """An agent from the command line has raised an exception, taken too long, or played against the rules."""


_STATUSES: dict[type[Exception], int] = {Outage: 502, AgentFailed: 502, InputError: 422, RequestValidationError: 422}


class MoveRequest(BaseModel):
    """A position, and the agent that is to play in it."""

    model_config = ConfigDict(strict=True, extra="forbid")

    game: str = Field(examples=GAMES)
    agent: str = Field(description="A built-in agent, or one that the server was started with.", examples=["level-3"])
    position: dict[str, Any] = Field(description="The public state, in the form of `env.position()`.")
    rules: dict[str, Any] | None = Field(None, description="Rule options. A board or a squad is given in full.")
    seed: int = Field(
        0, ge=0, le=MAX_SEED, description="An agent that plays at random may answer otherwise for another."
    )


class Move(BaseModel):
    """The agent's whole turn, which ends at the next card, the next roll or the other side's decision."""

    actions: list[int] = Field(description="The actions' numbers, in the order in which they are played.")
    play: str = Field(description="The same turn in the game's notation.", examples=["c5-d6 pass e5 carry f6 end"])


class Refusal(BaseModel):
    """Why there is no move."""

    detail: str


_REFUSALS = {
    403: "The request's host name or origin is not allowed.",
    411: "The request does not state its length.",
    413: f"The request has over {MAX_MOVE_BODY:,} bytes.",
    422: "The game, the agent, the rules or the position cannot be used.",
    502: "An agent that the server was started with has failed to play.",
}


def make_api(roster: Roster, hosts: Iterable[str] = (), origins: Collection[str] = ()) -> FastAPI:
    """Return the application. It answers to `hosts` and loopback's names, and to pages from `origins`."""
    app = FastAPI(
        title="bordsport",
        summary="An agent's turn for a position.",
        version=version("bordsport"),
        docs_url=None,  # FastAPI's pages for the description would load their scripts from another site.
        redoc_url=None,
        exception_handlers=refusal_handlers(_STATUSES),
    )
    thinking: dict[tuple[str, str], Lock] = defaultdict(Lock)  # An agent works on one request at a time.

    @app.post(MOVE, responses={status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()})
    def move(request: MoveRequest) -> Move:
        """Return the turn that an agent plays in a position. The same request gets the same answer."""
        game = game_without_files(request.game, request.rules or {}, "a request")
        start = {"position": game.position(game.new(as_seeds(0), {"position": request.position}), 0)}
        # The seed gives the agent's random bits. One seed for all positions would make a level err always or never.
        digest = sha256(json.dumps([request.seed, start]).encode()).digest()
        match = Matches(game, as_seeds(int.from_bytes(digest[:7])), start)
        seat, notation = Seat(roster.agent(request.agent, game)), notation_for(game)

        def choose(now: Matches) -> int:
            actions, forfeits = seat.decide(now.observe(), now.mask.copy(), now.keys(), _ONLY)
            if forfeits:
                raise AgentFailed(f"{request.agent} failed to play: {forfeits[0]}")
            return int(actions[0])

        with thinking[game.name, request.agent]:
            actions = notation.rest_of_turn(match, choose)
        return Move(actions=actions, play=notation.write(match.state, 0, actions))

    app.add_middleware(Guard, hosts=tuple(hosts), origins=origins, max_body=MAX_MOVE_BODY)
    # This is added last, and so comes first: a page can then read the guard's refusals too.
    app.add_middleware(CORSMiddleware, allow_origins=list(origins), allow_methods=["GET", "POST"])
    return app
