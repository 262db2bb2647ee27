"""A bad request gets a 4xx that says why, and changes nothing."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bordsport.envs import make_game
from bordsport.envs.records import MAX_BYTES, record_match
from bordsport.scripts.page import lobby as lobby_module
from bordsport.scripts.page.guard import MAX_BODY
from tests.scripts.page.client import HEURISTIC, PERSON, connect, go_on, path, start

JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def client():
    with connect(hosts=["table.test"]) as client:
        yield client


@pytest.fixture(scope="module")
def view(client):
    """A match at move 1, with a person to play."""
    return go_on(client, start(client), 0)


def refused(response, status, words):
    assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text


@pytest.mark.parametrize(
    ("rest", "body", "status", "words"),
    [
        ("/play", '{"move": 1, "action": 6}', 422, "action 6 is illegal"),
        ("/play", '{"move": 1, "action": -7}', 422, "action -7 is illegal"),
        ("/play", '{"move": 1, "action": 100000000000000000000000}', 422, "is illegal"),
        ("/play", '{"move": 0, "action": 0}', 409, "the match is at move 1"),
        ("/play", '{"move": 2, "action": 0}', 409, "the match is at move 1"),
        ("/play", '{"move": 1, "action": "0"}', 422, "action: Input should be a valid integer"),
        ("/play", '{"move": true, "action": 0}', 422, "move: Input should be a valid integer"),
        ("/play", '{"move": 1, "action": NaN}', 422, "action: Input should be a valid integer"),
        ("/play", '{"move": 1}', 422, "action: Field required"),
        ("/play", '{"move": 1, "action": 0, "seed": 1}', 422, "seed: Extra inputs"),
        ("/play", '{"move": 1, "action": 0, "\\ud800": 1}', 422, "body"),
        ("/play", '{"move": 1, "act', 422, "JSON decode error"),
        ("/play", "[" * 4000, 400, "parsing the body"),
        ("/play", b"\xff\xfe\xfd", 400, "parsing the body"),
        ("/play", "", 422, "body: Field required"),
        ("/play", '{"move": 1, "action": 0}' + " " * MAX_BODY, 413, "at most 4,096 bytes"),
        ("/play", iter([b'{"move": 1, "action": 0}']), 411, "Content-Length"),
        ("/advance", '{"move": 1}', 409, "a person's turn"),
        ("/stop", '{"move": 0}', 409, "the match is at move 1"),
        ("x/play", '{"move": 1, "action": 0}', 404, "no such match"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str | int) else "",
)
def test_a_bad_move(client, view, rest, body, status, words):
    refused(client.post(path(view, rest), content=body, headers=JSON), status, words)
    assert client.get(path(view)).json() == view


def test_of_doubled_requests_one_is_played(client):
    view = start(client)
    with ThreadPoolExecutor(4) as pool:
        responses = pool.map(lambda _: client.post(path(view, "/play"), json={"move": 0, "action": 0}), range(4))
    assert sorted(response.status_code for response in responses) == [200, 409, 409, 409]
    assert client.get(path(view)).json()["moves"] == 1


def test_nobody_plays_for_an_agent(client):
    view = start(client, seats=(HEURISTIC, HEURISTIC))
    assert (view["names"], view["choices"]) == (["heuristic 1", "heuristic 2"], [])
    refused(client.post(path(view, "/play"), json={"move": 0, "action": 0}), 409, "not yours")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"game": "chess"}, "must be one of 'hockey', 'football'"),
        ({"seed": 1}, "seed: Extra inputs"),
        ({"seats": [PERSON]}, "at least 2 items"),
        ({"seats": [PERSON, {"name": "x" * 41}]}, "at most 40 characters"),
        ({"rules": {"half_length": 501}}, "from 1 to 500"),
        ({"rules": {"advanced": "yes"}}, "True or False"),
        ({"rules": {"board": "board.toml"}}, "unknown key 'board'"),
        ({"rules": {"squads": "squad.csv"}}, "unknown key 'squads'"),
    ],
)
def test_a_bad_new_match(client, change, words):
    refused(client.post("/api/matches", json={"game": "football", "seats": [PERSON] * 2} | change), 422, words)


def test_a_request_cannot_name_code_or_a_folder(client, view, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()\ndef act(observations, masks): return 0\n")
    (tmp_path / "run").mkdir()
    for agent in "mine:act", "mine.py:act", "run", str(tmp_path / "run"), "heuristic:9", "":
        body = {"game": "hockey", "seats": [PERSON, {"agent": agent}]}
        refused(client.post("/api/matches", json=body), 422, "the agent must be one of 'random'")
        refused(client.get(path(view, "/moves/1/hint"), params={"agent": agent}), 422, "the agent must be one of")
    assert not (tmp_path / "ran").exists()


def test_a_bad_record(client, monkeypatch):
    data = json.loads(record_match(make_game("football"), 0, []).to_json())
    monkeypatch.setattr(lobby_module, "MAX_RECORD_MOVES", 3)
    for line, status, words in [
        ("name,role", 422, "no match record"),
        (b"\xff\xfe", 422, "not UTF-8"),
        (json.dumps(data | {"actions": [0]}), 422, "does not fit the rules"),
        (json.dumps(data | {"actions": [0] * 4}), 422, "at most 3 moves"),
        (json.dumps(data | {"options": {"board": "board.toml"}}), 422, "not the name of a file"),
        (json.dumps(data | {"options": {"squads": [None, "squad.csv"]}}), 422, "not the name of a file"),
        (" " * (MAX_BYTES + 1), 413, "at most 1,000,000 bytes"),
    ]:
        refused(client.post("/api/records", content=line), status, words)


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        ({"host": "other.test:8765"}, "host name"),
        ({"host": "127.0.0.1.other.test"}, "host name"),
        ({"host": "localhost:8765@other.test"}, "host name"),
        ({"origin": "http://other.test"}, "another origin"),
        ({"origin": "http://127.0.0.1:8766"}, "another origin"),
        ({"origin": "null"}, "another origin"),
        ({"sec-fetch-site": "cross-site"}, "another origin"),
        ({"sec-fetch-site": "same-site"}, "another origin"),
    ],
)
def test_another_host_or_origin(client, view, headers, words):
    refused(client.get(path(view), headers=headers), 403, words)
    refused(client.post(path(view, "/play"), json={"move": 1, "action": 0}, headers=headers), 403, words)
    assert client.get(path(view)).json() == view


@pytest.mark.parametrize("host", ["localhost:8765", "LOCALHOST", "[::1]:8765", "[::1]", "table.test:80"])
def test_its_own_names_are_answered(client, host):
    response = client.get("/", headers={"host": host, "origin": f"http://{host}"})
    assert response.status_code == 200
    assert response.headers["content-security-policy"].startswith("default-src 'self'")


def test_only_stored_matches_have_a_limit_and_deleting_one_makes_room(monkeypatch):
    monkeypatch.setattr(lobby_module, "MAX_OPEN", 1)
    monkeypatch.setattr(lobby_module, "MAX_KEPT", 3)
    client = connect()
    views = [start(client) for _ in range(3)]
    refused(client.post("/api/matches", json={"game": "hockey", "seats": [PERSON] * 2}), 429, "delete some")
    assert [client.get(path(view)).json() for view in views] == views
    assert client.delete(path(views[0])).status_code == 204
    refused(client.get(path(views[0])), 404, "no such match")
    assert start(client)["on"]


def test_no_review_while_it_could_help(client, view):
    refused(client.post(path(view, "/review")), 409, "when it is over")
