import json
import re

import numpy as np
import pytest

from bordsport.envs import InputError
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.game import Football
from bordsport.envs.football.state import Phase, Restart
from tests.envs.football.varied import SMALL, decisions, eager, uneven_squad

GAME = Football()
LINED_UP = [
    ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", "e5"],
    ["d11", "f9", "e9", "c9", "b9", "g8", "e8", "c8", "a8", "e7", "c7"],
]
PLAIN = {"to_move": 0, "points": 3, "ball": "e5", "pieces": LINED_UP}
NAMES = [member.name for member in GAME.squads[0].members]


def moved(player=0, **slots):
    pieces = [list(side) for side in LINED_UP]
    for slot, point in slots.items():
        pieces[player][int(slot[1:])] = point
    return pieces


def start(game=GAME, **changes):
    return game.new(as_seeds(0), {"position": PLAIN | changes})


def test_every_phase_and_restart_goes_through_json_and_back():
    game = Football(board=SMALL, squads=[uneven_squad(1), uneven_squad(2, size=13)], half_length=8)
    seen = {}
    for state, actions in decisions(game, 128, 100):
        late = state.minute % 8 == 0
        kinds = zip(state.phase, state.restart, state.to_move, state.restarter, late, state.may_head, state.locked,
                    state.runner >= 0, state.passed > 0, strict=True)  # fmt: skip
        for row, kind in enumerate(kinds):
            seen[kind] = seen.get(kind, 0) + 1
            if seen[kind] <= 3:
                position = json.loads(json.dumps(game.position(state, row)))
                again = game.new(as_seeds(0), {"position": position})
                assert game.position(again, 0) == position
                assert np.array_equal(game.observe(again), game.observe(state.take(np.array([row]))))
        game.step(state, actions)
    assert {kind[0] for kind in seen} == set(Phase)
    assert {kind[1] for kind in seen if kind[0] == Phase.SUBSTITUTION} == set(Restart) - {Restart.NONE}


def test_four_keys_are_enough():
    assert GAME.position(start(), 0) == PLAIN | {
        "score": [0, 0],
        "minute": 1,
        "phase": "play",
        "restart": "none",
        "restarter": 0,
        "second_kick_off": 1,
        "passed": [],
        "runner": None,
        "locked": False,
        "in_air": False,
        "may_head": False,
        "lineups": [NAMES[:11]] * 2,
        "benches": [NAMES[11:]] * 2,
        "yellow": [[], []],
        "injured": [False, False],
        "substitutions": [3, 3],
        "over": False,
    }


def test_a_lineup_brings_its_ratings_and_empties_the_bench_place():
    state = start(lineups=[[*NAMES[:10], "reserve STRIKER"], NAMES[:11]])
    assert GAME.layout.read(GAME.observe(state), "ratings")[0, :, 10, 0].tolist() == [8, 7]
    assert GAME.position(state, 0)["benches"][0] == [*NAMES[11:15], None]


def test_each_match_from_a_position_has_its_own_dice_after_the_scripted_ones():
    state = GAME.new(as_seeds(0, 100), {"position": PLAIN, "dice": [5]})
    GAME.step(state, np.zeros(100, int))
    assert set(state.points.tolist()) == {5}
    GAME.step(state, np.zeros(100, int))
    assert set(state.points.tolist()) == {1, 2, 3, 4, 5, 6}


