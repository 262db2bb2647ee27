"""Matches on disk, and agents of one's own."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event, current_thread, main_thread

import pytest

from bordsport.agents.core.agent import RandomAgent
from bordsport.scripts.page.shelf import Shelf
from tests.scripts.page.client import HEURISTIC, PERSON, between_people, connect, go_on, new_lobby, path, start

AGENTS = """
import time
import numpy as np
from bordsport.agents import Agent

def hockey_only(observations, masks):
    return np.where(masks[..., 6], 6, 0)

def anywhere(observations, masks):
    return masks.argmax(axis=-1)

def slow(observations, masks):
    time.sleep(0.05)
    return masks.argmax(axis=-1)

class Unsure(Agent):
    preference_kind = "value"
    def choose(self, observations, masks, keys):
        return masks.argmax(axis=-1)
    def preferences(self, observations, masks, keys):
        raise RuntimeError("no idea")
"""

COUNTING = """
class Counting:
    def for_new_match(self):
        seen = []
        def act(observation, mask):
            seen.append(observation)
            with open(LOG, "w") as log:
                log.write(str(len(seen)))
            return 0
        return act
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    return lambda name: f"{tmp_path / 'mine.py'}:{name}"


@pytest.mark.parametrize("game", ["hockey", "football"])
def test_a_match_goes_on_after_a_restart_as_it_would_have(game, tmp_path):
    clients = [connect(new_lobby(folder=tmp_path / name)) for name in ("kept", "unbroken")]
    views = [start(client, game, ({"agent": "random"}, {"name": "Åse"})) for client in clients]
    for move in range(12):
        if move == 6:
            clients[0] = connect(new_lobby(folder=tmp_path / "kept"))
            (listed,) = clients[0].get("/api/menu").json()["matches"]
            assert (listed["id"], listed["title"], listed["on"]) == (
                views[0]["id"],
                f"{game.title()}: random against Åse",
                True,
            )
        action = views[0]["choices"][-1]["action"] if views[0]["choices"] else None
        views = [go_on(client, view, action) for client, view in zip(clients, views, strict=True)]
        assert views[0] | {"id": ""} == views[1] | {"id": ""}


def test_a_match_that_was_saved_stays_over(tmp_path):
    client = connect(new_lobby(folder=tmp_path))
    view = client.post(path(start(client), "/stop"), json={"move": 0}).json()
    line = client.get(path(view, "/record")).text
    opened = [client.post("/api/records", content=line).json() for _ in range(2)]
    later = connect(new_lobby(folder=tmp_path))
    assert [each["on"] for each in later.get("/api/menu").json()["matches"]] == [False, False]
    assert [later.get(path(each)).json()["on"] for each in (view, *opened)] == [False] * 3


def test_a_damaged_file_is_named_and_can_be_deleted_but_a_foreign_one_is_left_alone(tmp_path):
    client = connect(new_lobby(folder=tmp_path))
    cut, newer, whole = (start(client) for _ in range(3))
    (tmp_path / f"{cut['id']}.json").write_text((tmp_path / f"{cut['id']}.json").read_text()[:99])
    file = tmp_path / f"{newer['id']}.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"version": 2}))
    foreign = {"notes": "mine", "my_settings_2024": '{"format": "mine"}', "my_settings_2025": "{ // a comment"}
    for name, text in foreign.items():
        (tmp_path / f"{name}.json").write_text(text)
    client = connect(new_lobby(folder=tmp_path))
    assert len(client.get("/api/menu").json()["matches"]) == 3
    assert "is damaged" in client.get(path(cut)).json()["detail"]
    assert "format version 2" in client.get(path(newer)).json()["detail"]
    assert client.get(path(whole)).json() == whole
    assert [client.delete(f"/api/matches/{key}").status_code for key in (cut["id"], *foreign)] == [204, 404, 404, 404]
    assert {file.stem for file in tmp_path.glob("*.json")} == {newer["id"], whole["id"], *foreign}


def test_a_match_names_the_agent_that_the_server_now_lacks(tmp_path):
    view = start(connect(new_lobby("heuristic:9", folder=tmp_path)), seats=[{"agent": "heuristic:9"}] * 2)
    client = connect(new_lobby(folder=tmp_path))
    assert client.post(path(view, "/advance"), json={"move": 0}).json()["detail"].endswith("bordsport play heuristic:9")
    assert client.get(path(view)).json() == view


def test_code_is_offered_only_for_the_games_that_it_can_play(mine, monkeypatch):
    monkeypatch.setattr("bordsport.scripts.page.roster._TRIAL_SECONDS", 600)  # A late answer would hide a failure.
    games = connect(new_lobby(mine("hockey_only"), mine("anywhere"))).get("/api/menu").json()["games"]
    offered = {
        name: [agent.rpartition(":")[2] for agent in game["agents"] if ".py:" in agent] for name, game in games.items()
    }
    assert offered == {"hockey": ["hockey_only", "anywhere"], "football": ["anywhere"]}


