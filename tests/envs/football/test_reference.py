"""The engine against the plain reference, and both against recorded matches."""

import gzip
import json
import random
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import football_v0
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.games import make_game
from tests.envs.football import reference
from tests.envs.football.reference import Match, Pitch

TRANSCRIPTS = Path(__file__).parents[4] / "shared" / "transcripts.jsonl.gz"
CARDS = DEFAULT_SQUAD.to_data()
LOADED_DIE = [1, 1, 1, 2, 3, 4, 5, 6, 6, 6]  # so that cards and injuries are common
KINDS = [0, 1, 89, 177, 185, 193, 194, 195, 196, 207, 209]

SMALL = {
    "files": 5,
    "ranks": 9,
    "keeper_point": "c1",
    "penalty_spot": "c2",
    "box": ["b1", "c1", "d1", "b2", "c2", "d2"],
    "start": ["c1", "a2", "b2", "d2", "e2", "a3", "b3", "d3", "e3", "b4", "d4"],
}
LOPSIDED = {
    "files": 9,
    "ranks": 9,
    "diagonals": "even",
    "missing_lines": ["a1-b1", "c3-d4", "e2-e3"],
    "keeper_point": "d1",
    "penalty_spot": "e3",
    "box": ["c1", "d1", "e1", "f1", "c2", "d2", "e2", "f2", "e3"],
    "start": ["d1", "b2", "d2", "f2", "h2", "a3", "c3", "g3", "i3", "d4", "e4"],
}
SETUPS = {
    f"advanced={advanced} off_ball_fouls={fouls} row_tackles={rows}": {
        "advanced": advanced,
        "off_ball_fouls": fouls,
        "row_tackles": rows,
    }
    for advanced, fouls, rows in product([True, False], repeat=3)
}


def made_up_squad(seed, size):
    chance = random.Random(seed)
    return [
        {key: chance.randint(0, 9) if isinstance(value, int) else value for key, value in card.items()}
        for card in CARDS[:size]
    ]


SETUPS["squads"] = {"squads": [made_up_squad(1, 16), made_up_squad(2, 13)]}
SETUPS["lineups"] = {
    "lineups": [
        [CARDS[row]["name"] for row in rows] for rows in ([11, *range(10, 0, -1)], [0, *range(5, 11), 15, 14, 13, 12])
    ]
}
SETUPS["small board"] = {"board": SMALL, "row_tackles": True, "squads": [made_up_squad(3, 16), made_up_squad(4, 11)]}
SETUPS["lopsided board"] = {"board": LOPSIDED, "row_tackles": True}


def plain_pitch(files, ranks, keeper_point, penalty_spot, box, start, diagonals="all", missing_lines=()):
    missing = [line.split("-") for line in missing_lines]
    if diagonals == "even":
        for file, rank, right in product(range(files), range(ranks - 1), (-1, 1)):
            if (file + rank) % 2 and 0 <= file + right < files:
                missing.append([reference.name_of((file, rank)), reference.name_of((file + right, rank + 1))])
    return Pitch(files, ranks, keeper_point, penalty_spot, box, start, missing)


def plain_match(dice, pitch, board=None, squads=(CARDS, CARDS), lineups=None, **rules):
    if lineups:
        squads = [
            sorted(squad, key=lambda card, names=names: names.index(card["name"]) if card["name"] in names else 11)
            for squad, names in zip(squads, lineups, strict=True)
        ]
    return Match(dice, squads, pitch, **rules)


def any_kind_of_action(chance, legal):
    """The kind is drawn first, or steps would crowd out everything else."""
    kinds = {}
    for action in legal:
        kinds.setdefault(max(first for first in KINDS if first <= action), []).append(action)
    return chance.choice(chance.choice(list(kinds.values())))


