"""That the benchmark counts and compares rightly. No speed is asserted."""

import json
import subprocess
import sys
from functools import partial
from itertools import count

import numpy as np
import pytest
from typer.testing import CliRunner

from bordsport.agents.core.catalog import catalog_for
from bordsport.envs import InputError, make_game
from bordsport.envs.core.matches import Matches
from bordsport.scripts.bench import runners, suite, threads, training
from bordsport.scripts.bench.peers import PEERS
from bordsport.scripts.bench.targets import AEC, ENGINE, US, Figure, ratios
from bordsport.scripts.cli import app
from tests.envs.adapters.seats import SHORT


def shorten_rounds(monkeypatch, game):
    for setting, value in {"envs": 64, "rollout": 8}.items():
        monkeypatch.setitem(catalog_for(game).training, setting, value)


def test_a_rate_is_steps_over_cpu_time_without_the_warm_up(monkeypatch):
    calls = [0]

    def run():
        calls[0] += 1
        return 10

    monkeypatch.setattr(runners.time, "process_time", lambda: calls[0] / 1000)
    assert runners.rates([run], 7, count().__next__) == [pytest.approx(10_000)]


def test_peak_memory_includes_working_arrays():
    assert runners.peak_bytes(lambda: lambda: len(np.ones(10**6, np.uint8))) == pytest.approx(10**6, rel=0.02)


@pytest.mark.parametrize("game", SHORT)
def test_the_engine_runner_plays_every_match_and_has_its_share_of_resets_at_once(game, monkeypatch):
    pool, played, endings, play = runners.stages(make_game(game, **SHORT[game])), [], [], Matches.play

    def spy(matches, actions):
        played.append(np.count_nonzero(matches.mask[np.arange(len(matches)), actions]))
        play(matches, actions)
        endings.append(np.count_nonzero(matches.state.done))

    monkeypatch.setattr(Matches, "play", spy)
    run = runners.engine(pool, 2000)
    assert [run() for _ in range(5)] == played == [2000] * 5
    assert np.mean(endings) == pytest.approx(2000 * 32 / len(pool), rel=0.25)


def test_ratios_take_each_side_at_its_best_unless_a_batch_or_back_end_is_named():
    figures = [
        Figure(US, "hockey", ENGINE, 4096, 500, 300, "numpy"),
        Figure(US, "hockey", ENGINE, 65_536, 800, 400, "numpy"),
        Figure(US, "hockey", ENGINE, 4096, 1400, 200, "numba"),
        Figure("Pgx", "leduc_holdem", ENGINE, 1024, 200),
        Figure("Pgx", "leduc_holdem", ENGINE, 4096, 100),
        Figure("PettingZoo", "leduc_holdem", AEC, 1, 5),
    ]
    assert [(row.of, row.ratio, row.target, row.met) for row in ratios(figures)] == [
        ("speed", 7, 8, False),
        ("speed", 4, 3, True),
        ("speed", 100, 200, False),
        ("speed", 1.6, 1, True),
        ("memory", 0.75, 1, False),
    ]


def test_the_command_gives_every_figure_as_json_or_as_tables(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(suite, "BATCHES", (1, 64))
    monkeypatch.setattr(runners, "SINGLE_STATES", 4)
    monkeypatch.setattr(threads, "BATCH", 8)
    monkeypatch.setattr(suite, "ADAPTERS", [(name, min(batch, 8), run) for name, batch, run in suite.ADAPTERS])
    monkeypatch.setattr(suite, "make_game", lambda name: make_game(name, **SHORT[name]))
    monkeypatch.setattr(training, "tutorial_model", partial(training.tutorial_model, n_steps=64, n_epochs=1))
    for game in SHORT:
        shorten_rounds(monkeypatch, game)
    report = json.loads(
        CliRunner().invoke(app, ["bench", "--seconds", "0.01", "--json"], catch_exceptions=False).stdout
    )
    assert len(report["figures"]) == 2 * (2 * (2 + 6) + 2 + 2)
    assert all(figure["steps_a_second"] > 0 for figure in report["figures"])
    assert [row["target"] for row in report["ratios"]] == [60, 0.7, 1.6, 20]
    assert list(tmp_path.iterdir()) == []
    assert (
        "football engine, batch 64" in CliRunner().invoke(app, ["bench", "--seconds", "0.01", "--no-training"]).stdout
    )


def test_training_is_timed_over_whole_rounds_and_then_broken_off(monkeypatch):
    shorten_rounds(monkeypatch, "hockey")
    steps, train = [], training.train

    def spy(game, progress, **options):
        train(game, progress=lambda now: (steps.append(now.steps), progress(now)), **options)

    monkeypatch.setattr(training, "train", spy)
    assert training.our_rate(make_game("hockey"), 1e-6) > 0
    assert np.count_nonzero(steps) == 3
    assert 64 < steps[-1] - steps[-2] <= 64 * 8


def test_bad_seconds_and_missing_peers_are_refused_at_once(monkeypatch):
    for seconds in 0, 61, float("nan"):
        with pytest.raises(InputError, match="seconds must be above 0 and at most 60"):
            suite.bench(seconds=seconds)
    monkeypatch.setattr(suite, "PEERS", [peer._replace(package="absent") for peer in PEERS])
    with pytest.raises(InputError, match=r"pip install '\.\[bench\]'"):
        suite.bench(peers=True)


@pytest.mark.skipif(len(suite._versions(*(peer.package for peer in PEERS))) < 4, reason="needs the bench extra")
def test_every_peer_plays_through_several_games():
    """In a process of its own, as JAX's threads would trouble the tests that fork."""
    program = """
from bordsport.scripts.bench.peers import PEERS, SINGLE_STATES
for peer in PEERS:
    batch = min(peer.batches[0], 4)
    run = peer.runner(peer.game, batch)
    most = SINGLE_STATES if peer.subject == "child" else batch
    assert 50 * most < sum(run() for _ in range(200)) <= 200 * most, peer
"""
    subprocess.run([sys.executable, "-c", program], check=True)
