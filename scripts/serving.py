"""What the page's server and the move API share: a socket to listen on, and the web server behind it."""

import socket
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from ..envs.core.checks import InputError
from .page.guard import in_url

_EVERYWHERE = ("0.0.0.0", "::")  # An address that means every interface is no host name.


class Listener:
    """Holds a port until its `with` block ends, or raises an InputError if it cannot have it.

    `hosts` are the names to answer to beside loopback's, and `url` is where a user finds the server.
    """

    def __init__(self, host: str, port: int, other_hosts: Iterable[str]) -> None:
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise InputError(f"cannot listen on {host}, port {port} ({error.strerror}): try another --port") from None
        named = [] if host in _EVERYWHERE else [host]
        self.hosts = [*named, *other_hosts]
        self.url = f"http://{in_url(host) if named else 'localhost'}:{self._socket.getsockname()[1]}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def serve(self, app: ASGIApp, shut: Callable[[], None]) -> None:
        """Answer requests until Ctrl-C. That first calls `shut`, or the server would wait for an agent that hangs."""

        class Server(uvicorn.Server):
            def handle_exit(self, sig: int, frame: FrameType | None) -> None:
                shut()
                super().handle_exit(sig, frame)

        Server(uvicorn.Config(app, log_level="warning", ws="none")).run([self._socket])
