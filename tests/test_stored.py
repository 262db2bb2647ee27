"""What release 0.1 stored still opens, whole.

Its commands wrote the samples, whose pictures and TensorBoard events are left out; the board, the squad and the YAML
position are typed, as a user's are. Never change a sample: if a test here fails, so will someone's files.
"""

from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent, match, sweep, tournament, train
from bordsport.agents.analysis import advise_football
from bordsport.agents.storage.files import read_arrays
from bordsport.agents.training.folder import Checkpoint
from bordsport.envs import make_game
from bordsport.envs.records import read_records, replay
from tests.samples import assert_a_later_version_is_refused, data, holds, table, work_in_a_copy

STORED = Path(__file__).with_name("stored") / "0.1"
OWN_FILES = {"board": "board.toml", "squads": "squad.csv"}
FIELD = ["random", "heuristic", "heuristic:10"]
BOARD = {
    "files": 7,
    "ranks": 9,
    "diagonals": "odd",
    "missing_lines": ["b1-a2", "g3-g4"],
    "keeper_point": "d1",
    "penalty_spot": "d2",
    "box": ["c1", "d1", "e1", "d2"],
    "start": ["d1", "b2", "c2", "e2", "f2", "a3", "c3", "e3", "g3", "c4", "e4"],
}
COLUMNS = ("name", "role", "shot", "tackle", "header", "cross", "free_kick", "penalty", "save", "distribution")
SQUAD = [
    dict(zip(COLUMNS, member, strict=True))
    for member in [
        ("Åse", "keeper", 1, 3, 5, 7, 2, 4, 4, 3),
        ("Bjørn", "outfield", 2, 5, 1, 4, 7, 3, None, None),
        ("Cato", "outfield", 3, 7, 4, 1, 5, 2, None, None),
        ("Dina", "outfield", 4, 2, 7, 5, 3, 1, None, None),
        ("Eli", "outfield", 5, 4, 3, 2, 1, 7, None, None),
        ("Frode", "outfield", 6, 6, 6, 6, 6, 6, None, None),
        ("Gro", "outfield", 7, 1, 2, 3, 4, 5, None, None),
        ("Håkon", "outfield", 1, 3, 5, 7, 2, 4, None, None),
        ("Ida", "outfield", 2, 5, 1, 4, 7, 3, None, None),
        ("Jon", "outfield", 3, 7, 4, 1, 5, 2, None, None),
        ("Kari", "outfield", 4, 2, 7, 5, 3, 1, None, None),
        ("Liv", "keeper", 5, 4, 3, 2, 1, 7, 5, 2),
        ("Mats", "outfield", 6, 6, 6, 6, 6, 6, None, None),
    ]
]


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    work_in_a_copy(STORED, tmp_path, monkeypatch)


def test_the_board_and_the_squad():
    assert holds(make_game("football", **OWN_FILES).options(), {"board": BOARD, "squads": [SQUAD, SQUAD]})


def test_a_typed_position():
    position = advise_football("position.yaml", agent="heuristic", rollouts=0).position
    pieces = [
        ["d1", "b3", "c3", "e3", "f3", "a4", None, "e7", "g4", "d8", "e8"],
        ["d11", "f9", "e10", "c9", "b9", "g8", "e6", "c6", "a8", "e5", "c7"],
    ]
    assert holds(position, {"to_move": 1, "points": 4, "ball": "c7", "score": [1, 2], "minute": 80, "pieces": pieces})
    assert holds(position, {"yellow": [[], [3, 9]], "substitutions": [2, 3]})


def test_a_position_as_the_env_gave_it():
    advice = advise_football("position.json", agent="heuristic", rollouts=0, half_length=2, row_tackles=True)
    assert holds(advice.position, data("position.json"))


def test_records_that_are_finished_forfeited_and_unfinished():
    records = list(read_records("records.jsonl"))
    assert [(each.seed, each.start, each.players, each.score, each.result, each.forfeit) for each in records] == [
        (2**63 - 1, {"first": 1}, ("Åse", "Bjørn"), (4, 5), -1, None),
        (6, {}, ("player_0", "player_1"), (0, 0), 1, "gave up"),
        (7, {"dice": [6, 5, 4]}, ("player_0", "player_1"), (0, 0), None, None),
    ]
    hockey, forfeited, football = (list(replay(record)) for record in records)
    assert (len(hockey), [step.action for step in forfeited]) == (51, [None, 0, 2, 1, 4, 0, None])
    assert holds(records[2].game.options(), {"half_length": 2, "row_tackles": True})
    assert holds(records[2].game.position(football[-1].matches.state, 0), data("position.json"))


def test_records_with_their_own_board_and_squads():
    kinds = []
    for record in read_records("match/games.jsonl"):
        assert holds(record.game.options(), {"half_length": 6, "board": BOARD, "squads": [SQUAD, SQUAD]})
        kinds += [event["kind"] for step in replay(record) for event in step.events]
    assert [kinds.count(kind) for kind in ("shot", "duel", "foul", "card", "full_time")] == [2, 14, 3, 6, 2]


@pytest.mark.parametrize(
    ("game", "rules", "count"),
    [("hockey", {"periods": 2}, 105), ("football", OWN_FILES | {"off_ball_fouls": True}, 70)],
)
def test_an_agent_decides_as_it_did(game, rules, count):
    """This pins the networks' features and layers. To change them, add an architecture."""
    agent = load_agent(f"{game}-run", game, **rules)
    with np.load(f"{game}-decisions.npz") as stored:
        observations, masks = stored["observations"], stored["masks"]
        assert len(masks) == count
        assert agent.act(observations, masks).tolist() == stored["actions"].tolist()
        probabilities, values = agent.network.policy_and_value(agent.network.encode(observations, masks))
        np.testing.assert_allclose(probabilities, stored["probabilities"], atol=1e-5)
        np.testing.assert_allclose(values, stored["values"], atol=1e-5)


