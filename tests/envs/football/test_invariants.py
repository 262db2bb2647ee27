"""What must hold after any step. BORDSPORT_SOAK=10000000 shares that many steps among the cases of the first test."""

import os
import pickle
from itertools import product

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.actions import KEEPER, KIND, SLOTS, Action
from bordsport.envs.football.game import Football
from bordsport.envs.football.state import NOBODY, OTHER, OWN, Phase, Restart
from tests.envs.football.varied import LARGE, SMALL, SPARSE, decisions, new_with_loaded_dice, uneven_squad

UNEVEN = [uneven_squad(1), uneven_squad(2, size=13)]
CASES = {
    f"advanced={a}, off_ball_fouls={f}, row_tackles={r}": {"advanced": a, "off_ball_fouls": f, "row_tackles": r}
    for a, f, r in product((True, False), repeat=3)
} | {
    "uneven squads": {"squads": UNEVEN},
    "small board": {"board": SMALL, "squads": UNEVEN, "row_tackles": True},
    "sparse board": {"board": SPARSE, "squads": uneven_squad(3, size=11), "off_ball_fouls": True, "row_tackles": True},
    "large board": {"board": LARGE, "squads": uneven_squad(4, best=20), "row_tackles": True},
}
SOAK = int(os.environ.get("BORDSPORT_SOAK", "0"))
BATCH, STEPS, HALF_LENGTH = (1024, max(SOAK // (1024 * len(CASES)) + 1, 800), 45) if SOAK else (96, 110, 6)
LONGEST_MINUTE = 26 * 11 + 40  # each point followed by ten free passes, and the decisions between turns


def check(game, state, masks, observations):
    live, off = ~state.done, game.pitch.off
    assert (masks.any(axis=1) == live).all()
    assert ((observations >= game.layout.low) & (observations <= game.layout.high)).all()
    assert (state.points >= 0).all()
    assert (state.minute <= 2 * game.rules.half_length).all()
    assert not state.result[live].any()

    ordered = np.sort(state.pieces, axis=2)
    assert ((ordered[..., 1:] != ordered[..., :-1]) | (ordered[..., 1:] == off)).all(), "team-mates share a point"
    playing = state.pieces != off
    assert (playing.sum(axis=2)[live & (state.phase != Phase.INJURY)] >= 7).all()
    assert not state.ratings[:, :, :SLOTS][~playing].any()
    assert not state.ratings[:, :, SLOTS:][state.bench == 0].any()

    there = state.pieces == state.ball[:, None, None]
    assert (state.on_ball == np.where(there.any(axis=2), there.argmax(axis=2), NOBODY)).all()
    assert (state.on_ball[state.locked] != NOBODY).all()
    assert (state.injured[:, OWN] == (state.phase == Phase.INJURY)).all()
    assert masks[state.phase == Phase.SUBSTITUTION, Action.SUBSTITUTE :].any(axis=1).all()
    in_turn = live & (state.phase < Phase.TAKER)
    assert (state.restart[in_turn] == Restart.NONE).all()
    assert (state.restarter[in_turn] == state.to_move[in_turn]).all()
    if game.rules.advanced:
        rearmost = game.pitch.rank[state.pieces[:, OTHER, KEEPER + 1 :]].max(axis=1)
        assert (state.offside_line == rearmost)[in_turn].all()


@pytest.mark.parametrize("case", CASES)
def test_no_invariant_breaks_in_random_and_heuristic_play(case):
    """The thirds of the batch play random against random, against the heuristic, and the heuristic against itself."""
    game = Football(half_length=HALF_LENGTH, **CASES[case])
    random, heuristic = load_agent("random", game, seed=0), load_agent("heuristic", game, seed=0)
    state = new_with_loaded_dice(game, BATCH, seed=0)
    stalled, ended = np.zeros(BATCH, int), 0
    for step in range(1, STEPS + 1):
        masks, observations = game.legal(state), game.observe(state)
        check(game, state, masks, observations)
        actions = random.act(observations, masks)
        skilled = np.arange(BATCH) % 3 > state.to_move
        actions[skilled] = heuristic.act(observations[skilled], masks[skilled])
        assert masks[np.arange(BATCH), actions].all()
        minutes = state.minute.copy()
        game.step(state, actions)
        stalled = np.where(state.minute == minutes, stalled + 1, 0)
        assert stalled.max() <= LONGEST_MINUTE
        if len(over := np.flatnonzero(state.done)):
            finished = state.take(over)
            for player in 0, 1:
                check(game, finished, game.legal(finished), game.observe(finished, np.full(len(over), player)))
            state.put(over, new_with_loaded_dice(game, len(over), step * BATCH))
            ended += len(over)
    assert ended >= BATCH


def test_a_rebuilt_match_is_the_match_with_the_observer_as_player_0():
    game = Football(board=SMALL, squads=UNEVEN, half_length=10)
    phases = set()
    for step, (state, actions) in enumerate(decisions(game, 96, 80)):
        observers = np.full(len(state), step % 2, np.int8)
        rebuilt = game.rebuild(game.observe(state, observers), state.seed)
        assert (rebuilt.to_move == state.to_move ^ observers).all()
        for name, array in vars(rebuilt).items():
            assert array.flags.c_contiguous, name
            assert array.dtype == getattr(state, name).dtype, name
        assert np.array_equal(game.legal(rebuilt), game.legal(state))
        phases |= set(state.phase.tolist())

        rebuilt.dice, rebuilt.rolls = state.dice.copy(), state.rolls.copy()
        game.step(state, actions)
        game.step(rebuilt, actions)
        assert np.array_equal(game.observe(rebuilt, np.zeros_like(observers)), game.observe(state, observers))
        assert np.array_equal(rebuilt.result, state.result * (1 - 2 * observers))
    assert phases == set(Phase)


def test_a_match_goes_the_same_alone_in_a_batch_and_with_events():
    game = Football(board=SMALL, squads=UNEVEN, half_length=10, off_ball_fouls=True, row_tackles=True)
    copy = pickle.loads(pickle.dumps(game))
    for step, (state, actions) in enumerate(decisions(game, 32, 80)):
        row = np.array([step % 32])
        alone, told, events = state.take(row), state.copy(), []
        game.step(state, actions)
        copy.step(alone, actions[row])
        game.step(told, actions, events)
        for name, array in vars(state).items():
            assert np.array_equal(array[row], getattr(alone, name)), name
            assert np.array_equal(array, getattr(told, name)), name
            assert not any(np.shares_memory(array, part) for event in events for part in event.details.values())


def test_a_seed_gives_the_same_start_at_any_index():
    game = Football()
    batch = game.new(as_seeds(0, 600))
    assert 250 < batch.to_move.sum() < 350
    assert set(batch.points.tolist()) == {1, 2, 3, 4, 5, 6}
    for seed in range(0, 600, 25):
        for name, array in vars(game.new(as_seeds(seed))).items():
            assert np.array_equal(array[0], getattr(batch, name)[seed]), name


def test_an_action_spends_its_cost():
    game = Football(board=SMALL, row_tackles=True)
    kinds = set()
    for state, actions in decisions(game, 24, 120):
        left = state.points - [game.cost(state, row, action) for row, action in enumerate(actions)]
        minutes, in_turn = state.minute.copy(), state.phase < Phase.TAKER
        assert (left >= 0).all()
        assert not left[np.isin(KIND[actions], [Action.SHOOT, Action.HEADER])].any()
        game.step(state, actions)
        goes_on = in_turn & (state.minute == minutes) & (state.phase == Phase.PLAY) & ~state.done
        assert np.array_equal(state.points[goes_on], left[goes_on])
        kinds |= set(KIND[actions[goes_on]].tolist())
    assert kinds == {Action.STEP, Action.JUMP, Action.CARRY, Action.SHORT_PASS, Action.LONG_PASS, Action.PICK}


def test_an_empty_batch_is_a_batch():
    game = Football(off_ball_fouls=True, row_tackles=True)
    state = game.new(as_seeds(0, 0))
    game.step(state, np.zeros(0, int))
    assert game.legal(state).shape == (0, 264)
    assert len(game.rebuild(game.observe(state), state.seed)) == 0
