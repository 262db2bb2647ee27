"""Refuses requests for other host names, from other origins or of a large size, before anything reads them.

The page and the move API share this, and the way in which their routes' errors become answers.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...envs.core.svg import printable
from ...envs.records import MAX_BYTES

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_BODY = 4096
_LARGE = ("/api/records", "/api/tables")  # Paths that begin so take a larger body, up to a record's own limit.

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def in_url(host: str) -> str:
    """Write a host as a URL has it, which puts an IPv6 address in brackets."""
    return f"[{host}]" if ":" in host else host


def refusal_handlers(statuses: Mapping[type[Exception], int]) -> dict[Any, Any]:
    """Return FastAPI's exception handlers, which answer with a `detail` and the first of `statuses` that fits."""

    async def refuse(request: Any, error: Exception) -> JSONResponse:
        detail = str(error)
        if isinstance(error, RequestValidationError):
            detail = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        status = next(status for kind, status in statuses.items() if isinstance(error, kind))
        return JSONResponse({"detail": printable(detail)}, status)

    return dict.fromkeys(statuses, refuse)


class Guard:
    """ASGI middleware that does the refusing, and adds the security headers to every response.

    It answers to `hosts` and to loopback's names. Any other name may be a site that has pointed itself at this machine.
    Beside its own pages, those of `origins` may call it, where "*" stands for all. A body may have `max_body` bytes.
    """

    def __init__(
        self, app: ASGIApp, hosts: Iterable[str], origins: Collection[str] = (), max_body: int = MAX_BODY
    ) -> None:
        self._app, self._origins, self._max_body = app, origins, max_body
        self._hosts = {in_url(host.lower()) for host in (*LOOPBACK, *hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        """Return the status and the reason with which a request is refused, or None if it may pass."""
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host) not in self._hosts:
            return 403, "the server does not answer to this host name; start it with --allow-host to add one"
        origin = headers.get("origin")
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        welcome = origin is not None and ("*" in self._origins or origin.lower() in self._origins)
        # A link from elsewhere may lead to the page itself, but no other site may reach a match.
        foreign |= path != "/" and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if foreign and not welcome:
            return 403, "requests from another origin are refused"
        length, limit = headers.get("content-length", "0"), MAX_BYTES if path.startswith(_LARGE) else self._max_body
        if "transfer-encoding" in headers or not length.isdecimal():
            return 411, "a request must state its Content-Length"
        if float(length) > limit:
            return 413, f"this request may have at most {limit:,} bytes"
        return None
