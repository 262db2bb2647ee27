"""`threads` changes no result: in environments, the simulator, features and the built-in agents."""

import copy
import multiprocessing
import pickle
import threading

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import InputError, Simulator, features, make_game
from bordsport.envs.core import threads as sharing
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.compiled import game as compiled_game
from bordsport.envs.core.matches import Matches
from tests.envs.adapters.seats import SHORT, sample, sb3, vector

MANY = {"football": 2100, "hockey": 4200}  # enough for the engine to cut a batch
WAYS_TO_START = [way for way in ("fork", "spawn") if way in multiprocessing.get_all_start_methods()]


@pytest.fixture
def shared(monkeypatch):
    """A list that grows whenever work is handed to other threads."""
    sizes, pool = [], sharing._pool
    monkeypatch.setattr(sharing, "_pool", lambda process, size: sizes.append(size) or pool(process, size))
    return sizes


def run(envs, steps, seed=5):
    if seed is not None:
        envs.reset(seed=seed)
    rng = np.random.default_rng(0)
    return [envs.step(sample(envs.action_masks(), rng)) for _ in range(steps)]


@pytest.mark.parametrize(
    ("game", "opponent", "count", "steps"),
    [
        ("football", "heuristic", 2100, 12),
        ("football", {"heuristic": 1, "random": 1, "level-1": 0.01}, 2100, 4),
        ("football", None, 2100, 4),
        ("football", "long-ball", 4400, 1),
        ("football", "champion", 8, 4),
        ("football", "ppo", 300, 2),
        ("hockey", "heuristic", 4200, 25),
        ("hockey", "champion", 4400, 1),
    ],
)
def test_a_vector_env_gives_the_same_for_any_threads(game, opponent, count, steps, shared):
    alone = run(vector(game, count, opponent=opponent, backend="numba"), steps)
    assert not shared
    np.testing.assert_equal(run(vector(game, count, opponent=opponent, backend="numba", threads=3), steps), alone)
    assert set(shared) == {2}


@pytest.mark.parametrize("rules", [{}, {"advanced": False}, {"off_ball_fouls": True, "row_tackles": True}])
@pytest.mark.parametrize("opponent", ["heuristic", {"heuristic": 2, "random": 1}])
def test_whole_turns_in_one_kernel_are_the_turns_that_numpy_plays(rules, opponent):
    compiled = vector("football", 100, opponent=opponent, backend="numba", threads=2, **rules)
    np.testing.assert_equal(run(compiled, 30), run(vector("football", 100, opponent=opponent, **rules), 30))


def test_a_rendered_env_shows_the_opponents_plays_as_numpy_does():
    shown = []
    for options in {}, {"backend": "numba", "threads": 2}:
        envs = vector("football", 3, opponent="heuristic", render_mode="svg", **options)
        run(envs, 8)
        shown.append(envs.render())
    assert shown[0] == shown[1]


def test_sb3s_env_gives_the_same_for_any_threads(shared):
    results = []
    for threads in 1, 2:
        envs, rng = (
            sb3("football", 2100, opponent="heuristic", backend="numba", threads=threads),
            np.random.default_rng(0),
        )
        envs.seed(1)
        results.append([envs.reset(), *(envs.step(sample(envs.action_masks(), rng)) for _ in range(12))])
    np.testing.assert_equal(*results)
    assert shared
    assert any(step[2].any() for step in results[0][1:])


def test_a_users_opponents_get_the_same_calls_and_only_in_the_callers_thread(shared):
    def calls_with(threads):
        calls = []

        def batched(observations, masks):
            calls.append((threading.get_ident(), np.shape(masks), float(observations.sum()), np.random.random()))  # noqa: NPY002
            return masks.argmax(axis=-1)

        class Remembering:
            def for_new_match(self):
                moves = []

                def act(observation, mask):
                    moves.append(int(mask.argmax()))
                    calls.append((threading.get_ident(), tuple(moves)))
                    return moves[-1]

                return act

        mix = [(batched, 1), (Remembering(), 0.05), ("heuristic", 1)]
        envs = vector("football", 2100, opponent=mix, backend="numba", threads=threads)
        calls.clear()
        run(envs, 3)
        return calls

    calls = calls_with(3)
    assert shared
    assert calls == calls_with(1)
    assert {(call[0], len(call)) for call in calls} == {(threading.get_ident(), 2), (threading.get_ident(), 4)}


