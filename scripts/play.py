"""`bordsport play`, which serves the browser page."""

import os
import socket
import warnings
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from os.path import expanduser
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Thread
from types import FrameType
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
    keep: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder that keeps the matches.", show_default="in your user data"),
    ] = None,
    move_time: Annotated[
        float, typer.Option(metavar="SECONDS", help="An agent of your own forfeits if a move takes longer.")
    ] = 20,
) -> None:
    """Play either game in a browser, against an agent or a friend, or watch two agents."""
    import uvicorn

    from ..agents.external.timed import checked_move_time
    from ..envs import InputError
    from .page.app import make_app
    from .page.background import warming_up
    from .page.guard import in_url
    from .page.lobby import Lobby

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            lobby.shut()  # Otherwise the server would wait for an agent that hangs.
            super().handle_exit(sig, frame)

    checked_move_time(move_time)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port} ({error.strerror}): try another --port") from None
    app = None
    with listener, suppress(KeyboardInterrupt), _folder(keep) as folder:
        lobby = Lobby(folder, agents or (), parse_rules(rule), move_time)
        named = [] if host in _EVERYWHERE else [host]  # An address that means every interface is no host name.
        app = make_app(lobby, named + (allow_host or []))
        server = Server(uvicorn.Config(app, log_level="warning", ws="none"))
        url = f"http://{in_url(host) if named else 'localhost'}:{listener.getsockname()[1]}/"
        out.print(f"Play at {url} (Ctrl-C stops the server; matches are kept in {folder})", soft_wrap=True)
        if browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()  # A browser in a terminal would block.
        with warming_up(lobby.games):
            server.run([listener])
    if app is not None and app.state.left_work:
        os._exit(0)  # A thread that compiles cannot be stopped, and Python would wait for it.


@contextmanager
def _folder(keep: Path | None) -> Iterator[Path]:
    """Yield the folder that keeps the matches. If the default one cannot be written, warn and use a temporary one."""
    from platformdirs import user_data_path

    folder = Path(expanduser(keep or user_data_path("bordsport") / "matches")).absolute()
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            if keep:
                raise
            warnings.warn(
                f"matches cannot be kept in {folder} ({error.strerror}): name a folder with --keep", stacklevel=2
            )
            folder = Path(stack.enter_context(TemporaryDirectory()))
        yield folder
