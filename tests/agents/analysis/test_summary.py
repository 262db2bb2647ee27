"""`bordsport review --summary`."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bordsport.agents import match
from bordsport.agents.analysis import read_sample
from bordsport.agents.analysis.summary import _mean
from bordsport.envs import InputError, make_game, read_turn
from bordsport.envs.records import record_match
from bordsport.scripts.cli import app
from tests.envs.hockey.scenes import dealt, play


def review(*words):
    result = CliRunner().invoke(app, ["review", *map(str, words)], catch_exceptions=False)
    return json.loads(result.stdout) if "--json" in words else result.stdout


def test_the_summary_is_the_mean_of_the_matches_reviews(tmp_path):
    match("hockey", "random", "heuristic", games=4, periods=1, records=(file := tmp_path / "games.jsonl"))
    sides = [side for number in range(1, 5) for side in review(file, "--match", number, "--json")["players"]]
    players = review(file, "--summary", "--json")["players"]
    assert [(player["name"], player["matches"]) for player in players] == [("random", 4), ("heuristic", 4)]
    for player in players:
        assert player["loss"] == pytest.approx(
            np.mean([s["loss"] for s in sides if s["name"] == player["name"]]), abs=1e-5
        )
        assert player["loss"] == pytest.approx(sum(part["loss"] for part in player["themes"]))
        assert 0 < player["ci95"][0] < player["loss"] < player["ci95"][1]
        assert [part["theme"] for part in player["themes"]] == [
            "when to shoot",
            "which card to knock out",
            "the last cards",
        ]
    told = review(file, "--summary")
    assert (f"{100 * players[0]['loss']:.1f} (" in told, "no rating" in told) == (True, True)
    with pytest.raises(InputError, match="takes no --match"):
        review(file, "--summary", "--match", 1)


def test_a_mistake_is_charged_to_its_theme(tmp_path):
    env = dealt("8H 2C 6H 2D AH")
    opening = env.position()
    play(env, 2, 5)  # The goal is open, and player_0 holds an ace.
    late = env.position() | {"deck_size": 0, "unseen": [1, 1] + [0] * 11, "period": 3}
    starts = {"which card to knock out": opening, "when to shoot": env.position(), "the last cards": late}
    records = [record_match(env.game, 0, [0], start={"position": start}) for start in starts.values()]
    (file := tmp_path / "games.jsonl").write_text("\n".join(record.to_json() for record in records))
    losses = read_sample(file).losses().query("player == 0")[[*starts, "forfeits"]]
    assert (losses.to_numpy() > 0).tolist() == np.eye(3, 4, dtype=bool).tolist()


def test_footballs_themes_go_by_how_the_turn_began(tmp_path):
    game = make_game("football")
    own = ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", "d10"]
    other = ["d11", "f9", "e9", "c9", "b9", "g8", "e8", "c8", "a8", "e7", "d3"]
    table = {"to_move": 0, "points": 4, "ball": "d10", "pieces": [own, other], "minute": 60}
    free_kick = table | {"points": 0, "phase": "substitution", "restart": "free_kick", "substitutions": [1, 0]}
    away = read_turn(game, table, "d10-d9 end")
    records = [
        record_match(game, 0, away, start={"position": table}),
        record_match(game, 0, [0], start={"position": table | {"ball": "d3"}}),
        record_match(game, 0, [0, *away], start={"position": free_kick}),
    ]
    (file := tmp_path / "games.jsonl").write_text("\n".join(record.to_json() for record in records))
    losses = read_sample(file).losses().query("player == 0")[["attack", "defence", "set pieces"]]
    assert (losses.to_numpy() > 0).tolist() == np.eye(3, dtype=bool).tolist()


def test_a_forfeit_loses_all_the_chances_that_were_left(tmp_path):
    record = record_match(make_game("hockey"), 0, [], forfeit="it gave up", players=("a", "a"))
    (file := tmp_path / "games.jsonl").write_text(record.to_json())
    (player,) = review(file, "--summary", "--json")["players"]
    assert (player["matches"], player["ci95"], player["themes"][-1]["theme"]) == (1, None, "forfeits")
    assert 2 * player["loss"] == pytest.approx(sum(side["loss"] for side in review(file, "--json")["players"]))
    assert player["loss"] > 0.2


def test_the_interval_covers_skewed_losses_of_paired_matches():
    rng, seeds = np.random.default_rng(0), pd.Series(np.arange(20).repeat(2))
    samples = (pd.Series(rng.exponential(size=20).repeat(2)) for _ in range(200))
    # It truly covers 0.937. If the two matches of a seed counted as independent, it would cover 0.82.
    assert np.mean([low <= 1 <= high for _, (low, high) in (_mean(losses, seeds) for losses in samples)]) > 0.88