def compare(options, size, steps, seed):
    """Play a batch beside its references, restarting each match as it ends. Gives what happened, counted."""
    chance, seen = random.Random(seed), Counter()
    game = make_game("football", **options)
    pitch = plain_pitch(**options["board"]) if "board" in options else reference.PITCH
    guide = load_agent(("heuristic", "long-ball")[seed % 2], game, seed)

    def begin():
        dice = chance.choices(LOADED_DIE, k=chance.randint(500, 600))
        return game.new(np.zeros(1, np.uint64), {"dice": dice}), plain_match(dice, pitch, **options)

    state, plain = game.new(np.zeros(size, np.uint64)), [None] * size
    for step in range(steps):
        for row in range(size):
            if plain[row] is None or plain[row].result is not None:
                fresh, plain[row] = begin()
                state.put(np.array([row]), fresh)
        masks = game.legal(state)
        actions = guide.act(game.observe(state), masks)
        for row, match in enumerate(plain):
            where = f"row {row}, step {step}"
            assert masks[row].nonzero()[0].tolist() == match.legal, where
            position, expected = game.position(state, row), match.position()
            assert {key: position[key] for key in expected} == expected, where
            assert position["yellow"] == [[s for s, p in match.playing(side) if p.booked] for side in (0, 1)], where
            if chance.random() < (0.1, 0.4, 0.9)[row % 3]:
                actions[row] = any_kind_of_action(chance, match.legal)
            match.step(int(actions[row]))
        game.step(state, actions)
        for row, match in enumerate(plain):
            assert state.done[row] == (match.result is not None)
            if state.done[row]:
                assert (state.result[row], state.score[row].tolist()) == (match.result, match.score)
                seen["ended"] += 1
            seen += match.seen
            match.seen.clear()
    return seen


@pytest.mark.parametrize("name", SETUPS)
def test_engine_equals_reference(name):
    seed = list(SETUPS).index(name)
    assert compare(SETUPS[name] | {"half_length": 6 + seed // 2}, size=9 + seed % 3, steps=130, seed=seed)["ended"] > 0


@pytest.mark.parametrize("size", [1, 2])
def test_engine_equals_reference_in_the_smallest_batches(size):
    assert compare({"half_length": 12}, size, steps=250, seed=size)["ended"] > 0


@pytest.mark.slow
def test_engine_equals_reference_in_a_large_batch_where_the_rare_rules_occur():
    seen = compare({"row_tackles": True, "half_length": 35}, size=40, steps=400, seed=1)
    rare = (
        "abandoned, corner, cross, dive, goal, header, header duel, injury, made way, offside, penalty, red, "
        "row tackle, second yellow, substitution"
    )
    assert [what for what in rare.split(", ") if not seen[what]] == []


@pytest.fixture(scope="module")
def recorded():
    if not TRANSCRIPTS.exists():
        pytest.skip("the recorded matches are not here")
    with gzip.open(TRANSCRIPTS, "rt", encoding="utf-8") as file:
        return [match for match in map(json.loads, file) if match["game"] == "football"]


def test_reference_agrees_with_the_recorded_matches(recorded):
    for match in recorded:
        plain = Match(match["options"]["dice"], [CARDS, CARDS], **match["rules"])
        for step in match["steps"]:
            assert step["position"].items() <= plain.position().items()
            assert plain.legal == sorted(step["legal"])
            plain.step(step["action"])
        assert (plain.score, plain.result) == (match["score"], match["rewards"][0])


def test_env_agrees_with_a_sample_of_the_recorded_matches(recorded, backend):
    for match in recorded[::8]:
        env = football_v0.env(backend=backend, **match["rules"])
        env.reset(seed=0, options=match["options"])
        for step in match["steps"]:
            assert step["position"].items() <= env.unwrapped.position().items()
            assert env.last()[0]["action_mask"].nonzero()[0].tolist() == sorted(step["legal"])
            env.step(step["action"])
        assert all(env.terminations.values())
        assert (env.unwrapped.position()["score"], list(env.rewards.values())) == (match["score"], match["rewards"])
