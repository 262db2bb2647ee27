"""The server's routes. A refused request gets a 4xx status with a `detail` in words, and changes nothing.

A *key* is a match's id. A *move* is one action, and the move number n stands for the match after n of them.
"""

import asyncio
import mimetypes
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from string import Template
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import Scene
from ..games import HOME
from . import coach
from .controls import controls_for
from .editor import Editor, editor_for
from .guard import Guard, refusal_handlers
from .lobby import DEFAULT_NAMES, Full, Lobby
from .match import MAX_NAME, Conflict, OpenMatch
from .shelf import NoSuchMatch

MAX_EDITS = 2000
_STATUSES = {NoSuchMatch: 404, Conflict: 409, InputError: 422, RequestValidationError: 422, Full: 429}
# Python reads these from Windows' registry, where .js is often text/plain, and a browser then runs no module.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Entrant(_Body):
    """Who plays a side: the agent with this name, or else a person, who may have a name."""

    agent: str | None = None
    name: str = Field("", max_length=MAX_NAME)


class NewMatch(_Body):
    """A request for a match. Its `rules` are added to those of the command line."""

    game: str
    rules: dict[str, Any] = {}
    seats: list[Entrant] = Field(min_length=2, max_length=2)


class AtMove(_Body):
    """How many moves and take-backs the sender has seen, by which a stale or doubled request is recognised."""

    move: int
    taken_back: int = 0
    window: str = Field("", max_length=40)  # The sender's own id, by which it knows its changes if an answer is lost.


class ActionAtMove(AtMove):
    """A person's action."""

    action: int


class EditMade(_Body):
    """One edit of a position: see `editor.py`."""

    key: str
    value: bool | int | str | None


class Table(_Body):
    """A position that is being set up. It began after so many moves of a kept `match`, or else in a new `game`."""

    match: str | None = None
    move: int = 0
    game: str = ""
    rules: dict[str, Any] = {}
    edits: list[EditMade] = Field([], max_length=MAX_EDITS)
    turned: bool = False  # It is seen from the other end.


class NewMatchAtTable(Table):
    """A request for a match that goes on from a position."""

    seats: list[Entrant] = Field(min_length=2, max_length=2)


class Lineup(_Body):
    """Names a player's lineup in a match that is yet to begin. The `rules` have the lineups that have been picked."""

    game: str
    rules: dict[str, Any] = {}
    player: int = Field(ge=0, le=1)


class _UntilShut:
    """ASGI middleware that answers 503 as soon as the lobby is shut, in place of whatever was under way.

    So the server does not wait for a compile, and what the shutting does to an agent is not told as its fault.
    """

    def __init__(self, app: ASGIApp, lobby: Lobby) -> None:
        self._app, self._lobby = app, lobby

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        answer: list[Message] = []

        async def hold(message: Message) -> None:
            answer.append(message)

        work = asyncio.ensure_future(self._app(scope, receive, hold))
        while not work.done() and not self._lobby.is_shut:
            await asyncio.wait([work], timeout=0.1)
        if self._lobby.is_shut:
            scope["app"].state.left_work |= work.cancel()
            detail = "the server has stopped. Your matches are kept: start bordsport play again to go on."
            await JSONResponse({"detail": detail}, 503)(scope, receive, send)
            return
        work.result()
        for message in answer:
            await send(message)


