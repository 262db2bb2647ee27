"""`chat:MODEL`, against a server of our own."""

import csv
import json
import pickle
import re
import sys
import threading
from itertools import count

import gymnasium
import pytest

from bordsport.agents import load_agent, match, rate, tournament, train
from bordsport.agents.analysis import advise_football, advise_lineup
from bordsport.agents.external import chat
from bordsport.agents.external.chat import play_in
from bordsport.envs import InputError, football_v0
from bordsport.envs.core.notation import UnreadableTurn
from bordsport.envs.records import check_records, read_records
from bordsport.scripts import cli
from tests.agents.external.chat_server import KEY, chat_server, last_choice
from tests.scripts.page import client as page

SHORT = {"games": 4, "periods": 1}


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with chat_server(monkeypatch) as running:
        yield running


def failing_after(calls, status=500, message="overloaded"):
    numbers = count(1)
    return lambda messages: (
        last_choice(messages) if next(numbers) <= calls else (status, {"error": {"message": message}})
    )


@pytest.mark.parametrize(
    "reply",
    [
        '{"play": "shoot"}',
        'Not {"play": "discard"}, but:\n```json\n{"why": "a } in {text", "play": "shoot"}\n```\nGood luck {me}!',
        '{"play": "shoot", "else": {"play": "discard"}}',
        '{"a":' * 2000 + '{"play": "discard" {"play": "shoot"}',
    ],
)
def test_the_play_is_in_the_last_json_object(reply):
    assert play_in(reply) == "shoot"


@pytest.mark.parametrize("reply", ["shoot", "", "{'play': 'shoot'}", '{"play": 6}', '{"play": "shoot"} {"move": 1}'])
def test_nothing_is_guessed(reply):
    with pytest.raises(UnreadableTurn):
        play_in(reply)


def test_a_match_counts_calls_and_tokens_and_asks_nothing_that_is_forced(server, caplog):
    load_agent("chat:m", "hockey")
    assert server.requests == []
    result = match("hockey", "chat:org/model:7b", "heuristic", games=20, periods=1, out="out", move_time=1e-9)
    calls = len(server.requests)
    counts = {
        "calls": calls,
        "illegal": 0,
        "unreadable": 0,
        "prompt_tokens": 100 * calls,
        "completion_tokens": 7 * calls,
    }
    assert (result.usage, result.forfeits) == ((counts, {}), (0, 0))
    assert {(each["model"], each["path"], each["key"]) for each in server.requests} == {
        ("org/model:7b", "/v1/chat/completions", f"Bearer {KEY}")
    }
    assert not any(each["messages"][1]["content"].endswith("one of: discard.") for each in server.requests)
    foretold = int(re.search(r"about (\d+) calls", caplog.text)[1])
    assert foretold == pytest.approx(calls, rel=0.3)
    assert (
        match("hockey", "chat:org/model:7b", "heuristic", games=20, periods=1, out="out", move_time=1e-9, resume=True)
        == result
    )
    assert len(server.requests) == calls


def test_a_football_turn_is_one_call(server):
    def model(messages):
        kick_off = "kick-off turn, with" in messages[1]["content"] and "with 1 point" not in messages[1]["content"]
        return '{"play": "c5-d6 pass e5 b3-b4 end"}' if kick_off else last_choice(messages)

    server.model, server.extras = model, {}
    env, agent = football_v0.env(half_length=3), load_agent("chat:m", "football", half_length=3)
    env.reset(seed=0, options={"dice": [1, 6, 4]})
    while env.agent_selection == "player_1":  # Even `act`, which is not told of matches, follows its plan.
        seen = env.last()[0]
        env.step(agent.act(seen["observation"][None], seen["action_mask"][None])[0])
    assert (len(server.requests), env.position()["ball"]) == (1, "c7")
    result = match("football", "chat:m", "chat:n", games=2, half_length=3, records="games.jsonl")
    assert result.usage[0].keys() == {"calls", "illegal", "unreadable"}  # This server tells no tokens.
    assert result.forfeits == (0, 0)
    assert len(server.requests) - 1 < sum(len(record.actions) for record in read_records("games.jsonl"))
    assert check_records("games.jsonl") == 2


