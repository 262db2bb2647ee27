"""The server's routes. Every refusal is a 4xx with a `detail` in words, and leaves the match as it was."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from pathlib import Path
from typing import Annotated, Any

from anyio import Lock
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field

from ...envs.core.checks import InputError
from ...envs.core.svg import printable
from .document import games_css, page_html
from .guard import RECORDS, Guard
from .lobby import Full, Lobby, NoSuchMatch
from .match import MAX_NAME, Conflict

_STATUSES = {NoSuchMatch: 404, Conflict: 409, InputError: 422, RequestValidationError: 422, Full: 429}
# Python reads these from Windows' registry, where .js is often text/plain, and a browser then runs no module.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Seat(_Body):
    agent: str | None = None
    name: str = Field("", max_length=MAX_NAME)


class NewMatch(_Body):
    game: str
    rules: dict[str, Any] = {}
    seats: list[Seat] = Field(min_length=2, max_length=2)


class AtMove(_Body):
    move: int


class ActionAtMove(AtMove):
    action: int


async def _record_line(request: Request) -> str:
    try:
        return (await request.body()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("this is no match record: it is not UTF-8 text") from None


async def _refuse(request: Request, error: Exception) -> Response:
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return JSONResponse({"detail": printable(detail)}, status)


def make_app(lobby: Lobby, hosts: Iterable[str] = ()) -> FastAPI:
    """`hosts` are the names that it answers to, beside loopback's."""
    lock = Lock()

    async def one_at_a_time() -> AsyncIterator[None]:
        async with lock:
            yield

    api = APIRouter(dependencies=[Depends(one_at_a_time)])

    @api.get("/api/menu")
    def menu() -> Any:
        return lobby.menu()

    @api.post("/api/matches", status_code=201)
    def start(wanted: NewMatch) -> Any:
        return latest(lobby.start(wanted.game, wanted.rules, [(seat.agent, seat.name) for seat in wanted.seats]))

    @api.post(RECORDS, status_code=201)
    def open_record(line: Annotated[str, Depends(_record_line)]) -> Any:
        return view(lobby.open(line), 0)

    @api.get("/api/matches/{key}")
    def latest(key: str) -> Any:
        return view(key, lobby.find(key).moves)

    @api.delete("/api/matches/{key}", status_code=204)
    def close(key: str) -> None:
        lobby.close(key)

    @api.get("/api/matches/{key}/moves/{move}")
    def view(key: str, move: int) -> Any:
        return {"id": key} | lobby.find(key).view(move)

    @api.get("/api/matches/{key}/moves/{move}/hint")
    def hint(key: str, move: int, agent: str) -> Any:
        match = lobby.find(key)
        return match.hint(move, lobby.adviser(match, agent))

    @api.post("/api/matches/{key}/play")
    def play(key: str, wanted: ActionAtMove) -> Any:
        lobby.find(key).play(wanted.move, wanted.action)
        return latest(key)

    @api.post("/api/matches/{key}/advance")
    def advance(key: str, wanted: AtMove) -> Any:
        lobby.find(key).advance(wanted.move)
        return latest(key)

    @api.post("/api/matches/{key}/stop")
    def stop(key: str, wanted: AtMove) -> Any:
        lobby.find(key).stop(wanted.move)
        return latest(key)

    @api.get("/api/matches/{key}/record")
    def record(key: str) -> Response:
        saved = lobby.find(key).record()
        attachment = {"content-disposition": f'attachment; filename="{saved.game.name}.jsonl"'}
        return Response(saved.to_json() + "\n", media_type="application/jsonl", headers=attachment)

    app = FastAPI(openapi_url=None, exception_handlers=dict.fromkeys(_STATUSES, _refuse))
    app.include_router(api)
    html, css = page_html(lobby.games), games_css(lobby.games)
    app.add_route("/", lambda _: Response(html, media_type="text/html"))
    app.add_route("/games.css", lambda _: Response(css, media_type="text/css"))
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(Guard, hosts=tuple(hosts))
    return app
