import numpy as np
import pytest
from scipy.stats import binom

from bordsport.agents import load_agent
from bordsport.agents.analysis import action_worths, goal_chances, simulate, values
from bordsport.agents.hockey.champion.agents import Solver
from bordsport.envs import InputError, make_game
from tests.envs.football.scripted import Table

SHOOT, HEADER, PICK = 194, 195, 196


def last_minute(own=None, other=None, **keys):
    return Table(own, other, **{"minute": 90, "points": 2} | keys).env.position()


def hockey_position(unseen, **keys):
    rinks = [
        {"midfield": ["AH", "AS", "AD"], "defence": ["AC", "KS"]},
        {"midfield": ["3H", None, "JS"], "defence": [None, "6D"]},
    ]
    counts = np.bincount(unseen, minlength=15)[2:].tolist()
    position = {"to_move": 0, "score": [1, 1], "period": 3, "drawn": "9H", "rinks": rinks}
    return position | {"deck_size": len(unseen) - 2, "unseen": counts} | keys


def chances(position):
    return action_worths("football", position, rollouts=2).set_index("action").goal_chance


def test_a_hockey_shot_on_the_last_card_is_worth_its_share_of_the_goalies():
    worths = action_worths("hockey", hockey_position([9, 10]))
    assert worths.action.tolist()[0] == 6
    assert worths.worth.tolist() == [0.75, 0.5, 0.5, 0.5]
    assert worths.gain.tolist() == [0, -0.25, -0.25, -0.25]
    assert worths.goal_chance.tolist() == [0.5, 0, 0, 0]
    assert worths.exact.all()
    assert worths.low.equals(worths.high)


def test_beyond_the_solver_or_with_a_named_agent_there_are_rollouts():
    for position, agent in (hockey_position([2, 9, 10, 12, 13], period=2), None), (hockey_position([9, 10]), "random"):
        worths = action_worths("hockey", position, agent=agent, rollouts=20)
        assert not worths.exact.any()
        assert (worths.low < worths.high).all()
        assert worths.chosen.sum() == 1
    assert action_worths("hockey", hockey_position([2, 9, 10, 12, 13])).goal_chance.max() == pytest.approx(2 / 5)


@pytest.mark.parametrize(
    ("point", "points", "keeper", "sixths"),
    [
        ("d10", 2, "d11", 2),  # 2 + 7 - 2 = 7 beats a save of 4 with a 1 or a 2
        ("d10", 6, "d11", 5),  # 11, but a six always saves
        ("d9", 2, "d11", 0),  # 5 is equalled by a 1
        ("b9", 4, "d11", 2),
        ("d7", 2, "c11", 6),  # a total of 1 at an empty goal
    ],
)
def test_a_shot_has_the_chance_worked_out_by_hand(point, points, keeper, sixths):
    assert chances(last_minute({10: point}, {0: keeper}, ball=point, points=points))[SHOOT] == sixths / 6


def test_headers_crosses_and_penalties_have_the_chances_worked_out_by_hand():
    header = chances(last_minute({9: "d10"}, ball="d10", points=4, in_air=True, may_head=True))
    assert header[HEADER] == 3 / 6  # 4 + 6 - 2 = 8
    cross = chances(last_minute({5: "a11", 9: "d10", 10: "c10", 3: "e10"}, {7: "e10"}, ball="a11", points=1))
    assert cross[[PICK + 9, PICK + 10, PICK + 3]].tolist() == [4 / 6, 2 / 6, 0]  # 1 + 4 + 6 - 2; with 4; marked
    assert cross.drop([PICK + 9, PICK + 10]).max() == 0
    penalty = chances(last_minute(ball="c10", points=0, phase="taker", restart="penalty"))
    assert penalty[PICK + 10] == pytest.approx((3 + 4 + 5 + 5 + 5 + 5) / 36)  # totals of 8 to 13
    assert penalty[PICK + 1] == pytest.approx((0 + 1 + 2 + 3 + 4 + 5) / 36)  # 5 to 10


def test_an_agent_can_ask_for_the_chances_in_what_it_observes():
    seen = Table(None, {10: "d2"}, ball="d2", to_move=1, points=3).env.last()[0]
    found = goal_chances("football", seen["observation"][None], seen["action_mask"][None])
    assert found[0, SHOOT] == found.sum() == 3 / 6
    with pytest.raises(InputError, match=r"observations \[N, 371\]"):
        goal_chances("football", seen["observation"], seen["action_mask"])


