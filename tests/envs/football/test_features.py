"""Football's features: the engine judges what they foresee, and scripted positions pin their values."""

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import features, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.actions import KIND, Action
from bordsport.envs.football.features.layouts import ACTION, STATE
from bordsport.envs.football.state import Phase
from tests.envs.football.scripted import Table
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
    checked = 0
    for matches in positions(game):
        made = features(game, matches.observe(), matches.mask)
        after, events = matches.state.take(made.rows), []
        in_turn = after.phase <= Phase.GOAL_KICK
        rolls, movers = after.rolls.copy(), after.to_move.copy()
        game.step(after, made.actions, events)
        offside = np.zeros(len(after), bool)
        for event in events:
            offside[event.rows] |= event.kind == "offside"
        eighths = dict(zip(made.action_names, 8 * made.per_action.T, strict=True))
        assert np.array_equal(eighths["offside"] > 0, offside)

        on = in_turn & (after.rolls == rolls) & (after.to_move == movers) & (after.phase == Phase.PLAY) & ~after.done
        assert np.array_equal(eighths["points"][on], 3 * after.points[on])
        assert np.array_equal(eighths["has_ball"][on] > 0, after.on_ball[on, 0] >= 0)
        assert np.array_equal(eighths["shared"][on] > 0, (after.on_ball[on] >= 0).all(axis=1))
        assert np.array_equal(eighths["ball_rank"][on], 2 * (game.pitch.rank[after.ball[on]] - 5))
        for option in np.flatnonzero(on & (after.on_ball[:, 0] >= 0) & ~after.locked)[::7]:
            sure, most = (len(free_passes(game.pitch, after, option, passes)) for passes in (4, 10))
            assert 2 * sure <= eighths["chain_size"][option] <= 2 * most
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
    attempts = 0
    for matches in positions(game, every=2):
        made = features(game, matches.observe(), matches.mask)
        at = np.flatnonzero(np.isin(KIND[made.actions], (Action.SHOOT, Action.HEADER, Action.PICK)))
        before = matches.state.take(made.rows[at].repeat(6))
        after = before.copy()
        after.rolls[:], after.dice = 0, np.tile(np.arange(1, 7, dtype=np.uint8), len(at))[:, None]
        game.step(after, made.actions[at].repeat(6))
        goals = (after.score.sum(axis=1) - before.score.sum(axis=1)).reshape(-1, 6).mean(axis=1)
        assert ACTION.read(made.per_action, "goal_chance")[at] == pytest.approx(3 * goals)
        attempts += np.count_nonzero(goals)
    assert attempts > 10


def quantities(layout, values):
    """One row by name, with the scaling undone."""
    _, _, centre, scale = layout.scaling
    return {
        name: layout.read((values / scale + centre).astype(float).round(3), name).tolist() for name in layout.fields
    }


def described(table, play=None):
    """The quantities of the table's position, or of one play there."""
    seen = table.env.last()[0]
    made = features(table.env.game, seen["observation"][None], seen["action_mask"][None])
    if play is None:
        return quantities(STATE, made.state[0])
    return quantities(ACTION, made.per_action[made.actions.tolist().index(table.action(play))])


def attack(**keys):
    """Slot 9 has the ball on d7, with 10 and 7 in a chain before him. Everybody has the same ratings."""
    cards = {slot: {"shot": 6, "tackle": 3} for slot in range(16)}
    cards[0] |= {"save": 4}
    cards[12] = {"shot": 8, "tackle": 2}
    own, other = {9: "d7", 10: "d8", 7: "e9", 6: "b7"}, {9: "e7", 10: "e6"}
    return Table(own, other, **{"ball": "d7", "points": 4, "ratings": cards} | keys)


