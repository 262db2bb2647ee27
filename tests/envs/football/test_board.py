import json
import re

import numpy as np
import pytest

from bordsport.envs import InputError
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.actions import Action
from bordsport.envs.football.board import Board
from bordsport.envs.football.game import Football
from tests.envs.football.test_position import PLAIN
from tests.envs.football.varied import LARGE, SMALL, SPARSE

START = Board().start


def distance(board, one, other):
    return board.distances[board.point(one), board.point(other)]


def test_on_the_default_board_the_distance_is_the_greater_of_files_and_ranks_apart():
    ranks, files = np.divmod(np.arange(77), 7)
    apart = np.maximum(abs(ranks[:, None] - ranks), abs(files[:, None] - files))
    assert np.array_equal(Board().distances[:77, :77], apart)


def test_distance_counts_the_lines_that_are_there():
    assert [distance(Board(diagonals=kind), "a1", "c3") for kind in ("all", "even")] == [2, 2]
    assert [distance(Board(diagonals=kind), "b1", "d3") for kind in ("all", "even")] == [2, 3]
    assert (distance(LARGE, "a1", "c3"), distance(LARGE, "b1", "d3")) == (3, 2)
    assert distance(Board(missing_lines=("a1-b2",)), "a1", "c3") == 3
    board = Board(missing_lines=("d2-d1",))
    assert distance(board, "d1", "d2") == distance(board, "d10", "d11") == 2


@pytest.mark.parametrize("board", [Board(), SMALL, SPARSE, LARGE])
def test_a_board_is_the_same_from_both_sides_and_its_lines_go_both_ways(board):
    distances = board.distances[:-1, :-1]
    assert np.array_equal(distances, distances[::-1, ::-1])
    assert np.array_equal(distances, distances.T)
    assert Board.from_data(json.loads(json.dumps(board.to_data()))) == board


@pytest.mark.parametrize("to_move", [0, 1])
def test_nothing_goes_along_a_missing_line(to_move):
    """The Poacher has the ball on e5, with team-mates behind him on e4 and e3."""
    along = [Action.STEP + 8 * 10, Action.CARRY, Action.SHORT_PASS, Action.JUMP + 8 * 7]
    position = PLAIN | {"to_move": to_move, "ball": ("e5", "c7")[to_move]}
    for lines, allowed in ((), True), (("e5-e6",), False):
        game = Football(board=Board(missing_lines=lines))
        assert game.legal(game.new(as_seeds(0), {"position": position}))[0, along].tolist() == [allowed] * 4


def test_letter_case_and_spaces_do_not_matter():
    typed = Board(
        keeper_point=" D1", diagonals="All ", start=[name.upper() for name in START], missing_lines=["A1 - b2"]
    )
    assert typed == Board(missing_lines=("a1-b2",))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"files": 8}, "files must be odd"),
        ({"files": "7"}, "files must be a whole number from 5 to 15"),
        ({"ranks": 10**9}, "ranks must be a whole number from 7 to 25"),
        ({"files": 15, "ranks": 19}, "files × ranks may be at most 255"),
        ({"diagonals": "some"}, "diagonals must be one of"),
        ({"diagonals": "none"}, "start: the last two points are the strikers', who kick off, so a line must join c5"),
        ({"keeper_point": "d2"}, "keeper_point must be on the goal line"),
        ({"keeper_point": 4}, "keeper_point: 4 is not a point"),
        ({"penalty_spot": "d1"}, "penalty_spot must not be the keeper point"),
        ({"penalty_spot": "d3"}, "box must include the penalty_spot, d3"),
        ({"box": "d1 d2"}, "box must be a list"),
        ({"box": ["d1", "d2", "a1"]}, "box must not include a1"),
        ({"box": ["d1", "d2", "d6"]}, "box: d6 is not in player 0's half"),
        ({"start": START[:10]}, "start must have 11 entries, not 10"),
        ({"start": [*START[:10], "c5"]}, "start: c5 is there twice"),
        ({"start": [*START[:10], "h5"]}, "start: 'h5' is not a point from a1 to g11"),
        ({"start": ["d2", *START[1:]]}, "start must begin with the keeper point"),
        ({"missing_lines": ["a1"]}, "missing_lines: a line is written like 'a1-b2'"),
        ({"missing_lines": ["a1-a3"]}, "missing_lines: no line joins a1 and a3"),
        ({"missing_lines": ["a1-a2", "a1-b2", "a1-b1"]}, "missing_lines: no way is left from the centre to a1"),
        ({"missing_lines": ["a1-a2"] * 1001}, "missing_lines may have at most 1,000 entries"),
        ({"goal": "d1"}, "unknown key 'goal' in the board"),
    ],
)
def test_a_board_on_which_the_rules_cannot_work_is_refused_with_the_key(changes, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        Football(board=Board().to_data() | changes)


def test_options_carry_the_board_as_data():
    options = json.loads(json.dumps(Football(board=SPARSE).options()))
    assert Football(**options).board == SPARSE
    assert Football().options()["board"] is None