@pytest.mark.parametrize("player", [0, 1])
def test_a_last_shot_is_worth_half_its_chance_more_than_a_draw_to_either_player(player):
    sides = [{10: "d10"}, None] if player == 0 else [None, {10: "d2"}]
    position = last_minute(*sides, ball=("d10", "d2")[player], to_move=player, points=3)
    shot, end = action_worths("football", position, actions=[0, SHOOT], rollouts=1000).itertuples()
    assert shot.low < 0.75 < shot.high < shot.low + 0.04
    assert (end.action, end.worth) == (0, 0.5)
    assert end.gain_low < -0.25 < end.gain_high


def test_without_rollouts_the_worths_are_the_champions_values():
    env = Table(None, ball="d6", points=3).env
    seen, worths = env.last()[0], action_worths("football", env.position(), rollouts=0)
    (own,) = load_agent("champion", "football").action_values(seen["observation"][None], seen["action_mask"][None])
    assert sorted(worths.action) == np.flatnonzero(seen["action_mask"]).tolist()
    assert worths.worth.tolist() == own[worths.action].tolist()
    assert worths.gain.tolist() == (worths.worth - worths.worth[0]).tolist()
    assert worths.chosen.tolist() == [True] + [False] * (len(worths) - 1)
    assert worths[["low", "high", "gain_low", "gain_high"]].isna().all(axis=None)
    assert not worths.exact.any()
    assert action_worths("hockey", hockey_position([9, 10]), rollouts=0).exact.all()


def test_each_side_is_played_by_its_own_agent():
    position = hockey_position([2, 9, 10, 12, 13], period=1, to_move=1)
    strong = action_worths("hockey", position, agent="heuristic", opponent="random", rollouts=100)
    weak = action_worths("hockey", position, agent="random", opponent="heuristic", rollouts=100)
    assert weak.high.max() < 0.3 < 0.7 < strong.low.min()


def test_rollouts_are_paired_and_do_not_depend_on_the_batch(monkeypatch):
    position = hockey_position([2, 4, 9, 10, 12, 13], period=2)
    worths = action_worths("hockey", position, agent="heuristic", actions=[0, 1], rollouts=300)
    monkeypatch.setattr(values, "BATCH", 128)
    assert action_worths("hockey", position, agent="heuristic", actions=[0, 1], rollouts=300).equals(worths)
    others = worths[~worths.chosen]
    assert (others.gain_high - others.gain_low < others.high - others.low).all()


@pytest.mark.slow
def test_intervals_cover_the_exact_endgame_values_as_often_as_they_claim():
    solver = Solver(make_game("hockey", periods=1), exact_deck=4)
    sample = simulate("hockey", "heuristic", games=2200, seed=3, periods=1)
    late = sample.decisions(where=lambda rows: (rows.deck_size == 4) & (rows.legal > 1) & (rows.best_chance > 0))
    late = late[(late.own_goals - late.their_goals).isin([-1, 0])].head(200)
    worth_hits, gain_hits = [], []
    for match, move in zip(late.match, late.move, strict=True):
        position = sample.position(match, move)
        exact = action_worths(solver.game, position).set_index("action")
        rolled = action_worths(solver.game, position, agent=solver, actions=[0, 6], rollouts=200, seed=match)
        for row in rolled.itertuples():
            truth = exact.loc[row.action]
            if row.action == 6:  # one interval of each kind a position, so that the trials are independent
                worth_hits.append(row.low <= truth.worth <= row.high)
            if not row.chosen and row.action == rolled.action[~rolled.chosen].min():
                gain_hits.append(row.gain_low <= truth.gain <= row.gain_high)
    for hits in worth_hits, gain_hits:
        fewest, most = binom.interval(0.999, len(hits), 0.95)
        assert len(hits) == 200
        assert fewest <= sum(hits) <= most < len(hits)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"actions": [4]}, r"action 4 is illegal .* \[0, 1, 5, 6\]"),
        ({"rollouts": 1}, "one rollout gives no interval"),
        ({"rollouts": 0, "agent": "heuristic"}, "the agent must have action_values"),
        ({"rollouts": 0, "opponent": "heuristic"}, "an opponent plays only in rollouts"),
        ({"agent": lambda observations, masks: np.full(len(masks), 4)}, "by its mask: action 4 is illegal"),
        ({"periods": 2}, "period must be"),
    ],
)
def test_bad_questions_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        action_worths("hockey", hockey_position([9, 10]), **keywords)
