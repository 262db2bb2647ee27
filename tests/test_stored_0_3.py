"""What release 0.3 stored still opens, whole: the formats that are new in it, or have gained keys.

Never change a sample. Pictures are left out, and the chat log is cut to its first line. The champions' runs began from
weights that are mostly zero, so that they pack small. The language model was the function `last_choice`.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bordsport.agents import exploit, load_agent, match, rate, sweep, tournament, train
from bordsport.agents.analysis import advise_football
from bordsport.agents.storage.files import read_arrays
from bordsport.envs import InputError, football_v0
from bordsport.envs.football.variety import draw_squads
from bordsport.envs.records import Record, read_records, replay
from tests.agents.external.chat_server import chat_server
from tests.agents.training.learners import distil, train_football_champion, train_hockey_champion
from tests.samples import (
    assert_a_later_version_is_refused,
    assert_it_decides_as_it_did,
    assert_the_run_resumes,
    data,
    holds,
    table,
    work_in_a_copy,
)
from tests.scripts.page.client import connect, go_on, new_lobby, path

STORED = Path(__file__).with_name("stored") / "0.3"
LEARNERS = {
    "hockey-run": partial(train, "hockey"),  # with kept checkpoints, and the network and opponent in mine.py
    "hockey-champion-run": train_hockey_champion,
    "football-run": partial(train, "football"),  # under random squads
    "distilled-run": distil,
    "football-champion-run": train_football_champion,
}


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    work_in_a_copy(STORED, tmp_path, monkeypatch)


def resume(folder, **given):
    return LEARNERS[folder](out=folder, resume=True, **given)


@pytest.mark.parametrize(
    ("game", "name"),
    [
        ("hockey", "hockey-run@mine.py:Net"),
        ("hockey", "hockey-run/checkpoints/3214@mine.py:Net"),
        ("hockey", "hockey-champion-run"),
        ("hockey", "hockey.onnx"),  # exported from a Stable-Baselines3 model under VecNormalize
        ("football", "football-run"),
        ("football", "distilled-run"),
        ("football", "football.zip"),  # with an `sb3_policy` for random squads
        pytest.param("football", "football-champion-run", marks=pytest.mark.slow),
    ],
)
def test_an_agent_decides_as_it_did(game, name):
    assert_it_decides_as_it_did(game, name)


def test_a_hockey_champion_values_actions_as_it_did():
    """This pins the features and layers of its network. To change them, add an architecture."""
    name = "hockey-champion-run"
    with np.load("decisions.npz") as stored:
        observations, masks, values = (stored[f"{name}/{part}"] for part in ("observations", "masks", "values"))
    np.testing.assert_allclose(load_agent(name, "hockey").action_values(observations, masks), values, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("folder", LEARNERS)
def test_a_run_resumes(folder):
    assert_the_run_resumes(folder, partial(resume, folder))


def test_a_run_knows_the_users_code_and_keeps_its_checkpoints():
    kept = Path("hockey-run/checkpoints/6411/agent.safetensors")
    kept.unlink()
    run = resume("hockey-run")
    assert [note for note in run.provenance["notes"] if "mine.py" in note] == []
    np.testing.assert_equal(read_arrays(kept), read_arrays(STORED / kept))

    Path("mine.py").write_text(Path("mine.py").read_text() + "CHANGED = True\n")
    with pytest.raises(InputError, match=r"cannot resume .*mine\.py:act"):
        resume("hockey-run")


def test_a_best_response_trains_nothing_again():
    response = exploit("hockey", "five-line-v0", out="exploit-run", resume=True)
    assert (response.steps, response.result.games) == (794, 2)
    assert holds(table("exploit-run/progress.csv"), table(STORED / "exploit-run/progress.csv"))


def test_a_sweep_trains_nothing_again():
    Path("sweep/results.json").unlink()
    settings = {"steps": 500, "envs": 64, "checkpoints": 1, "eval_games": 2, "final_games": 20}
    sweep("hockey", {"width": [4, 6]}, seeds=1, seed=5, rules={"periods": 1}, out="sweep", resume=True, **settings)
    assert holds(data("sweep/results.json"), data(STORED / "sweep/results.json", "provenance"))
    assert holds(table("sweep/summary.csv"), table(STORED / "sweep/summary.csv"))


def test_a_match_between_teams_gives_its_results_and_records_again():
    for name in ("results.json", "games.jsonl"):
        Path("teams", name).unlink()
    done, asked = [], {"games": 4, "seed": 8, "own_teams": True, "squads": "random", "half_length": 6}
    stores = {"out": "teams", "records": "teams/games.jsonl", "resume": True}
    result = match("football", "heuristic-v0", "long-ball-v0", progress=done.append, **asked, **stores)
    assert (done, result.seat_score, result.statistics["duels"]) == ([4], 0.5, (2.5, 2.75))
    assert holds(data("teams/results.json"), data(STORED / "teams/results.json", "bordsport"))
    assert Path("teams/games.jsonl").read_bytes() == (STORED / "teams/games.jsonl").read_bytes()


def test_a_match_that_has_reached_its_precision_plays_no_more():
    Path("precise/results.json").unlink()
    done, asked = [], {"precision": 0.08, "seed": 9, "periods": 1}
    result = match("hockey", "five-line-v0", "random-v0", out="precise", resume=True, progress=done.append, **asked)
    assert (done, result.score, result.seat_score) == ([100], 0.88, 0.55)
    assert holds(data("precise/results.json"), data(STORED / "precise/results.json", "bordsport"))


def test_a_rating_of_a_run_plays_nothing_again():
    Path("rating/results.json").unlink()
    rate("hockey", "exploit-run", games=200, seed=14, out="rating", resume=True)
    # The time for a move is in the stored batches, so a game that was played again would change it.
    kept = data(STORED / "rating/results.json", "bordsport", "ci95", "open_ci95", "held_out_ci95")
    assert holds(data("rating/results.json"), kept)
    assert set(pd.read_csv("rating/opponents.csv")) >= set(pd.read_csv(STORED / "rating/opponents.csv"))


def chat_tournament(folder):
    agents = ["chat:m", "heuristic-v0", "random-v0"]
    return tournament("hockey", agents, games=4, batch=2, seed=10, periods=1, out=folder, resume=True)


@pytest.mark.parametrize(("folder", "calls"), [("tournament", 0), ("half-tournament", 45)])
def test_a_tournament_pays_a_language_model_for_no_reply_twice(folder, calls, monkeypatch):
    """The stored replies are found by their prompts, so this pins the wording of Hockey's."""
    with chat_server(monkeypatch) as server:
        result = chat_tournament(folder)
    assert server.answered == calls
    assert [standing.usage.get("calls") for standing in result.standings] == [None, 75, None]
    # The ratings' intervals are drawn by numpy's generator, which may change. The pairings' are in scores.csv.
    kept = data(STORED / "tournament/results.json", "ms_a_move", "ci95", "bordsport")
    assert holds(data(f"{folder}/results.json"), kept)
    assert holds(table(f"{folder}/scores.csv"), table(STORED / "tournament/scores.csv"))
    assert table(f"{folder}/ratings.csv")[0].keys() >= table(STORED / "tournament/ratings.csv")[0].keys()


