"""The server's routes. A refused request gets a 4xx status with a `detail` in words, and changes nothing.

A *key* is a match's id. A *move* is one action, and the move number n stands for the match after n of them.
"""

import mimetypes
from collections.abc import Callable, Iterable
from pathlib import Path
from string import Template
from threading import RLock
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field

from ...agents.analysis.review import judge_for
from ...envs.core.checks import InputError
from ..games import HOME
from . import coach
from .guard import RECORDS, Guard, refusal_handlers
from .lobby import Full, Lobby
from .match import MAX_NAME, Conflict, OpenMatch
from .shelf import NoSuchMatch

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


class ActionAtMove(AtMove):
    """A person's action."""

    action: int


async def _record_line(request: Request) -> str:
    try:
        return (await request.body()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("this is no match record: it is not UTF-8 text") from None


def _routes(lobby: Lobby) -> APIRouter:
    """Make the routes under /api.

    `lock` guards the lobby and its matches. No agent is asked under it, so a slow one holds up nobody else.
    """
    api, lock = APIRouter(), RLock()

    def find(key: str) -> OpenMatch:
        with lock:
            return lobby.find(key)

    def change(key: str, how: Callable[[OpenMatch], None]) -> Any:
        with lock:
            match = find(key)
            how(match)
            lobby.save(key, match)
            return latest(key)

    @api.get("/api/menu")
    def menu() -> Any:
        with lock:
            return lobby.menu()

    @api.post("/api/matches", status_code=201)
    def start(wanted: NewMatch) -> Any:
        with lock:
            return latest(lobby.start(wanted.game, wanted.rules, [(seat.agent, seat.name) for seat in wanted.seats]))

    @api.post(RECORDS, status_code=201)
    def open_record(line: Annotated[str, Depends(_record_line)]) -> Any:
        with lock:
            return view(lobby.open(line), 0)

    @api.get("/api/matches/{key}")
    def latest(key: str) -> Any:
        with lock:
            return view(key, find(key).moves)

    @api.delete("/api/matches/{key}", status_code=204)
    def delete(key: str) -> None:
        with lock:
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

    @api.get("/api/matches/{key}/moves/{move}/better")
    def better(key: str, move: int) -> Any:
        with lock:
            controls = find(key).controls_at(move, to_decide=True)
        return coach.better_line(controls, judge_for(controls.matches.game))

    @api.post("/api/matches/{key}/review")
    def review(key: str) -> Any:
        with (match := find(key)).thinking:
            return match.reviewer.go_on()

    @api.post("/api/matches/{key}/play")
    def play(key: str, at: ActionAtMove) -> Any:
        return change(key, lambda match: match.play(at.move, at.action, at.taken_back))

    @api.post("/api/matches/{key}/advance")
    def advance(key: str, at: AtMove) -> Any:
        with find(key).thinking:
            with lock:
                ask = find(key).question(at.move, at.taken_back)
            answer = ask()
            return change(key, lambda match: match.advance(at.move, answer, at.taken_back))

    @api.post("/api/matches/{key}/take-back")
    def take_back(key: str, at: AtMove) -> Any:
        return change(key, lambda match: match.take_back(at.move, at.taken_back))

    @api.post("/api/matches/{key}/stop")
    def stop(key: str, at: AtMove) -> Any:
        return change(key, lambda match: match.stop(at.move, at.taken_back))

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
    """Return the web application that serves the lobby. It answers to the `hosts` as well as to loopback's names."""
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
    app.add_middleware(Guard, hosts=tuple(hosts))
    return app
