"""Stored matches that catch any change of chance, rules, masks or observations.

Such a change makes a new version of the game. Write its matches with `python -m tests.envs.test_playthroughs`.
"""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import make_game
from bordsport.envs.adapters.aec import TurnBasedEnv
from bordsport.envs.games import GAMES

FOLDER = Path(__file__).with_name("playthroughs")
PLANS = {
    "hockey": [({}, "random"), ({}, "heuristic"), ({"periods": 1}, "heuristic"), ({"periods": 5}, "heuristic")],
    "football": [
        ({}, "heuristic"),
        ({}, "heuristic"),
        ({"half_length": 15}, "random"),
        ({"half_length": 20, "advanced": False}, "heuristic"),
        ({"half_length": 20, "row_tackles": True}, "heuristic"),
        ({"off_ball_fouls": True}, "random"),
    ],
}


def fingerprint(env):
    """Four hexadecimal digits for all that the two players are given now."""
    views = [array.astype("<f4") for agent in env.possible_agents for array in env.observe(agent).values()]
    given = np.concatenate(views).tobytes() + repr((env.agent_selection, [*map(int, env.rewards.values())])).encode()
    return f"{zlib.crc32(given) & 0xFFFF:04x}"


@pytest.mark.parametrize("game", GAMES)
def test_stored_matches_replay_exactly(game, backend):
    lines = (FOLDER / f"{make_game(game).version}.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == len(PLANS[game])
    for match in map(json.loads, lines):
        env = TurnBasedEnv(game, reward="goals", backend=backend, **match["rules"])
        env.reset(seed=match["seed"])
        for number, step in enumerate(match["steps"].split()):
            expected, action = step.split(":")
            assert fingerprint(env) == expected, f"seed {match['seed']}, decision {number}: {env.position()}"
            env.step(int(action))
        assert (fingerprint(env), env.position()["score"]) == (match["end"], match["score"])
        assert all(env.terminations.values())


def record(game, seed, rules, player):
    """One decision in eight is random, so that the heuristic's matches have rarer plays too."""
    env, steps = TurnBasedEnv(game, reward="goals", **rules), []
    env.reset(seed=seed)
    agents = [load_agent(name, env.game, seed) for name in (player, "random")]
    while not env.position()["over"]:
        seen = env.last()[0]
        action = agents[len(steps) % 8 == 7].act(seen["observation"][None], seen["action_mask"][None])[0]
        steps.append(f"{fingerprint(env)}:{action}")
        env.step(action)
    ending = {"score": env.position()["score"], "end": fingerprint(env)}
    return json.dumps({"seed": seed, "rules": rules} | ending | {"steps": " ".join(steps)}) + "\n"


if __name__ == "__main__":
    for name, plans in PLANS.items():
        if not (path := FOLDER / f"{make_game(name).version}.jsonl").exists():
            path.write_text("".join(record(name, seed, *plan) for seed, plan in enumerate(plans)), encoding="utf-8")
