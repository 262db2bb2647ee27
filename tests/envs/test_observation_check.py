"""The one check of users' observations: it takes all that play gives, and refuses the rest at every entry point."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from bordsport.agents import Agent, load_agent
from bordsport.agents.analysis import goal_chances
from bordsport.envs import InputError, Simulator, encode, features, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.board import Board
from bordsport.envs.football.state import Phase
from tests.envs.comparison import PLANS
from tests.envs.football.varied import SMALL, decisions, uneven_squad

both_games = pytest.mark.parametrize("game", ["hockey", "football"])

WITH_MASKS = {
    "act": lambda game, seen, masks: load_agent("heuristic", game).act(seen, masks),
    "features": features,
    "goal_chances": goal_chances,
}
WITHOUT_MASKS = {
    "encode": lambda game, seen, masks: encode(game, seen, "scaled"),
    "from_observations": lambda game, seen, masks: Simulator(game).from_observations(seen, range(len(seen))),
}


def walk(game, rng, count, steps, start=None):
    """Return the movers' observations, their masks and the other players' observations, at every step."""
    matches, found = Matches(game, as_seeds(int(rng.integers(1000)), count), start), []
    while len(found) < steps:
        found.append((matches.observe(), matches.mask.copy(), matches.observe(1 - matches.state.to_move)))
        if matches.state.done.all():
            break
        matches.play(PLANS[game.name][2](matches.mask, rng))
    return [np.concatenate(part) for part in zip(*found, strict=True)]


@cache
def _played(game, **rules):
    return walk(make_game(game, **rules), np.random.default_rng(0), 8, 200)


def played(game, **rules):
    return [part.copy() for part in _played(game, **rules)]


@both_games
def test_all_that_play_gives_is_taken_under_any_rules(game):
    rng, (rules, start, _) = np.random.default_rng(1), PLANS[game]
    for _ in range(8):
        engine = make_game(game, **rules(rng))
        seen, masks, waiting = walk(engine, rng, 24, 100, start(engine, rng))
        engine.check_observations(seen, masks, as_mover=True)
        engine.check_observations(seen, masks & (rng.random(masks.shape) < 0.9))  # a user may bar legal actions
        for observations in seen, waiting:
            assert len(Simulator(engine).from_observations(observations, range(len(seen)))) == len(seen)


def test_every_phase_of_football_is_taken():
    sim, phases = Simulator("football", board=SMALL, squads=[uneven_squad(1), uneven_squad(2)], half_length=10), set()
    for state, actions in decisions(sim.game, 100, 80):
        sim.game.check_observations(sim.game.observe(state), sim.game.legal(state))
        sim.from_observations(sim.game.observe(state, np.zeros(100, np.int8)), range(100))
        phases |= set(state.phase.tolist())
        sim.game.step(state, actions)
    assert phases == set(Phase)


@both_games
@pytest.mark.parametrize("entry", WITH_MASKS | WITHOUT_MASKS)
def test_a_spoilt_row_is_refused_by_its_number(game, entry):
    seen, masks, _ = (part[:40] for part in played(game))
    for row in 0 * seen[30], np.nan * seen[30], encode(game, seen[30], "scaled"), seen[30] * 0.999 + 0.001:
        with pytest.raises(InputError, match="observation 30 is no flat"):
            (WITH_MASKS | WITHOUT_MASKS)[entry](game, np.r_[seen[:30], [row], seen[31:]], masks)


@both_games
@pytest.mark.parametrize("entry", WITH_MASKS)
def test_the_waiting_players_observation_is_refused_with_the_movers_mask(game, entry):
    seen, masks, waiting = played(game)
    row = np.flatnonzero(masks.sum(axis=1) > 1)[20]
    seen[row], masks[0] = waiting[row], False
    with pytest.raises(InputError, match=f"observation {row} .* the waiting player's"):
        WITH_MASKS[entry](game, seen, masks)


@pytest.mark.parametrize(("game", "rules"), [("hockey", {"periods": 1}), ("football", {"half_length": 1})])
def test_finished_matches_get_action_0_and_only_they_have_features_for_the_other_player(game, rules):
    seen, masks, waiting = played(game, **rules)
    over, agent = ~masks.any(axis=1), load_agent("heuristic", game, **rules)
    last, as_in_gymnasium = np.r_[seen[over], waiting[over]], np.arange(masks.shape[1]) == 0
    for mask in as_in_gymnasium, masks[over][0]:
        assert agent.act(last, [mask] * len(last)).tolist() == [0] * len(last) != []
        assert len(features(game, last, [mask] * len(last)).state) == len(last)
    for unread in waiting, 0 * waiting:
        assert not agent.act(unread, 0 * masks).any()
        assert not goal_chances(game, unread, 0 * masks).any()
    with pytest.raises(InputError, match="the waiting player's"):
        features(game, waiting, 0 * masks)


def test_a_users_own_agent_takes_any_numbers():
    class Mine(Agent):
        def choose(self, observations, masks, keys):
            return (observations[:, 0] < 0).astype(int)

    game = make_game("hockey")
    assert Mine(game).act(np.full((1, game.layout.size), -0.5), np.ones((1, 7))).tolist() == [1]


START = Board().start
OTHER_BOARDS = {
    "it says 5 by 7": (SMALL, None),
    "a line that this board lacks": (None, Board(missing_lines=("c3-c4", "d4-d5"))),
    "fewer diagonals": (Board(diagonals="even"), None),
    "starting points": (Board(start=(*START[:5], "b4", *START[6:])), None),
}


@pytest.mark.parametrize("cause", OTHER_BOARDS)
@pytest.mark.parametrize("entry", WITH_MASKS)
def test_another_board_is_refused_where_it_shows(cause, entry):
    real, assumed = OTHER_BOARDS[cause]
    seen, masks, _ = played("football", board=real)
    WITH_MASKS[entry](make_game("football", board=real), seen, masks)
    with pytest.raises(InputError, match=f"{cause}.* give the same rules"):
        WITH_MASKS[entry](make_game("football", board=assumed), seen, masks)


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"ball": "a11", "points": 1}, "shot that is out of range"),  # 1 + 7 - 2 × 3 at d11, but 1 + 7 - 2 × 4 at e11
        ({"ball": "d1", "points": 6, "phase": "goal_kick"}, "from this board's keeper point"),
    ],
)
def test_another_keeper_point_shows_in_shots_and_goal_kicks(position, cause):
    sim, other = Simulator("football"), replace(Board(), keeper_point="c1", start=("c1", *START[1:]))
    pieces = [[*START[:10], "a11"], ["d11", "a9", "b9", "c9", "d9", "e9", "f9", "g9", "a8", "b8", "c8"]]
    states = sim.new([1], {"position": {"to_move": 0, "pieces": pieces} | position})
    sim.game.check_observations(sim.observe(states), sim.legal(states))
    with pytest.raises(InputError, match=cause):
        make_game("football", board=other).check_observations(sim.observe(states), sim.legal(states))


@pytest.mark.parametrize(
    ("game", "field", "value", "cause"),
    [
        ("football", "minute", 91, "minute 91 of 90"),
        ("football", "points", 0, "points must be at least 1"),
        ("football", "ball", (3, 6), "the ball on the centre"),
        ("football", "on_ball", (4, -1), "on_ball is not"),
        ("football", "offside_line", 3, "offside_line must be"),
        ("football", "half_length", 44, "its half_length is not this Simulator's"),
        ("hockey", "deck_size", 20, "the deck and the two goalies make 22"),
        ("hockey", "own_rink", 9, "cards of rank 9"),
        ("hockey", "own_rink", (9, 10, 11, 0, 12), "the left defender cannot be gone"),
        ("hockey", "drawn", 1, "rank 1"),
        ("hockey", "periods_left", 7, "its period is not this Simulator's"),
    ],
)
def test_the_simulator_refuses_an_edited_observation_that_contradicts_itself(game, field, value, cause):
    sim = Simulator(game)
    seen = sim.observe(sim.new([1, 2, 3]))
    seen[1, sim.game.layout.slices[field]] = value
    with pytest.raises(InputError, match=f"observation 1 .*{cause}"):
        sim.from_observations(seen, [1, 2, 3])
