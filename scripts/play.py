"""`bordsport play`."""

import socket
import webbrowser
from contextlib import suppress
from threading import Thread
from typing import Annotated

import typer

from .flags import Rules, parse_rules
from .output import out

_EVERYWHERE = ("0.0.0.0", "::")


def play(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="AGENT", help="More opponents, such as run folders.", show_default=False),
    ] = None,
    rule: Rules = None,
    host: Annotated[str, typer.Option(help="The address to listen on. The page has no login.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another host name to answer to. May be repeated.", show_default=False),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Play either game in a browser, against an agent or a friend, or watch two agents."""
    import uvicorn

    from ..envs import InputError
    from .page.app import make_app
    from .page.guard import in_url
    from .page.lobby import Lobby

    named = [host] * (host not in _EVERYWHERE)
    app = make_app(Lobby(agents or (), parse_rules(rule)), named + (allow_host or []))
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port} ({error.strerror}): try another --port") from None
    with listener, suppress(KeyboardInterrupt):
        url = f"http://{in_url(host) if named else 'localhost'}:{listener.getsockname()[1]}/"
        out.print(f"Play at {url} (Ctrl-C stops the server, and its matches)", soft_wrap=True)
        if browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()  # a browser in a terminal would block
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])