async def _record_line(request: Request) -> str:
    try:
        return (await request.body()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("this is no match record: it is not UTF-8 text") from None


def _routes(lobby: Lobby) -> APIRouter:
    """Make the routes under /api.

    A match is read under the lobby's lock. No agent is asked under it, so a slow one holds up nobody else.
    """
    api, lock, find = APIRouter(), lobby.lock, lobby.find

    def change(key: str, at: AtMove, how: Callable[[OpenMatch], None]) -> Any:
        def signed(match: OpenMatch) -> None:
            how(match)
            match.changed_by = at.window

        with lock:
            lobby.change(key, signed)
            return latest(key)

    def begin(game: Game[Any], seats: list[Entrant], position: Mapping[str, Any] | None = None) -> Any:
        with lock:
            return latest(lobby.start(game, [(seat.agent, seat.name) for seat in seats], position))

    def edited(table: Table) -> Editor:
        if table.match is None:
            game, position, scene = lobby.game(table.game, table.rules), None, Scene(names=DEFAULT_NAMES)
        else:
            with lock:
                controls = find(table.match).controls_at(table.move, to_decide=True)
            game, position, scene = controls.matches.game, controls.position, controls.scene
        editor = editor_for(game)(game, position, Scene(names=scene.names, bottom=scene.bottom ^ table.turned))
        for edit in table.edits:
            editor.edit(edit.key, edit.value)
        return editor

    @api.get("/api/menu")
    def menu() -> Any:
        with lock:
            return lobby.menu()

    @api.post("/api/matches", status_code=201)
    def start(wanted: NewMatch) -> Any:
        return begin(lobby.game(wanted.game, wanted.rules), wanted.seats)

    @api.post("/api/tables")
    def table(wanted: Table, advice: bool = False) -> Any:
        editor = edited(wanted)
        turns = coach.best_turns(controls_for(editor.game)(editor.match(), editor.scene)) if advice else None
        return editor.view() | {"turns": turns}

    @api.post("/api/tables/play", status_code=201)
    def play_on(wanted: NewMatchAtTable) -> Any:
        editor = edited(wanted)
        return begin(editor.game, wanted.seats, editor.game.position(editor.match().state, 0))

    @api.post("/api/lineups")
    def lineups(wanted: Lineup) -> Any:
        game, scene = lobby.game(wanted.game, wanted.rules), Scene(names=DEFAULT_NAMES, bottom=wanted.player)
        controls = controls_for(game)(Matches(game, as_seeds(0)), scene)
        shown = {"picture": game.picture(controls.matches.state, 0, scene), "teams": controls.teams()}
        return shown | {"names": scene.names, "rule": controls.lineup_rule(game)}

    @api.post("/api/suggestions", status_code=201)
    def suggest(wanted: Lineup) -> Any:
        return {"id": lobby.suggest(lobby.game(wanted.game, wanted.rules), wanted.player)}

    @api.get("/api/suggestions/{key}")
    def suggestion(key: str) -> Any:
        if (search := lobby.suggestions.get(key)) is None:
            raise Conflict("the search for a lineup has been called off, as another window has begun one")
        if "fault" in (news := search.latest):
            raise InputError(news["fault"])
        return news

    @api.delete("/api/suggestions/{key}", status_code=204)
    def call_off(key: str) -> None:
        with lock:
            if key in lobby.suggestions:
                lobby.call_off()

    @api.post("/api/records", status_code=201)
    def open_record(line: Annotated[str, Depends(_record_line)]) -> Any:
        with lock:
            return view(lobby.open(line), 0)

    @api.get("/api/matches/{key}")
    def latest(key: str) -> Any:
        with lock:
            return view(key, find(key).moves)

    @api.delete("/api/matches/{key}", status_code=204)
    def delete(key: str) -> None:
        lobby.delete(key)

    @api.get("/api/matches/{key}/moves/{move}")
    def view(key: str, move: int) -> Any:
        with lock:
            return {"id": key} | find(key).view(move)

    @api.get("/api/matches/{key}/moves/{move}/hint")
    def hint(key: str, move: int, agent: str) -> Any:
        with lock:
            match = find(key)
            controls = match.controls_at(move, to_decide=True)
        return coach.hint(controls, lobby.adviser(match, agent), move)

    @api.get("/api/matches/{key}/moves/{move}/mistake")
    def mistake(key: str, move: int) -> Any:
        with (match := find(key)).thinking:
            found = match.reviewer.mistake(move)
        if found is None:
            raise Conflict("the review has found no mistake there")
        return found

    @api.post("/api/matches/{key}/review")
    def review(key: str) -> Any:
        with (match := find(key)).thinking:
            return match.reviewer.go_on()

    @api.post("/api/matches/{key}/play")
    def play(key: str, at: ActionAtMove) -> Any:
        return change(key, at, lambda match: match.play(at.move, at.action, at.taken_back))

    @api.post("/api/matches/{key}/advance")
    def advance(key: str, at: AtMove) -> Any:
        with find(key).thinking:
            with lock:
                ask = find(key).question(at.move, at.taken_back)
            answer = ask()
            return change(key, at, lambda match: match.advance(at.move, answer, at.taken_back))

    @api.post("/api/matches/{key}/take-back")
    def take_back(key: str, at: AtMove) -> Any:
        return change(key, at, lambda match: match.take_back(at.move, at.taken_back))

    @api.post("/api/matches/{key}/stop")
    def stop(key: str, at: AtMove) -> Any:
        return change(key, at, lambda match: match.stop(at.move, at.taken_back))

    @api.get("/api/matches/{key}/record")
    def record(key: str) -> Response:
        with lock:
            saved = find(key).record()
        attachment = {"content-disposition": f'attachment; filename="{saved.game.name}.jsonl"'}
        return Response(saved.to_json() + "\n", media_type="application/jsonl", headers=attachment)

    return api


def _games_files(games: Iterable[str], file: str) -> str:
    """Join the text of the file that has this name in each game's folder."""
    return "".join((HOME / game / file).read_text(encoding="utf-8") for game in games)


def make_app(lobby: Lobby, hosts: Iterable[str] = ()) -> FastAPI:
    """Return the web application that serves the lobby. It answers to the `hosts` as well as to loopback's names.

    Once the lobby is shut, its `state.left_work` tells whether a request's thread may still be running.
    """
    app = FastAPI(openapi_url=None, exception_handlers=refusal_handlers(_STATUSES))
    app.include_router(_routes(lobby))
    template = Template(Path(__file__).with_name("index.html").read_text(encoding="utf-8"))
    html = template.substitute({part: _games_files(lobby.games, f"{part}.html") for part in ("tile", "help")})
    css = _games_files(lobby.games, "style.css")
    app.add_route("/", lambda _: Response(html, media_type="text/html"))
    app.add_route("/games.css", lambda _: Response(css, media_type="text/css"))
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static")))
    app.state.left_work = False
    app.add_middleware(_UntilShut, lobby=lobby)
    app.add_middleware(Guard, hosts=tuple(hosts))
    return app
