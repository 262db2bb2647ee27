"""The engine against the plain reference, and both against recorded matches."""

import gzip
import json
import random
from pathlib import Path

import numpy as np
import pytest

from bordsport.envs import hockey_v0, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from tests.envs.hockey.reference import Match

TRANSCRIPTS = Path(__file__).parents[4] / "shared" / "transcripts.jsonl.gz"


@pytest.mark.parametrize(("count", "periods"), [(1, 3), (2, 1), (7, 5), (64, 3), (300, 1)])
def test_the_engine_equals_the_reference_on_random_play(count, periods):
    rng, seeds = random.Random(count), as_seeds(1000 * count, count)
    matches = Matches(make_game("hockey", periods=periods), seeds)
    references = [Match(seed, periods) for seed in seeds.tolist()]
    while True:
        for player in (0, 1):
            assert matches.observe(np.full(count, player)).tolist() == [ref.observation(player) for ref in references]
        assert matches.state.result.tolist() == [ref.result() for ref in references]
        for row, ref in enumerate(references):
            assert matches.game.position(matches.state, row) == ref.position()
            assert np.flatnonzero(matches.mask[row]).tolist() == ref.legal()
        if all(ref.over for ref in references):
            break
        actions = [0 if ref.over else rng.choice(ref.legal()) for ref in references]
        matches.play(np.array(actions))
        for ref, action in zip(references, actions, strict=True):
            if not ref.over:
                ref.play(action)
    assert sum(sum(ref.score) for ref in references) > 0


@pytest.mark.skipif(not TRANSCRIPTS.exists(), reason="the transcripts are not part of the repository")
def test_engine_and_reference_agree_with_the_transcripts(backend):
    with gzip.open(TRANSCRIPTS, "rt", encoding="utf-8") as lines:
        transcripts = [match for match in map(json.loads, lines) if match["game"] == "hockey"]
    assert transcripts
    for transcript in transcripts:
        env = hockey_v0.env(backend=backend, **transcript["rules"])
        ref = Match(**transcript["rules"], **transcript["options"])
        env.reset(seed=0, options=transcript["options"])
        for step in transcript["steps"]:
            assert step["position"].items() <= env.position().items()
            assert env.position() == ref.position()
            assert np.flatnonzero(env.last()[0]["action_mask"]).tolist() == step["legal"] == ref.legal()
            env.step(step["action"])
            ref.play(step["action"])
        assert all(env.terminations.values())
        assert env.position()["score"] == transcript["score"]
        assert list(env.rewards.values()) == transcript["rewards"]