BETWEEN = {"points": 0, "phase": "substitution"}
SHARED = {"pieces": moved(1, s9="e5")}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"bal": "d6"}, "unknown key 'bal'"),
        ({"over": True}, "finished match"),
        ({"to_move": 2}, "to_move must be a whole number from 0 to 1"),
        ({"points": -1}, "points must be a whole number from 0 to 26"),
        ({"minute": 91}, "minute must be a whole number from 1 to 90"),
        ({"score": [1]}, "score must have 2 entries"),
        ({"score": [0, 100]}, "a score must be a whole number from 0 to 99"),
        ({"ball": "h1"}, "ball: 'h1' is not a point from a1 to g11"),
        ({"ball": None}, "ball: None is not a point"),
        ({"pieces": LINED_UP[0]}, "pieces, which is by player, must have 2 entries"),
        ({"pieces": [LINED_UP[0][:10], LINED_UP[1]]}, "player_0's pieces must have 11 entries"),
        ({"pieces": moved(1, s4="d11")}, "player_1's pieces: slots 0 and 4 are both on d11"),
        ({"pieces": moved(**{f"s{n}": None for n in range(5)})}, "player_0 has 6 pieces"),
        ({"pieces": moved(s3=None), "yellow": [[3], []]}, "player_0's yellow has slot 3, but that piece is off"),
        ({"substitutions": [4, 0]}, "substitutions must be a whole number from 0 to 3"),
        ({"lineups": [NAMES[:11], ["Pelé", *NAMES[1:11]]]}, "player_1's lineup, slot 0: 'Pelé' is not in the squad"),
        ({"lineups": [NAMES[1:12], NAMES[:11]]}, "slot 0 is for keepers"),
        ({"benches": [["Poacher"], []]}, "'Poacher' is in player_0's lineup and bench more than once"),
        ({"phase": "throw-in"}, "phase must be one of 'play', 'kick_off'"),
        ({"restart": "corner"}, "in the phase 'play', restart must be 'none'"),
        ({"restarter": 1}, "restarter must be the player to move"),
        ({"locked": True}, "locked only while both sides"),
        ({"may_head": True}, "in_air must be true"),
        ({"passed": [10]}, "passed has slot 10, which has the ball now"),
        ({"passed": [3], "ball": "d6"}, "passed must be empty"),
        ({"runner": 3}, "the runner, slot 3, is not beyond the offside line"),
        ({"injured": [True, False]}, "the phase must be 'injury'"),
        ({"phase": "kick_off"}, "the ball on the centre"),
        ({"phase": "kick_off", "ball": "d6", "points": 0}, "points must be at least 1"),
        ({"phase": "kick_off", "ball": "d6", "pieces": moved(s9=None, s10=None)}, "needs a striker"),
        ({"phase": "goal_kick"}, "keeper and ball are on the keeper point"),
        ({"phase": "goal_kick", "ball": "d1", "points": 1}, "a team-mate must be within reach"),
        ({"phase": "taker"}, "points must be 0"),
        ({"phase": "taker", "points": 0, "in_air": True}, "no play has been made"),
        ({"phase": "taker", "points": 0, "restart": "penalty"}, "the ball is in the opponent's box"),
        ({"phase": "taker", "points": 0, "minute": 90}, "every restart but a penalty lapses"),
        ({"phase": "taker", "points": 0, "minute": 45}, "at half-time"),
        ({"phase": "corner", "points": 0, "ball": "d6"}, "takes the corner must be on the ball"),
        (BETWEEN | {"restart": "corner"}, "one of the opponent's corner points"),
        (BETWEEN | {"restart": "penalty", "ball": "c10", "pieces": moved(s10="c10")}, "the taker on the spot"),
        (BETWEEN | {"restart": "free_kick", "substitutions": [0, 3]}, "must have one to make"),
        (SHARED | {"phase": "injury", "points": 0}, "must be marked in injured"),
        (SHARED | {"phase": "injury", "points": 0, "injured": [True, False], "benches": [[], []]}, "a replacement"),
    ],
)
def test_a_position_at_odds_with_the_rules_is_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        start(**changes)


def test_the_basic_rules_refuse_what_only_the_advanced_have():
    with pytest.raises(InputError, match="'taker' needs the advanced rules"):
        start(Football(advanced=False), phase="taker", points=0)


@pytest.mark.parametrize("dice", [[0], [7], [2.5], ["3"], "36", 3, [True]])
def test_dice_must_be_rolls(dice):
    with pytest.raises(InputError, match="dice must be"):
        GAME.new(as_seeds(0), {"dice": dice})


def test_a_damaged_position_is_refused_or_can_be_played_on():
    """Each takes the value of one key from another position, or a value of the wrong type."""
    game, rng = Football(board=SMALL, squads=uneven_squad(1), half_length=8), np.random.default_rng(0)
    positions = []
    for state, actions in decisions(game, 32, 60):
        positions += [game.position(state, row) for row in [0, *np.flatnonzero(state.phase > Phase.KICK_OFF)[:3]]]
        game.step(state, actions)
    accepted = []
    for _ in range(600):
        one, other = (positions[index] for index in rng.integers(len(positions), size=2))
        key = list(one)[rng.integers(len(one))]
        values = [other[key]] * 12 + [None, "d6", [], [None, None], {}, 1.5, [[[]], [[]]]]
        try:
            accepted.append(game.new(as_seeds(0), {"position": one | {key: values[rng.integers(len(values))]}}))
        except InputError:
            continue
    assert 200 < len(accepted) < 500

    state = game.new(as_seeds(0, len(accepted)))
    for row, match in enumerate(accepted):
        state.put(np.array([row]), match)
    for _ in range(400):
        if not len(state := state.take(np.flatnonzero(~state.done))):
            break
        masks, observations = game.legal(state), game.observe(state)
        assert masks.any(axis=1).all()
        assert ((observations >= game.layout.low) & (observations <= game.layout.high)).all()
        game.step(state, eager(masks, rng))
    assert not len(state)
