"""The numba back end gives the numpy engine's matches, and its states and games serve wherever those do."""

import copy
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.events import events_of
from bordsport.envs.core.game import BACKENDS
from bordsport.envs.core.matches import Matches
from bordsport.envs.core.scene import Scene
from bordsport.envs.football.state import Phase
from bordsport.envs.games import GAMES
from bordsport.envs.hockey.game import Hockey
from tests.envs.comparison import compare


@pytest.fixture(params=GAMES)
def name(request):
    return request.param


def under_way(game, steps=25, count=6):
    matches, agent = Matches(game, as_seeds(0, count)), load_agent("random", game)
    for _ in range(steps):
        matches.play(agent.choose(matches.observe(), matches.mask, matches.keys()))
    return matches


def fields(state):
    return {name: (array.dtype, array.tolist()) for name, array in vars(state.as_numpy()).items()}


def test_the_matches_are_the_same_under_random_rules_and_the_rare_ones_occur(name):
    seeds, size = {"hockey": (range(6), 64), "football": (range(14), 384)}[name]
    seen = sum((compare(name, seed, size, steps=64, scripts=16) for seed in seeds), Counter())
    wanted = [kind for kind, _ in make_game(name).on("numba").log_format.kinds.values()]
    wanted += [f"phase {phase.name}" for phase in Phase if name == "football"]
    assert [what for what in wanted if seen[what] < 5] == []


def test_the_random_agent_picks_the_same(name):
    plain, fast = (under_way(make_game(name).on(backend), count=600) for backend in BACKENDS)
    assert np.array_equal(plain.keys(), fast.keys())
    assert np.array_equal(plain.observe(), fast.observe())


def test_the_back_end_is_no_rule(name):
    game = make_game(name, **{"hockey": {"periods": 2}, "football": {"row_tackles": True}}[name])
    fast = game.on("numba")
    assert isinstance(fast, type(game))
    assert (game.backend, fast.backend, fast.options()) == ("numpy", "numba", game.options())
    assert (game.on("numpy"), fast.on("numpy"), fast.on("numba"), fast.fastest()) == (game, game, fast, fast)
    for same in game.fastest(), pickle.loads(pickle.dumps(fast)), make_game(fast, **game.options()):
        assert (same.backend, same.options()) == ("numba", game.options())
    for bad in "jax", None, ["numba"]:
        with pytest.raises(InputError, match="backend must be one of 'numpy', 'numba'"):
            fast.on(bad)


def test_a_subclass_is_not_given_its_parents_compiled_rules():
    class HouseHockey(Hockey):
        def legal(self, state):
            return super().legal(state) & (np.arange(7) != 6)

    game = HouseHockey()
    assert game.fastest() is game
    with pytest.raises(InputError, match="HouseHockey has no compiled rules"):
        game.on("numba")


def test_numba_is_imported_only_when_it_is_asked_for():
    program = """
import sys
from bordsport.envs import football_v0, hockey_v0
for module in football_v0, hockey_v0:
    env = module.env()
    env.reset()
    env.step(env.last()[0]["action_mask"].argmax())
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=1800)


def test_words_pictures_and_rebuilt_matches_are_the_same(name):
    def shown(matches):
        game, state, row = matches.game, matches.state, 3
        legal = np.flatnonzero(matches.mask[row]).tolist()
        asked = ("describe", "cost", "path") if name == "football" else ("describe",)
        return (
            [getattr(game, what)(state, row) for what in ("position", "text", "opening")],
            [getattr(game, what)(state, row, action) for what in asked for action in legal],
            game.picture(state, row, Scene()),
            fields(game.rebuild(matches.observe(), as_seeds(9, len(matches)))),
        )

    for steps in 0, 25:
        plain, fast = (shown(under_way(make_game(name).on(backend), steps)) for backend in BACKENDS)
        assert plain == fast


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it)), lambda it: it.copy()], ids=range(3)
)
def test_a_copys_fields_are_views_of_its_own_records(name, duplicate):
    game = make_game(name).on("numba")
    state = under_way(game).state
    before, twin = fields(state), duplicate(state)
    assert fields(twin) == before
    twin.score = twin.score + np.array([[1, 0]], twin.score.dtype)
    assert game.position(twin, 0)["score"][0] == state.score[0, 0] + 1
    game.step(twin, game.legal(twin).argmax(axis=1))
    assert fields(state) == before


def test_a_batch_goes_to_numpy_and_back_and_a_window_writes_through(name):
    game = make_game(name)
    fast = game.on("numba")
    state = under_way(game).state
    records = fast.adopt(state)
    assert fields(game.adopt(records)) == fields(state)
    assert (game.adopt(state), fast.adopt(records)) == (state, records)
    for engine, whole in (game, state), (fast, records):
        with whole.window(slice(2, 5)) as part:
            engine.step(part, engine.legal(part).argmax(axis=1))
    assert np.array_equal(fast.observe(records), game.observe(state))


def test_too_few_actions_or_players_are_refused_before_a_kernel_reads_past_them(name):
    game = make_game(name).on("numba")
    state = game.new(as_seeds(0, 4))
    for call in game.step, game.observe:
        with pytest.raises(ValueError, match="size 3"):
            call(state, np.zeros(3, int))


@pytest.mark.parametrize("backend", BACKENDS)
def test_copies_roll_the_dice_that_they_are_given(backend):
    game = make_game("football").on(backend)
    state = under_way(game, steps=1).state
    before, dice = fields(state), np.arange(1, 7, dtype=np.uint8)[:, None]
    copies = game.with_dice(state, np.full(6, 2), dice)
    game.step(copies, np.zeros(6, int))
    assert copies.points.tolist() == [1, 2, 3, 4, 5, 6]
    assert fields(state) == before


def test_every_tie_of_a_long_duel_is_told():
    game = make_game("football").on("numba")
    position = game.position(game.new(as_seeds(0)), 0) | {"to_move": 0, "restarter": 0, "phase": "play"}
    position["pieces"][0][7] = position["pieces"][1][7] = position["ball"]
    state, events = game.new(as_seeds(0, 20), {"position": position, "dice": [3] * 1000 + [4, 3]}), []
    game.step(state, np.zeros(20, int), events)
    assert [event["kind"] for event in events_of(events, 19)] == ["tie"] * 500 + ["duel", "turn"]


def test_a_batch_too_large_for_one_log_has_each_matchs_events():
    told = []
    for backend in BACKENDS:
        matches, events = Matches(make_game("hockey").on(backend), as_seeds(0, 20_000)), []
        matches.play(load_agent("random", matches.game).choose(matches.observe(), matches.mask, matches.keys()), events)
        told.append([events_of(events, row) for row in range(0, 20_000, 199)])
    assert told[0] == told[1]
