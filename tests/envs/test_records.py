import json

import numpy as np
import pytest

from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.records import (
    MAX_ACTIONS,
    MAX_BYTES,
    Record,
    check_records,
    read_record,
    read_records,
    record_match,
    replay,
)


def play(game, seed, start=None, moves=10_000):
    matches, rng, actions = Matches(game, as_seeds(seed), start), np.random.default_rng(seed), []
    while not matches.state.done[0] and len(actions) < moves:
        actions.append(rng.choice(np.flatnonzero(matches.mask[0])))
        matches.play(np.array(actions[-1:]))
    return actions, game.position(matches.state, 0)


@pytest.fixture(scope="module")
def data():
    game = make_game("hockey", periods=1)
    return json.loads(record_match(game, 5, play(game, 5)[0]).to_json())


@pytest.mark.parametrize(
    ("name", "options", "start"),
    [("hockey", {"periods": 2}, {"first": 1}), ("football", {"half_length": 4}, {"dice": [1, 6, 6]})],
)
def test_a_record_gives_the_match_again(name, options, start):
    game = make_game(name, **options)
    actions, position = play(game, 2**63 - 1, start)
    line = record_match(game, 2**63 - 1, actions, start=start, players=("Åse", "<b>\n")).to_json()
    record = Record.from_json(line)
    steps = list(replay(record))
    assert "\n" not in line
    assert (record.players, record.game.options()) == (("Åse", "<b>\n"), game.options())
    assert [step.action for step in steps] == [None, *actions]
    assert game.position(steps[-1].matches.state, 0) == position
    assert (list(record.score), record.result) == (position["score"], np.sign(record.score[0] - record.score[1]))
    assert not steps[0].matches.state.done[0]  # each step keeps its own state


def test_a_match_may_be_unfinished_or_forfeited():
    game = make_game("hockey")
    assert record_match(game, 1, [0], start={"first": 0}).result is None
    record = Record.from_json(record_match(game, 1, [0], start={"first": 0}, forfeit="gave up").to_json())
    *_, last = replay(record)
    assert (record.result, last.player, last.action, last.words) == (1, 1, None, "forfeit: gave up")


def test_the_first_version_stays_readable():
    line = (
        '{"format":"bordsport-record","version":1,"env":"hockey_v0","options":{"periods":3},"seed":7679224513536973917,'
        '"start":{},"players":["a","b"],"score":[0,0],"result":null,"forfeit":null,"actions":[3,2,0,4]}'
    )
    assert list(replay(Record.from_json(line)))[-1].words == "knock out the left defender (2♣) with 4♠"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "pgn"}, "no match record"),
        ({"version": 2}, "has version 2"),
        ({"env": "hockey_v9"}, "plays hockey_v0"),
        ({"env": "chess_v0"}, "the record is of 'chess_v0', and this bordsport plays"),
        ({"options": {"halves": 2}}, "unknown key 'halves'"),
        ({"env": "football_v0", "options": {"squads": ["a.csv", "b.csv"]}}, "not the name of a file"),
        ({"env": "football_v0", "options": {"board": "board.toml"}}, "not the name of a file"),
        ({"start": {"dice": [1]}}, "unknown key 'dice'"),
        ({"seed": -1}, "seed must be"),
        ({"players": ["a", 1]}, "name must be text"),
        ({"actions": [0.5]}, "an action must be"),
        ({"actions": [0] * (MAX_ACTIONS + 1)}, "at most 100,000 actions"),
        ({"actions": [6]}, "at move 1, action 6 is illegal"),
        ({"actions": [0] * 41}, "goes on after the end"),
        ({"actions": [0] * 3}, "its actions give 0-0, unfinished"),
        ({"score": [9, 9]}, "it says 9-9"),
        ({"forfeit": "late"}, "forfeit after the end"),
        ({"seed": 6}, "does not fit the rules"),
    ],
)
def test_a_wrong_record_is_refused_with_the_cause(data, change, message):
    with pytest.raises(InputError, match=message):
        list(replay(Record.from_json(json.dumps(data | change))))


@pytest.mark.parametrize("odd", [None, True, 1.5, "x", [], [[]], {}, {"position": 1}, [None, None]])
def test_no_value_in_any_field_gives_another_error(data, odd):
    refused = 0
    for key in data:
        try:
            list(replay(Record.from_json(json.dumps(data | {key: odd}))))
        except InputError:
            refused += 1
    assert refused >= len(data) - 2


def test_a_line_cut_anywhere_is_refused(data):
    line = json.dumps(data)
    for length in range(len(line)):
        with pytest.raises(InputError, match="cut off"):
            Record.from_json(line[:length])


def test_files_may_have_a_byte_order_mark_windows_line_ends_and_empty_lines(data, tmp_path):
    path, line = tmp_path / "games.jsonl", json.dumps(data)
    path.write_bytes(f"{line}\r\n\r\n{json.dumps(data | {'players': ['x', 'y']})}".encode("utf-8-sig"))
    assert len(list(read_records(path))) == check_records(path) == 2
    assert read_record(path, 2).players == ("x", "y")
    with pytest.raises(InputError, match="holds 2 matches, so there is no match 3"):
        read_record(path, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds 0 matches"),
        (b"\x89PNG\r\n", "line 1: this is cut off or no match record"),
        (b'\n{"moves": []}\n', "line 2: this is no match record"),
        (b"[" * 100_000, "no match record"),
        (b" " * MAX_BYTES + b"{}", "at most 1,000,000 bytes"),
    ],
    ids=["empty", "picture", "other JSON", "deep", "long"],
)
def test_a_foreign_file_is_named_as_such(tmp_path, content, message):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_record(tmp_path / "other", 2)