def test_an_agent_that_is_too_slow_forfeits_and_says_so(mine):
    client = connect(lobby := new_lobby(mine("slow"), move_time=0.001))
    view = go_on(client, start(client, seats=[{"agent": mine("slow")}] * 2))
    assert (view["on"], view["news"]) == (False, "Forfeit: it took more than 0.001 s for a move")
    lobby.shut()


def test_an_adviser_that_fails_is_a_message(mine):
    client = connect(lobby := new_lobby(mine("Unsure")))
    response = client.get(
        path(start(client, seats=(PERSON, HEURISTIC)), "/moves/0/hint"), params={"agent": mine("Unsure")}
    )
    assert (response.status_code, response.json()["detail"]) == (422, "the adviser failed: RuntimeError: no idea")
    lobby.shut()


@pytest.mark.slow
def test_a_kept_match_goes_on_only_with_the_agent_that_began_it(mine, tmp_path):
    name, folder = mine("hockey_only"), tmp_path / "kept"
    view = start(connect(new_lobby(name, folder=folder)), seats=[{"agent": name}] * 2)
    (tmp_path / "mine.py").write_text(AGENTS.replace("6, 0)", "0, 0)"))
    client = connect(new_lobby(name, folder=folder))
    refusal = client.post(path(view, "/advance"), json={"move": 0}).json()["detail"]
    assert "is not the agent that began this match, because its file mine.py has changed" in refusal
    assert client.get(path(view)).json() == view
    (tmp_path / "mine.py").write_text(AGENTS)
    lobby = new_lobby(name, folder=folder)
    assert go_on(connect(lobby), view)["moves"] == 1
    lobby.shut()


def test_a_built_in_agent_that_a_release_has_changed_goes_on_and_the_commentary_says_so(tmp_path, monkeypatch):
    view = start(connect(new_lobby(folder=tmp_path)), seats=[{"agent": "random"}] * 2)
    monkeypatch.setattr(RandomAgent, "revision", 2)
    view = go_on(connect(new_lobby(folder=tmp_path)), view)
    assert (view["moves"], "its code has changed" in view["lines"][0]["text"]) == (1, True)


def test_an_agent_plays_as_it_was_read_at_the_start_under_any_rules(tmp_path):
    (file := tmp_path / "edited.py").write_text("def act(observations, masks):\n    return masks.argmax(axis=-1)\n")
    client = connect(lobby := new_lobby(f"{file}:act"))
    file.write_text("def act(observations, masks):\n    raise RuntimeError('the new code')\n")
    for periods in 3, 1:
        assert go_on(client, start(client, seats=[{"agent": f"{file}:act"}] * 2, periods=periods))["on"]
    lobby.shut()


@pytest.mark.slow
def test_an_agent_has_its_memory_of_a_match_after_a_restart(tmp_path):
    (file := tmp_path / "counting.py").write_text(COUNTING.replace("LOG", repr(str(tmp_path / "log"))))
    seats, counts = ({"agent": f"{file}:Counting"}, PERSON), []
    client = connect(lobby := new_lobby(seats[0]["agent"], folder=tmp_path))
    view = start(client, seats=seats)
    while len(counts) < 3:
        if view["awaits"] == "person":
            view = go_on(client, view, 0)
        if len(counts) == 2:
            lobby.shut()
            client = connect(lobby := new_lobby(seats[0]["agent"], folder=tmp_path))
        view = go_on(client, view)
        counts.append((tmp_path / "log").read_text())
    lobby.shut()
    assert counts == ["1", "2", "3"]


def test_two_servers_on_one_folder_take_turns(tmp_path, monkeypatch):
    first, second = (connect(new_lobby(folder=tmp_path)) for _ in range(2))
    view, writing, write = start(first), Event(), Shelf.write

    def slow_write(*arguments):
        writing.set()
        time.sleep(0.3)  # However long this takes, the other server must not get in between.
        write(*arguments)

    assert second.get(path(view)).json() == view
    monkeypatch.setattr(Shelf, "write", slow_write)
    with ThreadPoolExecutor() as pool:
        made = pool.submit(go_on, first, view, 0)
        writing.wait()
        assert second.post(path(view, "/play"), json={"move": 0, "action": 0}).status_code == 409
    assert second.get(path(view)).json() == made.result()


@pytest.mark.parametrize("step", ["read", "write"])
def test_a_match_that_is_found_in_the_middle_of_a_request_is_the_one_that_the_server_plays(step, monkeypatch):
    client = connect(lobby := new_lobby())
    view = {"id": between_people(lobby), "move": 0, "taken_back": 0}
    paused, found, original = Event(), Event(), getattr(Shelf, step)

    def pausing(*arguments):
        if current_thread() is not main_thread() and not paused.is_set():
            paused.set()
            found.wait(0.3)  # However long this takes, `find` must not get in between.
        return original(*arguments)

    monkeypatch.setattr(Shelf, step, pausing)
    with ThreadPoolExecutor() as pool:
        made = pool.submit(go_on, client, view, 0)
        assert paused.wait(600)
        match = lobby.find(view["id"])
        found.set()
    assert (made.result()["moves"], match.moves) == (1, 1)
    assert lobby.find(view["id"]) is match