@pytest.mark.parametrize(
    ("game", "steps", "scores", "updates", "snapshots"),
    [("hockey", 30_578, [0.85, 0.3, 0.85, 0.35], 372, 2), ("football", 8017, [1, 0.5], 195, 1)],
)
def test_a_run_resumes(game, steps, scores, updates, snapshots):
    folder, stored = Path(f"{game}-run"), STORED / f"{game}-run"
    for name in ("agent.json", "agent.safetensors", "progress.csv", "scores.json"):
        (folder / name).unlink()
    run = train(game, out=folder, resume=True)
    assert (run.steps, [row["score"] for row in run.log]) == (steps, scores)
    np.testing.assert_equal(read_arrays(folder / "agent.safetensors"), read_arrays(stored / "agent.safetensors"))
    assert holds(table(folder / "progress.csv"), table(stored / "progress.csv"))
    assert holds(data(folder / "settings.json"), data(stored / "settings.json", "starts"))
    assert holds(data(folder / "scores.json"), {"steps": steps, "scores": {"random": {}, "heuristic": {}}})

    longer, saved = train(game, out=folder, resume=True, steps=steps + 1), Checkpoint.read(folder)
    assert longer.steps > steps
    assert longer.log[:-2] == run.log
    assert updates < saved.parts["moments"]["0.step"] < 1.5 * updates  # the optimiser went on, and did not start anew
    assert sum(part.startswith("pool") for part in saved.parts) == snapshots + 1


def test_a_finished_match_gives_its_results_and_records_again():
    for name in ("results.json", "games.jsonl"):
        Path("match", name).unlink()
    done, rules = [], OWN_FILES | {"half_length": 6}
    stores = {"out": "match", "records": "match/games.jsonl", "resume": True}
    result = match("football", "heuristic", "long-ball", games=2, seed=3, progress=done.append, **stores, **rules)
    assert (done, result.draws, result.statistics["duels"], result.statistics["cards"]) == ([2], 2, (2.5, 4.5), (1, 2))
    assert (result.seat_score, result.seat_ci95) == (None, None)
    assert holds(data("match/results.json"), data(STORED / "match/results.json"))
    assert Path("match/games.jsonl").read_bytes() == (STORED / "match/games.jsonl").read_bytes()


@pytest.mark.parametrize(("folder", "batches"), [("tournament", [120]), ("half-tournament", [60, 20, 20, 20])])
def test_a_tournament_plays_only_what_is_left(folder, batches):
    done = []
    result = tournament("hockey", FIELD, games=40, seed=4, out=folder, resume=True, progress=done.append)
    assert done == batches
    assert result.seat_score is None
    counted = [pairing.seat_score is not None for pairing in result.pairings]
    assert sum(counted) == (2 if folder == "half-tournament" else 0)  # one pairing is wholly new, seen from both sides
    ratings = [(standing.agent, round(standing.rating)) for standing in result.standings]
    assert ratings == [("heuristic", 180), ("heuristic:10", 153), ("random", -333)]
    # The ratings' intervals are drawn by numpy's generator, which may change. The pairings' are in scores.csv.
    assert holds(data(f"{folder}/results.json"), data(STORED / "tournament/results.json", "ms_a_move", "ci95"))
    assert holds(table(f"{folder}/scores.csv"), table(STORED / "tournament/scores.csv"))
    assert table(f"{folder}/ratings.csv")[0].keys() >= table(STORED / "tournament/ratings.csv")[0].keys()


def test_a_sweep_trains_nothing_again():
    settings = data("sweep/variant-1-seed-5/settings.json")["settings"]
    shared = {key: value for key, value in settings.items() if key != "width"}
    result = sweep("hockey", {"width": [4, 6]}, seeds=1, out="sweep", resume=True, **shared)
    assert [(run.variant, run.seed, run.steps, run.scores) for run in result.runs] == [
        ("width=4", 5, 561, {"random": 0.8375, "heuristic": 0.2375}),
        ("width=6", 5, 562, {"random": 0.7875, "heuristic": 0.275}),
    ]
    assert holds(data("sweep/results.json"), data(STORED / "sweep/results.json"))
    assert holds(table("sweep/summary.csv"), table(STORED / "sweep/summary.csv"))
    assert [load_agent(Path("sweep", run.folder), "hockey").network.width for run in result.runs] == [4, 6]


def resume_hockey():
    return train("hockey", out="hockey-run", resume=True)


@pytest.mark.parametrize(
    ("file", "stated", "opening"),
    [
        ("board.toml", b"format = 1", lambda: make_game("football", **OWN_FILES)),
        ("squad.csv", b"format,1", lambda: make_game("football", **OWN_FILES)),
        ("position.yaml", b"format: 1", lambda: advise_football("position.yaml")),
        ("records.jsonl", b'"version":1', lambda: next(read_records("records.jsonl"))),
        ("hockey-run/agent.json", b'"version": 1', lambda: load_agent("hockey-run", "hockey")),
        ("hockey-run/agent.safetensors", b'"version":"1', lambda: load_agent("hockey-run", "hockey")),
        ("hockey-run/settings.json", b'"version": 1', resume_hockey),
        ("hockey-run/checkpoint.safetensors", b'"version":"1', resume_hockey),
        (
            "tournament/progress.sqlite",
            b'"version": 1',
            lambda: tournament("hockey", FIELD, games=40, seed=4, out="tournament", resume=True),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_later_version_is_refused(file, stated, opening):
    assert_a_later_version_is_refused(file, stated, opening, message=r"(version|format)\b.*\b9\b")