def test_every_feature_of_a_position():
    def flags(ranks, *ones):
        return [[float((rank, file) in ones) for file in range(5)] for rank in range(ranks)]

    def one_hot(size, place):
        return np.eye(size)[place].tolist()

    assert described(attack(minute=88, score=[2, 0], yellow=[[3], [1, 2]])) == {
        "own_by_ball": flags(5, (2, 0), (2, 2), (3, 2), (4, 3)),
        "own_in_defence": flags(4, (0, 0), (0, 2), (0, 4), (1, 0)),
        "own_in_attack": flags(4, (0, 2), (1, 3)),
        "their_by_ball": flags(5, (1, 3), (2, 3)),
        "their_in_defence": flags(4),
        "their_in_attack": flags(4, (3, 0), (3, 2), (3, 4), (2, 0), (2, 4)),
        "pieces_in_band": [[3, 3, 1, 0, 0, 0, 2, 1, 1, 0, 0], [0, 0, 0, 0, 0, 1, 1, 0, 2, 4, 3]],
        "points_are": one_hot(9, 4),
        "points": 4,
        "phase_is": one_hot(7, 0),
        "restart_is": one_hot(6, 0),
        "restarter": 1,
        "ball_band_is": one_hot(11, 6),
        "ball_band": 6,
        "ball_width": 0,
        "ball_in_far_corner": 0,
        "ball_in_near_corner": 0,
        "way_is": [one_hot(5, 0), one_hot(5, 1)],
        "ball_out_of_reach": 0,
        "ball_just_in_reach": 0,
        "spare_points": 4,
        "near_ball": [[2 - 1, 4 - 2, 6 - 3], [2 - 1, 2 - 2, 11 - 3]],
        "shared": 0,
        "duel_edge": 0,
        "locked": 0,
        "in_air": 0,
        "may_head": 0,
        "chain_margin": 6 - 2 * 2 - 4,
        "chain_chance": 1,
        "ball_margin": 6 - 2 * 4 - 4,
        "ball_chance": 0,
        "chain_margin_again": -2,
        "chain_band": 8,
        "chain_safety": 1,
        "chain_size": 3,
        "best_margin": -2,
        "their_chain_margin": 6 - 2 * 5 - 4,
        "their_chain_chance": 0,
        "their_chain_hopeless": 0,
        "their_chain_band": 5,
        "their_best_margin": -8,
        "offside_band": 10,
        "beyond": 0,
        "runner": 0,
        "keeper_home": [1, 1],
        "keeper_playing": [1, 1],
        "pieces": [11, 11],
        "save": [4, 4],
        "substitutions": [3, 3],
        "team_shot": [60, 60],
        "team_tackle": [30, 30],
        "yellow_cards": [1, 2],
        "on_ball_ratings": [[6, 3], [0, 0]],
        "advanced": 1,
        "row_tackles": 0,
        "lead": 2,
        "late": 0.933,
        "late_lead": 1.867,
        "late_leader": 0.933,
        "minutes_left_are": [0, 0, 1],
        "minutes_left": 2,
    }


def test_every_feature_of_a_step_and_of_a_carry_into_a_tackle():
    zeros = dict.fromkeys(ACTION.fields, 0)
    both = zeros | {"has_ball": 1, "ball_rank": 1, "their_margin": -8, "their_rank": 5, "shot": 1, "tackle": -1}
    assert described(attack(), "step b7 c8") == both | {
        "runs": 1,
        "joins_chain": 1,
        "points": 3,
        "chain_chance": 0,
        "chain_margin": -2 + 3,
        "chain_rank": 3,
        "chain_gain": 2,
        "chain_safety": 1,
        "chain_size": 4,
        "ball_safety": 1,
        "mates_by_ball": 1,
        "mates_by_target": 2,
        "target_safety": 1,
        "way_before": 2,
        "way_after": 1,
        "target_rank": 2,
        "piece_gain": 1,
        "ahead_of_ball": 1,
        "target_width": 2 - 3,
        "inwards": 2,
    }
    assert described(attack(), "carry e7") == both | {
        "carries": 1,
        "shared": 1,
        "opponent_on_ball": 1,
        "points": 2,
        "ball_width": 2,
        "mates_by_ball": 1,
        "mates_by_target": 1,
        "mates_by_origin": 1,
        "target_rank": 1,
        "target_width": 2 - 3,
    }


def test_a_substitution_shows_its_gains():
    table = attack(phase="substitution", restart="goal_kick", points=0, ball="d1", yellow=[[7], []])
    seen = described(table, "substitute 7 1")
    assert [seen[name] for name in ("substitutes", "shot", "tackle", "special")] == [1, 2, -1, 1]


def test_the_keeper_fouls_and_row_tackles():
    assert described(attack(), "step d1 d2")["keeper_leaves"] == 1
    assert described(Table({0: "d2"}, ball="d6"), "step d2 d1")["keeper_returns"] == 1
    assert described(attack(off_ball_fouls=True), "step d8 e7")["foul"] == 1
    seen = described(Table({9: "d4", 10: "d5"}, {9: "d6", 10: "d7"}, ball="d7", row_tackles=True), "jump d4 d6")
    assert [seen[name] for name in ("shared", "way_after", "target_rank")] == [1, 0, 1]


def test_ways_count_jumps():
    def way(point):
        return described(Table({9: point}, {9: "d5", 10: "c5"}, ball="d6"))["way_is"][0].index(1)

    assert [way(point) for point in ("d6", "e5", "d4", "b4", "d3")] == [0, 1, 1, 1, 2]


def test_the_furthest_rank_in_reach_is_right_on_a_long_board():
    game = make_game("football", board=LARGE)
    pieces = game.position(game.new(as_seeds(0)), 0)["pieces"]
    pieces[0][10] = corner = f"a{LARGE.ranks}"
    state = game.new(as_seeds(0), {"position": {"to_move": 0, "points": 3, "ball": corner, "pieces": pieces}})
    seen = quantities(STATE, game.feature_maker().state(game.observe(state))[0])
    assert seen["chain_band"] == round((LARGE.ranks - 1) * 11 / LARGE.ranks, 3)
