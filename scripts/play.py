"""`bordsport play`, which serves the browser page."""

import os
import warnings
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from os.path import expanduser
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Thread
from typing import Annotated

import typer

from .flags import AllowHost, Host, Port, Rules, parse_rules
from .output import out


def play(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="AGENT", help="More opponents, such as run folders.", show_default=False),
    ] = None,
    rule: Rules = None,
    host: Host = "127.0.0.1",
    port: Port = 8765,
    allow_host: AllowHost = None,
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
    from ..agents.external.timed import checked_move_time
    from .page.app import make_app
    from .page.background import warming_up
    from .page.lobby import Lobby
    from .serving import Listener

    checked_move_time(move_time)
    app = None
    with Listener(host, port, allow_host or ()) as listener, suppress(KeyboardInterrupt), _folder(keep) as folder:
        lobby = Lobby(folder, agents or (), parse_rules(rule), move_time)
        app, url = make_app(lobby, listener.hosts), f"{listener.url}/"
        out.print(f"Play at {url} (Ctrl-C stops the server; matches are kept in {folder})", soft_wrap=True)
        if browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()  # A browser in a terminal would block.
        with warming_up(lobby.games):
            listener.serve(app, lobby.shut)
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