@pytest.mark.parametrize(
    ("first", "verdict", "reason"),
    [
        ("I discard.", "unreadable", "no JSON object"),
        (None, "unreadable", "no JSON object"),
        ("wrong", "illegal", "is illegal: "),
    ],
)
def test_a_bad_reply_is_explained_and_asked_again_once(server, monkeypatch, first, verdict, reason):
    def bad(messages):
        unlisted = (
            play
            for play in ("shoot", "knock out left defender", "knock out right defender")
            if play not in messages[1]["content"]
        )
        return json.dumps({"play": next(unlisted)}) if first == "wrong" else first

    expected = match("hockey", "chat:m", "heuristic", **SHORT)
    monkeypatch.setenv("BORDSPORT_CHAT_LOG", "log.jsonl")
    server.model = lambda messages: bad(messages) if len(messages) == 2 else last_choice(messages)
    result, turns = match("hockey", "chat:m", "heuristic", **SHORT), expected.usage[0]["calls"]
    assert (result.score, result.goals_for, result.forfeits) == (expected.score, expected.goals_for, (0, 0))
    assert result.usage[0].items() >= ({"calls": 2 * turns, "illegal": 0, "unreadable": 0} | {verdict: turns}).items()
    assert reason in server.requests[-1]["messages"][3]["content"]
    with open("log.jsonl") as file:
        logged = [json.loads(line) for line in file]
    assert sorted(entry["verdict"] for entry in logged) == sorted([verdict, "legal"] * turns)
    assert logged[-1]["reply"] == last_choice(logged[-1]["messages"])

    server.model = bad
    result = match("hockey", "chat:m", "heuristic", **SHORT)
    assert (result.forfeits, result.usage[0]["calls"], result.usage[0][verdict]) == ((4, 0), 8, 8)
    assert reason in result.forfeit_reasons[0]


def test_one_matchs_forfeit_costs_the_others_no_call(server):
    server.model = lambda messages: "no" if "You drew A" in messages[1]["content"] else last_choice(messages)
    result = match("hockey", "chat:m", "heuristic", games=10, periods=1, records="games.jsonl", adjust_luck=True)
    assert 0 < result.forfeits[0] < 10
    assert (result.usage[0]["unreadable"], result.usage[0]["calls"]) == (2 * result.forfeits[0], len(server.requests))
    assert check_records("games.jsonl") == 10


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_error_is_retried(server, status):
    expected, numbers = match("hockey", "chat:m", "heuristic", **SHORT), count()
    server.model = lambda messages: (status, {}) if next(numbers) in (1, 2, 9) else last_choice(messages)
    assert match("hockey", "chat:m", "heuristic", **SHORT) == expected


