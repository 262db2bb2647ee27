"""The page's server as the page uses it, without a browser."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import finalize

from fastapi.testclient import TestClient

from bordsport.envs import make_game
from bordsport.scripts.page.app import make_app
from bordsport.scripts.page.lobby import Lobby
from bordsport.scripts.page.match import OpenMatch

PERSON, HEURISTIC = {}, {"agent": "heuristic"}


def new_lobby(*agents, folder=None, **options):
    """Its seeds are 0, 1 and so on. Without a folder, it has one for as long as it lasts."""
    scratch = TemporaryDirectory()
    lobby = Lobby(folder or Path(scratch.name), agents, **{"seeds": count().__next__} | options)
    finalize(lobby, scratch.cleanup)
    return lobby


def connect(lobby=None, **options):
    return TestClient(make_app(lobby or new_lobby(), **options), "http://127.0.0.1:8765")


def start(client, game="hockey", seats=(PERSON, PERSON), **rules):
    response = client.post("/api/matches", json={"game": game, "seats": seats, "rules": rules})
    assert response.status_code == 201, response.text
    return response.json()


def path(view, rest=""):
    return f"/api/matches/{view['id']}{rest}"


def go_on(client, view, action=None):
    """Play a person's action, or let the agent play."""
    body = {"move": view["move"], "taken_back": view["taken_back"]} | (
        {} if action is None else {"action": int(action)}
    )
    response = client.post(path(view, "/advance" if action is None else "/play"), json=body)
    assert response.status_code == 200, response.text
    return response.json()


def lobby_from(game, start):
    """A lobby that holds a match between two people, begun with `reset`'s options, and that match's id."""
    lobby = new_lobby()
    return lobby, lobby.keep(OpenMatch(make_game(game), 0, ("Red", "Blue"), start=start))


def between_people(lobby, game="hockey", **rules):
    """Start a match between two people, and return its id."""
    return lobby.start(lobby.game(game, rules), [(None, "")] * 2)


def football_position(ball, moved=(), **rest):
    """Player 0's Poacher has the ball, and `moved` are (player, slot, point)."""
    own = ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", ball]
    other = ["d11", "f9", "e9", "c9", "b9", "g8", "e8", "c8", "a8", "e7", "c7"]
    for player, slot, point in moved:
        (own, other)[player][slot] = point
    return {"to_move": 0, "points": 3, "ball": ball, "pieces": [own, other]} | rest