def test_a_chat_log_goes_on_in_the_same_format(monkeypatch):
    with chat_server(monkeypatch):
        monkeypatch.setenv("BORDSPORT_CHAT_LOG", "chat-log.jsonl")
        chat_tournament("half-tournament")
    stored, *_, added = map(json.loads, Path("chat-log.jsonl").read_text(encoding="utf-8").splitlines())
    assert added.keys() >= stored.keys()
    assert (added["format"], added["version"]) == (stored["format"], stored["version"]) == ("bordsport-chat-log", 1)


def test_records_keep_the_random_squads_that_were_drawn():
    lines = Path("teams/games.jsonl").read_text(encoding="utf-8").splitlines()
    records, duels = list(read_records("teams/games.jsonl")), 0
    assert [record.game.options()["squads"] for record in records] == ["random", "random-swapped"] * 2
    for line, record in zip(lines, records, strict=True):
        steps = list(replay(record))
        assert record.game.position(steps[0].matches.state, 0)["ratings"] == json.loads(line)["start"]["ratings"]
        duels += sum(event["kind"] == "duel" for step in steps for event in step.events)
    assert duels == 21


def test_a_position_keeps_its_ratings_under_any_squads():
    env = football_v0.env(squads=draw_squads(0))
    env.reset(seed=0, options={"position": data("position.json")})
    assert holds(env.position(), data("position.json"))
    assert holds(advise_football("position.json", agent="heuristic", rollouts=0).position, data("position.json"))


@pytest.mark.parametrize(("key", "moves"), [("l9bqc3VN1nSTDV8A", 11), ("iDZDtt1jujjeHG8w", 10)])
def test_a_match_from_a_position_on_the_page_goes_on(key, moves):
    """The first is of Hockey, and the second of Football under random squads."""
    stored = Record.from_json(data(f"page/{key}.json")["record"])
    assert holds(stored.game.position(next(replay(stored)).matches.state, 0), stored.start["position"])
    client = connect(new_lobby(folder=Path("page")))
    view = client.get(path({"id": key})).json()
    assert (view["names"], view["people"], view["move"], view["on"]) == (["Åse", "level-2"], [True, False], moves, True)
    assert go_on(client, view)["move"] > moves


@pytest.mark.parametrize(
    ("file", "stated", "opening"),
    [
        ("hockey-champion-run/agent.json", b'"version": 1', lambda: load_agent("hockey-champion-run", "hockey")),
        ("hockey-champion-run/agent.safetensors", b'"version":"1', lambda: load_agent("hockey-champion-run", "hockey")),
        ("hockey-champion-run/settings.json", b'"version": 1', lambda: resume("hockey-champion-run")),
        ("distilled-run/settings.json", b'"version": 1', lambda: resume("distilled-run")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_later_version_is_refused(file, stated, opening):
    assert_a_later_version_is_refused(file, stated, opening)


def test_a_match_on_the_page_of_a_later_version_is_refused():
    file = Path("page/l9bqc3VN1nSTDV8A.json")
    file.write_bytes(file.read_bytes().replace(b'"version": 1', b'"version": 9'))
    response = connect(new_lobby(folder=file.parent)).get(path({"id": file.stem}))
    assert (response.status_code, "format version 9" in response.json()["detail"]) == (422, True)


def test_a_graph_for_a_later_version_of_the_game_is_refused():
    Path("hockey.onnx").write_bytes(Path("hockey.onnx").read_bytes().replace(b"hockey_v0", b"hockey_v9"))
    with pytest.raises(InputError, match="hockey_v9"):
        load_agent("hockey.onnx", "hockey")
