"""The network's features foresee what an action does. The engine is the judge of that."""

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.football.feature import Feature
from bordsport.agents.football.survey import FAR, Survey
from bordsport.agents.network import make_network
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.actions import KIND, Action
from bordsport.envs.football.state import Phase
from tests.envs.football.varied import LARGE


def positions(game, steps=200, every=20):
    matches, agents = Matches(game, as_seeds(3, 12)), [load_agent(name, game) for name in ("long-ball", "random")]
    for step in range(steps):
        if step % every == every - 1:
            yield matches.take(np.flatnonzero(~matches.state.done))
        live = matches.mask | matches.state.done[:, None]
        matches.play(agents[step % 4 == 0].choose(matches.observe(), live, matches.keys()))


@pytest.mark.parametrize("rules", [{}, {"row_tackles": True}, {"advanced": False}])
def test_features_agree_with_the_engine_on_the_board_after_each_action(rules):
    game = make_game("football", **rules)
    network, checked = make_network(game, 4, 1), 0
    for matches in positions(game):
        inputs = network.encode(matches.observe(), matches.mask)
        after, events = matches.state.take(inputs.options.rows), []
        in_turn = after.phase <= Phase.GOAL_KICK
        rolls, movers = after.rolls.copy(), after.to_move.copy()
        game.step(after, inputs.options.actions, events)
        offside = np.zeros(len(after), bool)
        for event in events:
            offside[event.games] |= event.kind == "offside"
        features = inputs.option_features
        assert np.array_equal(features[Feature.OFFSIDE] > 0, offside)

        on = in_turn & (after.rolls == rolls) & (after.to_move == movers) & (after.phase == Phase.PLAY) & ~after.done
        assert np.array_equal(features[Feature.POINTS, on], 3 * after.points[on])
        assert np.array_equal(features[Feature.HAS_BALL, on] > 0, after.on_ball[on, 0] >= 0)
        assert np.array_equal(features[Feature.SHARED, on] > 0, (after.on_ball[on] >= 0).all(axis=1))
        assert np.array_equal(features[Feature.BALL_RANK, on], 2 * (game.pitch.rank[after.ball[on]] - 5))
        for option in np.flatnonzero(on & (after.on_ball[:, 0] >= 0) & ~after.locked)[::7]:
            sure, most = (len(free_passes(game.pitch, after, option, passes)) for passes in (4, 10))
            assert 2 * sure <= features[Feature.CHAIN_SIZE, option] <= 2 * most
            checked += 1
    assert checked > 100


def free_passes(pitch, state, row, passes):
    """The slots that the ball can reach with up to so many free passes."""
    pieces, reached = state.pieces[row, 0], {state.on_ball[row, 0]}
    open_ = [slot for slot in range(11) if not state.passed[row] >> slot & 1 and pieces[slot] != pitch.off]
    for _ in range(passes):
        reached |= {slot for slot in open_ for last in reached if pitch.distance[pieces[last], pieces[slot]] == 1}
    return reached


def test_an_attempts_chance_is_the_share_of_the_keepers_rolls_that_let_it_in():
    game = make_game("football")
    network, attempts = make_network(game, 4, 1), 0
    for matches in positions(game, every=2):
        inputs = network.encode(matches.observe(), matches.mask)
        at = np.flatnonzero(np.isin(KIND[inputs.options.actions], (Action.SHOOT, Action.HEADER, Action.PICK)))
        before = matches.state.take(inputs.options.rows[at].repeat(6))
        after = before.copy()
        after.rolls[:], after.dice = 0, np.tile(np.arange(1, 7, dtype=np.uint8), len(at))[:, None]
        game.step(after, inputs.options.actions[at].repeat(6))
        goals = (after.score.sum(axis=1) - before.score.sum(axis=1)).reshape(-1, 6).mean(axis=1)
        assert inputs.option_features[Feature.GOAL_CHANCE, at] == pytest.approx(24 * goals)
        attempts += np.count_nonzero(goals)
    assert attempts > 10


def test_ways_count_jumps():
    game = make_game("football")
    survey = Survey(game.pitch, game.observe(game.new(as_seeds(0))))
    ways = {name: survey.ball_way[game.board.point(name), 0] for name in ("d6", "c5", "b4", "d4", "d2", "a1")}
    assert ways == {"d6": 0, "c5": 1, "b4": 1, "d4": 2, "d2": 2, "a1": 3}
    assert survey.ball_way[game.pitch.off, 0] == FAR


def test_the_furthest_rank_in_reach_is_right_on_a_long_board():
    game = make_game("football", board=LARGE)
    pieces = game.position(game.new(as_seeds(0)), 0)["pieces"]
    pieces[0][10] = corner = f"a{LARGE.ranks}"
    state = game.new(as_seeds(0), {"position": {"to_move": 0, "points": 3, "ball": corner, "pieces": pieces}})
    features = make_network(game, 4, 1).encode(game.observe(state), game.legal(state)).state_features
    assert np.isclose(features, ((LARGE.ranks - 1) * 11 / LARGE.ranks - 5) / 3).sum() == 1


def test_the_luck_of_the_dice_averages_zero_and_takes_the_noise_out():
    game = make_game("football")
    network = load_agent("ppo", game).network
    before = game.new(as_seeds(0, 3000), {"position": game.position(game.new(as_seeds(0)), 0) | {"phase": "play"}})
    after, actions = before.copy(), np.full(3000, Action.END)
    game.step(after, actions)
    luck = network.luck(before, actions, after, 1.0, np.random.default_rng(0))
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(3000)
    assert (network.prospects(after) - luck).std() < 0.01 * network.prospects(after).std()