@pytest.mark.parametrize("jobs", [None, 2])
def test_an_outage_stops_the_command_and_a_resume_pays_for_no_reply_twice(server, jobs):
    def play(**more):
        return tournament("hockey", ["chat:m", "heuristic", "random"], games=4, periods=1, batch=2, **more)

    expected, calls = play(records="whole.jsonl"), server.answered
    server.model, server.answered = failing_after(calls // 2), 0
    with pytest.raises(InputError, match=r"chat:m got no answer from 127\.0\.0\.1: .*overloaded.*--resume"):
        play(out="out", records="out/games.jsonl", jobs=jobs)
    server.model = last_choice
    result = play(out="out", records="out/games.jsonl", jobs=jobs, resume=True)
    assert server.answered == calls
    assert result.pairings == expected.pairings
    assert [each.usage for each in result.standings] == [each.usage for each in expected.standings]
    assert [each.actions for each in read_records("out/games.jsonl")] == [
        each.actions for each in read_records("whole.jsonl")
    ]
    with open("out/ratings.csv") as file:
        assert {row["agent"]: row["usage_calls"] for row in csv.DictReader(file)} == {
            "chat:m": str(calls),
            "heuristic": "",
            "random": "",
        }


def test_a_timeout_is_no_forfeit(server, monkeypatch):
    monkeypatch.setenv("BORDSPORT_CHAT_TIMEOUT", "1")
    monkeypatch.setenv("BORDSPORT_CHAT_RETRIES", "0")
    server.model = lambda _: str(released.wait(60))
    released = threading.Event()
    with pytest.raises(InputError, match="timed out"):
        match("hockey", "chat:m", "heuristic", **SHORT)
    released.set()


@pytest.mark.parametrize("body", [{}, {"choices": []}, "<html>", {"choices": [{"message": {"content": 3}}]}])
def test_an_answer_that_is_no_completion_is_no_forfeit(server, body):
    server.model = lambda _: (200, body)
    with pytest.raises(InputError, match="no chat completion"):
        match("hockey", "chat:m", "heuristic", **SHORT)


def test_another_model_or_prompt_is_not_resumed(monkeypatch):
    match("hockey", "chat:m", "heuristic", out="out", **SHORT)
    with pytest.raises(InputError, match="was chat:m, and is now chat:M"):
        match("hockey", "chat:M", "heuristic", out="out", resume=True, **SHORT)
    monkeypatch.setattr(chat, "_INSTRUCTIONS", "{rules} Reply like {example}.")
    with pytest.raises(InputError, match="its prompt has changed"):
        match("hockey", "chat:m", "heuristic", out="out", resume=True, **SHORT)


def test_all_matches_are_asked_for_together_up_to_the_limit(server, monkeypatch):
    def model(messages):
        if len(server.requests) <= 3:
            together.wait(60)
        return last_choice(messages)

    monkeypatch.setenv("BORDSPORT_CHAT_CONCURRENCY", "3")
    server.model, together, sizes, replies = model, threading.Barrier(3), [], chat.Endpoint.replies
    monkeypatch.setattr(chat.Endpoint, "replies", lambda self, asked: sizes.append(len(asked)) or replies(self, asked))
    match("football", "chat:m", "heuristic", games=8, half_length=4, jobs=2)
    assert server.busiest == 3
    assert [size for size in sizes if size][:4] == [8] * 4


def test_the_key_reaches_no_file_and_no_message(server, monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("BORDSPORT_CHAT_LOG", "log.jsonl")
    command = ["bordsport", "match", "hockey", "chat:m", "random", "--games", "2", "--out"]
    echoes = [
        (401, {"error": {"message": f"wrong key {KEY[:12]}***"}}),
        (400, {"error": {"message": KEY}}),
        json.dumps({"play": KEY}),
    ]
    for number, echo in enumerate(echoes):
        server.model = lambda _, echo=echo: echo
        monkeypatch.setattr(sys, "argv", [*command, str(number), "--records", f"{number}.jsonl"])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        assert ending.value.code == (2, 2, 0)[number]
    said = "".join(capfd.readouterr())
    assert "refused the key" in said
    assert "[key]" in said
    assert "4 calls, 0 illegal and 4 unreadable replies, 400 prompt tokens" in said
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY[:12].encode() not in said.encode() + written + pickle.dumps(load_agent("chat:m", "hockey"))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("OPENAI_BASE_URL", "127.0.0.1:1/v1", r"set OPENAI_BASE_URL .* write chat\.py:act"),
        ("OPENAI_API_KEY", "sk-sécret-key", "a character that no key has"),
        ("BORDSPORT_CHAT_CONCURRENCY", "many", "a whole number from 1"),
        ("BORDSPORT_CHAT_LOG", "no/such/folder.jsonl", "cannot be written"),
    ],
)
def test_a_bad_setting_is_refused_at_once(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message):
        load_agent("chat:act", "hockey")


def test_a_module_called_chat_is_given_as_a_file(tmp_path):
    (tmp_path / "chat.py").write_text("def act(observations, masks):\n    return masks.argmax(axis=1)\n")
    assert match("hockey", "chat.py:act", "random", **SHORT).usage == ({}, {})
    with pytest.raises(InputError, match="name the model"):
        load_agent("chat:", "hockey")


@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_it_is_rated_and_is_an_envs_opponent(server, backend):
    env = gymnasium.make("bordsport/HockeyText-v0", opponent="chat:m", periods=1, backend=backend)
    env.reset(seed=0)
    while not env.step("discard")[2]:
        pass
    assert len(server.requests) > 3
    if backend == "numba":
        server.model, before = lambda _: "no", len(server.requests)
        assert rate("hockey", "chat:m", games=12).usage["calls"] == len(server.requests) - before == 24


def test_work_that_would_take_countless_calls_makes_none_unasked(server):
    with pytest.raises(InputError, match="too many calls"):
        train("hockey", opponent="chat:m", out="run")
    with pytest.raises(InputError, match="too many calls"):
        advise_lineup(agent="chat:m")
    assert server.requests == []
    assert advise_football(page.football_position("e5"), agent="chat:m").play == "end"
    assert len(server.requests) == 1


def test_on_the_page_an_outage_leaves_the_match_and_a_restart_asks_nothing_again(server, tmp_path):
    client = page.connect(page.new_lobby("chat:m", folder=tmp_path))
    assert server.requests == []
    view = page.start(client, "football", [{"agent": "chat:m"}] * 2)
    for _ in range(6):
        view = page.go_on(client, view)
    client, server.model = page.connect(page.new_lobby("chat:m", folder=tmp_path)), failing_after(0)
    response = client.post(page.path(view, "/advance"), json={"move": view["move"]})
    assert "got no answer" in response.json()["detail"]
    server.model, server.answered = last_choice, 0
    assert page.go_on(client, view)["on"]
    assert server.answered == 1
