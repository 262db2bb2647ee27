"""The move API."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

from bordsport.agents import load_agent
from bordsport.envs import InputError, football_v0, hockey_v0, make_game, read_turn
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.games import GAMES
from bordsport.scripts.move_api import make_api
from bordsport.scripts.page.roster import Roster
from bordsport.scripts.serve import _origin
from tests.envs.football.varied import SMALL
from tests.envs.hockey.scenes import dealt
from tests.scripts.page.client import football_position

APP = "http://localhost:5173"
ASK = {"game": "hockey", "agent": "heuristic", "position": dealt("8H").position()}
FOOTBALL = ASK | {"game": "football", "position": football_position("e5")}


def connect(*guests, origins=()):
    roster = Roster({name: make_game(name) for name in GAMES}, guests, 20)
    return TestClient(make_api(roster, origins=origins), "http://127.0.0.1:8766")


@pytest.mark.parametrize(
    ("module", "agent", "rules"),
    [
        (hockey_v0, "champion", {"periods": 1}),
        (
            football_v0,
            "long-ball",
            {"half_length": 4, "board": SMALL.to_data(), "squads": [DEFAULT_SQUAD.to_data()] * 2},
        ),
    ],
)
def test_a_whole_match_is_played_by_the_agents_own_turns(module, agent, rules):
    client, env = connect(), module.env(**rules)
    own = load_agent(agent, env.game)
    env.reset(seed=1)
    while not (position := env.position())["over"]:
        request = {"game": env.game.name, "agent": agent, "position": position, "rules": rules}
        answer = client.post("/v1/move", json=request).json()
        assert read_turn(env.game, position, answer["play"]) == answer["actions"]
        for action in answer["actions"]:
            seen = env.last()[0]
            if agent == "champion":  # The other breaks its ties at random.
                assert action == own.act(seen["observation"][None], seen["action_mask"][None])[0]
            env.step(action)


def test_the_deep_champion_answers_with_its_best_turn():
    env = football_v0.env()
    env.reset(seed=1)
    request, seen = {"game": "football", "agent": "champion:deep", "position": env.position()}, env.last()[0]
    (turn,) = load_agent("champion:deep", "football").best_turns(seen["observation"], seen["action_mask"], 1)
    assert connect().post("/v1/move", json=request).json()["actions"] == turn.actions


def test_the_same_request_gets_the_same_answer_and_chance_differs_by_position_and_seed():
    def plays(requests):
        return [client.post("/v1/move", json=ASK | {"agent": "random"} | each).json()["play"] for each in requests]

    client, seeds = connect(), [{"seed": seed} for seed in range(12)]
    assert plays(seeds) == plays(seeds[::-1])[::-1]
    assert len(set(plays(seeds))) > 1
    scores = [{"position": ASK["position"] | {"score": list(score)}} for score in np.ndindex(3, 4)]
    assert len(set(plays(scores))) > 1


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (ASK | {"game": "chess"}, "the game must be one of"),
        (ASK | {"agent": "os:getcwd"}, "the agent must be one of"),
        (ASK | {"position": ASK["position"] | {"drawn": "8S"}}, "has 8S twice"),
        (ASK | {"position": ASK["position"] | {"over": True}}, "a finished match"),
        (ASK | {"position": FOOTBALL["position"]}, "unknown key 'points'"),
        (ASK | {"position": []}, "position"),
        (ASK | {"rules": {"periods": 0}}, "periods must be"),
        (ASK | {"level": 3}, "level"),
        ({"game": "hockey", "agent": "random"}, "position: Field required"),
        (FOOTBALL | {"position": FOOTBALL["position"] | {"ball": "z\ud800"}}, "not a point from a1 to g11"),
        (FOOTBALL | {"rules": {"board": "board.toml"}}, "its board in full, not the name of a file"),
        (FOOTBALL | {"rules": {"squads": [None, "squad.csv"]}}, "its squads in full"),
    ],
)
def test_a_bad_request_gets_a_4xx_that_names_the_cause(request_, cause):
    response = connect().post("/v1/move", content=json.dumps(request_), headers={"content-type": "application/json"})
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_the_guards_and_the_allowed_origins():
    def post(client, **headers):
        response = client.post("/v1/move", json=ASK, headers=headers)
        return response.status_code, response.headers.get("access-control-allow-origin")

    closed, opened, from_app = connect(), connect(origins=[APP]), {"origin": APP, "sec-fetch-site": "same-site"}
    assert post(closed) == (200, None)
    assert post(closed, **from_app) == post(opened, origin="http://localhost:1") == (403, None)
    assert post(opened, host="elsewhere.test") == (403, None)
    assert (post(opened, **from_app), post(connect(origins=["*"]), **from_app)) == ((200, APP), (200, "*"))
    wish = from_app | {"access-control-request-method": "POST", "access-control-request-headers": "content-type"}
    assert [client.options("/v1/move", headers=wish).status_code for client in (opened, closed)] == [200, 400]
    too_large = opened.post("/v1/move", content=" " * 40_000, headers=from_app)
    assert (too_large.status_code, too_large.headers["access-control-allow-origin"]) == (413, APP)


def test_an_origin_is_taken_as_people_type_it():
    assert [_origin(given) for given in ("HTTP://localhost:5173/", "https://a.test:443")] == [APP, "https://a.test"]
    for given in "localhost:5173", "https://a.test/game", "https://*.a.test":
        with pytest.raises(InputError, match="a scheme, a host and no path"):
            _origin(given)


def test_the_openapi_description():
    description = connect().get("/openapi.json").json()
    schemas = description["components"]["schemas"]
    assert (schemas["MoveRequest"]["required"], schemas["Move"]["required"]) == ([*ASK], ["actions", "play"])
    assert description["paths"].keys() == {"/v1/move"}
    assert "Refusal" in json.dumps(description["paths"]["/v1/move"]["post"]["responses"]["422"])


def test_the_command_answers_the_manuals_calls_and_tells_a_guests_failure(tmp_path):
    (tmp_path / "mine.py").write_text("def act(observation, mask):\n    return 6\n")
    command = [sys.executable, "-m", "bordsport.scripts.cli", "serve", "--port", "0", "mine.py:act"]
    manual = (Path(__file__).parents[2] / "docs" / "serve.md").read_text(encoding="utf-8")
    curl, script = (re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("bash", "js"))
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]

            def run(*words):
                words = [word.replace("127.0.0.1:8766", address) for word in words]
                return subprocess.run(words, capture_output=True, text=True, check=True).stdout

            assert json.loads(run("sh", "-c", curl)) == json.loads(re.search(r"`(\{\"actions.*?)`", manual)[1])
            failure = run("sh", "-c", curl.replace("champion", "mine.py:act").replace('null, "6S"', '"2S", "6S"'))
            assert "mine.py:act failed to play: action 6 is illegal" in failure
            if shutil.which("node"):
                assert "shoot" in run("node", "--input-type=module", "-e", script)
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