def goes_on(envs):
    """Return a few more steps, and whether this process has then started threads."""
    return run(envs, 3, None), any(each.name.startswith("bordsport") for each in threading.enumerate())


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("way", ["deepcopy", "pickle", *WAYS_TO_START])
def test_copies_and_subprocesses_go_on_alike_with_threads_of_their_own(way):
    envs = vector("football", 1000, opponent="heuristic", backend="numba", threads=2)
    run(envs, 3)
    if way in ("deepcopy", "pickle"):
        twin = copy.deepcopy(envs) if way == "deepcopy" else pickle.loads(pickle.dumps(envs))
        assert twin.threads == twin.game.threads == 2
        result = goes_on(twin)
    else:
        with multiprocessing.get_context(way).Pool(1) as pool:
            result = pool.apply_async(goes_on, [envs]).get(600)
    np.testing.assert_equal(result, (run(envs, 3, None), True))


@pytest.mark.parametrize("game", SHORT)
def test_the_simulator_and_features_give_the_same_for_any_threads(game, shared):
    results = []
    for threads in 1, 3:
        sim, rng = Simulator(game, "numba", threads=threads), np.random.default_rng(0)
        states = sim.new(np.arange(MANY[game]))
        for _ in range(5):
            states = sim.step(states, sample(sim.legal(states), rng))
        seen, masks = sim.observe(states), sim.legal(states)
        assert bool(shared) == (threads > 1)
        shared.clear()
        made = features(sim.game, seen, masks)
        assert bool(shared) == (threads > 1)
        chosen = load_agent("heuristic", sim.game).act(seen, masks)
        found = sim.outcomes(states, chosen, limit=8)
        later = sim.step(found.states, sample(sim.legal(found.states), rng))  # This shows what the outcomes hide.
        outcomes = found.rows, found.probabilities, found.exact, found.states.keys, later.keys
        results.append((seen, masks, sim.observe(states, 1), vars(made), chosen, outcomes))
    np.testing.assert_equal(*results)


@pytest.mark.parametrize("game", SHORT)
def test_events_and_refusals_are_the_same_for_any_threads(game, monkeypatch):
    monkeypatch.setattr(compiled_game, "_LOGGED_AT_ONCE", 500)
    told = []
    for threads in 1, 3:
        made, rng, events = make_game(game).fastest().with_threads(threads), np.random.default_rng(0), []
        matches = Matches(made, as_seeds(0, MANY[game]))
        for _ in range(4):
            matches.play(sample(matches.mask, rng), events)
        told.append(events)
        spoilt = matches.observe()
        spoilt[[1500, -1]] = np.nan
        with pytest.raises(InputError, match="observation 1500 "):
            made.feature_maker()(spoilt, matches.mask)
    assert told[0]
    np.testing.assert_equal(*told)


def test_bad_threads_are_refused_and_a_game_keeps_its_own():
    with pytest.raises(InputError, match="threads=2 needs backend='numba'"):
        vector("hockey", 4, threads=2)
    for bad in 0, 257, 1.5, "2", None, True:
        with pytest.raises(InputError, match="threads"):
            Simulator("hockey", "numba", threads=bad)
    game = make_game("hockey").fastest()
    envs = sb3("hockey", 4, backend="numba", threads=2)
    assert (Simulator(game, "numba", threads=2).game.threads, game.threads, envs.threads) == (2, 1, 2)
    with pytest.raises(InputError, match="threads is fixed"):
        envs.set_attr("threads", 3)
