"""`bordsport serve`, which runs the move API."""

import re
from contextlib import suppress
from typing import Annotated

import typer

from . import flags
from .output import print_line


def serve(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="AGENT", help="More agents to offer, such as run folders.", show_default=False),
    ] = None,
    host: flags.Host = "127.0.0.1",
    port: flags.Port = 8766,
    allow_host: flags.AllowHost = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN",
            help="A site whose pages may call, such as http://localhost:5173, or * for all. May be repeated.",
            show_default=False,
        ),
    ] = None,
    move_time: Annotated[
        float, typer.Option(metavar="SECONDS", help="An agent of your own fails if a move takes longer.")
    ] = 20,
) -> None:
    """Answer POST /v1/move with an agent's turn for a position, so that any program can play against it."""
    from ..agents.external.timed import checked_move_time
    from ..envs.games import GAMES, make_game
    from .move_api import MOVE, make_api
    from .page.roster import Roster
    from .serving import Listener

    checked_move_time(move_time)
    origins = [_origin(given) for given in allow_origin or ()]
    with Listener(host, port, allow_host or ()) as listener, suppress(KeyboardInterrupt):
        roster = Roster({name: make_game(name) for name in GAMES}, agents or (), move_time)
        print_line(
            f"POST to {listener.url}{MOVE}, which {listener.url}/openapi.json describes (Ctrl-C stops the server)"
        )
        listener.serve(make_api(roster, listener.hosts, origins), roster.shut)


def _origin(given: str) -> str:
    """Return an origin as browsers send it: in lower case, without a last slash, and without the scheme's own port."""
    from ..envs import InputError

    origin = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", given.strip().lower().removesuffix("/"))
    if not re.fullmatch(r"\*|null|[a-z][a-z0-9+.-]*://[^/?#*\s]+", origin):
        raise InputError(
            f"--allow-origin takes a scheme, a host and no path, like http://localhost:5173, not {given!r}"
        )
    return origin
