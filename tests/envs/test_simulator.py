import copy
import pickle

import numpy as np
import pytest
from scipy.stats import chi2_contingency, chisquare

from bordsport.envs import InputError, Simulator, make_game
from bordsport.envs.games import GAMES
from tests.envs.adapters.seats import SHORT, aec, sample

PACK = [rank + suit for rank in ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"] for suit in "CDHS"]


@pytest.fixture(params=GAMES)
def sim(request, backend):
    return Simulator(request.param, backend=backend, **SHORT[request.param])


def walk(sim, states, steps=10**9, seed=0):
    """The states after each step of random play."""
    rng = np.random.default_rng(seed)
    while steps and not states.done.all():
        states, steps = sim.step(states, sample(sim.legal(states), rng)), steps - 1
        yield states


def seen(sim, states):
    both = [sim.observe(states, np.full(len(states), player)) for player in (0, 1)]
    return [
        part.tolist() for part in (*both, sim.legal(states), states.to_move, states.score, states.done, states.result)
    ]


def test_it_plays_the_match_that_an_env_does(sim):
    env, states, rng = aec(sim.game.name), sim.new([6, 7]), np.random.default_rng(0)
    env.reset(seed=7)
    while not states.done[1]:
        shown = env.last()[0]
        assert env.agent_selection == f"player_{states.to_move[1]}"
        assert np.array_equal(sim.observe(states)[1], shown["observation"])
        assert np.array_equal(sim.legal(states)[1], shown["action_mask"])
        actions = sample(sim.legal(states), rng)
        env.step(actions[1])
        states = sim.step(states, actions)
    assert (states.score[1].tolist(), states.result[1]) == (env.position()["score"], env.rewards["player_0"])


def test_it_starts_from_resets_options(sim):
    env = aec(sim.game.name)
    env.reset(seed=1)
    options = {"position": env.position()}
    env.reset(seed=2, options=options)
    assert np.array_equal(sim.observe(sim.new([2], options))[0], env.last()[0]["observation"])
    with pytest.raises(InputError, match="unknown key 'postion'"):
        sim.new([2], {"postion": {}})


def test_states_never_change_and_a_finished_match_ignores_its_action(sim):
    for states in walk(sim, sim.new(np.arange(12))):
        before = seen(sim, states)
        for array in sim.legal(states), sim.observe(states), states.to_move, states.score, states.done, states.result:
            array[...] = 1
        after = sim.step(states, np.where(states.done, -5, sim.legal(states).argmax(axis=1)))
        assert seen(sim, states) == before
        assert seen(sim, after[states.done]) == seen(sim, states[states.done])
        assert not sim.legal(states)[states.done].any()


def test_indexing_pickling_and_the_other_back_end_keep_the_future(sim):
    *_, states = walk(sim, sim.new(np.arange(6)), 5)
    whole = seen(sim, states)
    for rows, numbers in (slice(1, 5, 2), [1, 3]), (np.arange(6) > 3, [4, 5]), ([2, 2, -1], [2, 2, 5]), (3, [3]):
        assert seen(sim, states[rows]) == [[part[number] for number in numbers] for part in whole]
    other = Simulator(sim.game, backend="numpy" if sim.game.backend == "numba" else "numba")
    ends = [
        seen(each, [*walk(each, start)][-1])
        for each, start in ((sim, states), (other, pickle.loads(pickle.dumps(states))))
    ]
    assert ends[0] == ends[1]


def test_joined_and_overwritten_rows_keep_their_futures(sim):
    *_, early = walk(sim, sim.new(np.arange(4)), 3)
    scripted = {"dice": [6, 1] + [3] * 9} if sim.game.name == "football" else {"decks": [PACK]}
    other = Simulator(sim.game, backend="numpy" if sim.game.backend == "numba" else "numba")
    late = other.new([7, 8], scripted)

    def futures(states):
        for _ in range(12):
            states = sim.step(states, sim.legal(states).argmax(axis=1))
        return sim.observe(states).tolist()

    expected = futures(early) + futures(late)
    pool = sim.concatenate([early, early[:0], late])
    assert futures(pool) == expected
    pool, kept = early[[0] * 6], copy.copy(early)
    before = copy.copy(pool)
    pool[[4, -1]], pool[1:4] = late, early[1:]
    assert futures(pool) == expected
    pool[::-1] = pool
    assert futures(pool) == expected[::-1]
    pool[np.arange(6) > 1] = late[0]
    assert futures(pool) == [expected[5]] + [expected[4]] * 5
    with pytest.raises(IndexError):
        pool[[0, 6]] = late
    assert futures(pool[0]) == [expected[5]]
    assert futures(before) == [expected[0]] * 6
    assert seen(sim, early) == seen(sim, kept)


def test_keys_are_equal_just_when_player_0_observes_the_same(sim):
    states = sim.concatenate(walk(sim, sim.new(np.arange(40))))
    observations, keys = sim.observe(states, 0), states.keys
    assert keys.dtype == np.uint64
    assert len(set(keys)) == len(np.unique(observations, axis=0)) > 500
    assert len(set(keys % 64)) == 64
    assert np.array_equal(sim.resample(states, np.arange(len(states))).keys, keys)
    assert np.array_equal(sim.from_observations(observations, np.arange(len(states))).keys, keys)


def test_a_states_position_starts_the_same_match_even_after_resampling(sim):
    states = sim.concatenate(walk(sim, sim.new(np.arange(3))))
    states = states[~states.done]
    seeds = np.arange(len(states))
    copies = sim.resample(states, seeds)
    assert [copies.position(row) for row in seeds] == [states.position(row) for row in seeds]  # names and suits too
    actions = sample(sim.legal(states), np.random.default_rng(0))
    rebuilt = sim.from_observations(sim.observe(states, 0), seeds)
    for each in rebuilt, sim.step(copies, actions), sim.outcomes(states, actions, limit=1).states:
        for row in np.flatnonzero(~each.done)[::3]:
            assert sim.new([0], {"position": each.position(row)}).keys == each.keys[row]


def test_random_squads_stay_with_their_match(backend):
    sim = Simulator("football", backend=backend, squads="random", **SHORT["football"])
    test_a_states_position_starts_the_same_match_even_after_resampling(sim)
    test_keys_are_equal_just_when_player_0_observes_the_same(sim)


def test_resampling_keeps_a_substitutes_name(backend):
    sim = Simulator("football", backend=backend)
    position = sim.new([0]).position()
    lineup, bench = position["lineups"][0], position["benches"][0]
    lineup[5], bench[2] = bench[2], lineup[5]
    assert sim.resample(sim.new([0], {"position": position}), [1]).position() == position


def test_one_state_goes_as_it_does_in_a_batch_and_on_the_other_back_end(sim):
    other = Simulator(sim.game, backend="numpy" if sim.game.backend == "numba" else "numba")
    states = sim.concatenate(walk(sim, sim.new([0])))
    actions, seeds = sample(sim.legal(states), np.random.default_rng(0)), range(2**64 - len(states), 2**64)
    before, expected = seen(sim, states), other.step(other.resample(states, list(seeds)), actions)
    singles = list(states)
    for form in list, np.array:
        after = [
            sim.step(sim.resample(state, form([seed])), form([action]))
            for state, seed, action in zip(singles, seeds, actions, strict=True)
        ]
        assert seen(sim, sim.concatenate(after)) == seen(sim, expected)
        assert [sim.legal(state)[0].tolist() for state in after] == sim.legal(expected).tolist()
    assert seen(sim, sim.concatenate(singles)) == before
    for wrong in [sim.legal(states)[0].argmin()], [-1], [sim.game.action_count], [True], [0.5]:
        with pytest.raises(InputError):
            sim.step(singles[0], wrong)
    for wrong in [-1], [2**64], [1.0]:
        with pytest.raises(InputError):
            sim.resample(singles[0], wrong)


def test_an_empty_batch_goes_through(sim):
    none = sim.new([1])[:0]
    none[:] = none
    assert len(sim.outcomes(none, []).states) == len(sim.concatenate([none])) == len(none.keys) == 0
    assert len(sim.step(none, [])) == len(sim.resample(none, [])) == len(sim.observe(none)) == len(sim.new([])) == 0
    assert len(sim.from_observations(sim.observe(none), [])) == 0


@pytest.mark.parametrize("player", [0, 1])
def test_a_copy_looks_the_same_at_every_stage_and_its_observer_is_player_0(sim, player):
    for states in walk(sim, sim.new(np.arange(16))):
        observations = sim.observe(states, np.full(16, player))
        copies, live = sim.from_observations(observations, np.arange(16)), ~states.done
        assert np.array_equal(sim.observe(copies, np.zeros(16, int)), observations)
        assert np.array_equal(copies.to_move, states.to_move ^ player)
        assert np.array_equal(sim.legal(copies)[live], sim.legal(states)[live])
        assert not (copies.done & live).any()
        assert np.array_equal(copies.result[copies.done], (states.result * (1 - 2 * player))[copies.done])
        assert seen(sim, sim.resample(states, np.arange(16))) == seen(sim, states)
    assert copies.done.mean() > 0.8


def next_chance(sim, states):
    """[N]: Hockey's next card, or the die of Football's next turn."""
    field, mover = "drawn" if sim.game.name == "hockey" else "points", states.to_move
    while (states.to_move == mover).all():
        states = sim.step(states, sim.legal(states).argmax(axis=1))
    return sim.game.layout.read(sim.observe(states), field).astype(int)


@pytest.mark.parametrize("how", ["resample", "from_observations"])
def test_what_a_copy_draws_is_independent_of_the_real_match_and_rightly_distributed(sim, how):
    env, seeds = aec(sim.game.name), np.arange(6000)
    env.reset(seed=0)
    real = sim.new(seeds, {"position": env.position()})  # one public position, with 6,000 futures

    def copies(states, seeds):
        return sim.resample(states, seeds) if how == "resample" else sim.from_observations(sim.observe(states), seeds)

    truth, drawn = next_chance(sim, real), next_chance(sim, copies(real, seeds))  # even with the real seeds
    assert np.array_equal(drawn, next_chance(sim, copies(real[::-1], seeds)))
    chances = np.array(env.position().get("unseen", [1] * 6))
    counts = np.unique(drawn, return_counts=True)[1]
    assert chisquare(counts, 6000 * chances[chances > 0] / chances.sum()).pvalue > 0.001
    table = np.zeros((15, 15))
    np.add.at(table, (truth, drawn), 1)
    assert chi2_contingency(table[table.any(axis=1)][:, table.any(axis=0)]).pvalue > 0.001


def test_seeds_of_64_bits_mean_the_same_in_any_sequence():
    sim, keys = Simulator("hockey"), np.array([2**64 - 1 - n for n in range(20)] + [1], np.uint64)
    states = sim.new(range(21))
    expected = next_chance(sim, sim.resample(states, keys))
    for seeds in keys.tolist(), tuple(keys.tolist()), [*keys[:-1], 1]:
        assert np.array_equal(next_chance(sim, sim.resample(states, seeds)), expected)


def test_a_copy_forgets_scripted_dice_and_later_decks(backend):
    sim = Simulator("football", backend=backend)
    loaded = sim.new(np.arange(60), {"dice": [6, 1] + [3] * 20})
    assert set(next_chance(sim, loaded)) == {3}
    assert len(set(next_chance(sim, sim.resample(loaded, np.arange(60))))) == 6

    sim = Simulator("hockey", backend=backend)
    states = sim.new(np.arange(8))
    states = real, _ = states, sim.resample(states, np.arange(8))
    for _ in range(40):
        states = [sim.step(each, np.zeros(len(real), int)) for each in states]
    assert (sim.observe(states[0]) != sim.observe(states[1])).any(axis=1).all()


def test_bad_input_names_its_cause(sim):
    states, other = sim.new([1, 2]), "football" if sim.game.name == "hockey" else "hockey"
    observations, illegal = sim.observe(states), sim.legal(states).argmin(axis=1)
    legal = sim.legal(states).argmax(axis=1)
    for call, cause in [
        (lambda: sim.step(states, illegal), "is illegal for player_. in match 0"),
        (lambda: sim.step(states, [0]), "expected 2 actions"),
        (lambda: sim.step(states, [-1, 0]), "no action -1"),
        (lambda: sim.outcomes(states, illegal), "is illegal for player_. in match 0"),
        (lambda: sim.outcomes(states, legal, limit=0), "limit must be"),
        (lambda: sim.outcomes(states, legal, limit=10**6 + 1), "limit must be"),
        (lambda: sim.outcomes(states, legal, seed=None), "whole numbers from 0"),
        (lambda: sim.outcomes(states, legal, seed=[1, 2, 3]), "a list of 2 seeds"),
        (lambda: sim.concatenate(states), "a list of batches"),
        (lambda: sim.concatenate([states, Simulator(other).new([1])]), "other rules"),
        (lambda: states.__setitem__(0, states), "2 states cannot be assigned to 1"),
        (lambda: states.__setitem__(0, Simulator(other).new([1])), "other rules"),
        (lambda: states.position(2), "row must be"),
        (lambda: sim.new(3), "a list of N seeds"),
        (lambda: sim.new([-1]), "whole numbers from 0"),
        (lambda: sim.new([0.5]), "whole numbers from 0"),
        (lambda: sim.new([[1], [2, 3]]), "one number for each match"),
        (lambda: sim.resample(states, [-1, 2**63]), "whole numbers from 0"),
        (lambda: sim.observe(states, [[0], [0, 1]]), "one number for each match"),
        (lambda: sim.resample(states, [1]), "a list of 2 seeds"),
        (lambda: sim.observe(states, [0, 2]), "players must be 0 or 1"),
        (lambda: sim.legal(Simulator(other).new([1])), "other rules"),
        (lambda: Simulator(sim.game.name).legal(states), "other rules"),
        (lambda: sim.legal(observations), "states from a Simulator"),
        (lambda: sim.from_observations(observations[0], [1]), "observation.None."),
        (lambda: sim.from_observations(observations / 3, [1, 2]), "is no flat"),
        (lambda: Simulator(sim.game.name).from_observations(observations, [1, 2]), "the same rules"),
        (lambda: Simulator(sim.game, backend="jax"), "backend must be"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def test_observations_of_another_board_are_refused(backend):
    board = make_game("football").board.to_data() | {"ranks": 13}
    board["start"][-2:] = "c6", "e6"
    large = Simulator("football", board=board)
    with pytest.raises(InputError, match="the same rules"):
        Simulator("football", backend=backend).from_observations(large.observe(large.new([1])), [1])
