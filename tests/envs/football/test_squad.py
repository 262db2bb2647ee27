import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from bordsport.envs import InputError
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.game import Football
from bordsport.envs.football.squad import DEFAULT_SQUAD
from tests.envs.football.varied import uneven_squad

ROWS = DEFAULT_SQUAD.to_data()
NAMES = [row["name"] for row in ROWS]
ATTACKING = ["Reserve keeper", *NAMES[1:9], "Poacher", "Reserve striker"]
SOURCE = Path(__file__).parents[4] / "shared" / "squad.csv"


def changed(row, **changes):
    return [*ROWS[: row - 1], ROWS[row - 1] | changes, *ROWS[row:]]


def seen(game, field, player=0):
    return game.layout.read(game.observe(game.new(as_seeds(0)), np.array([player])), field)[0]


@pytest.mark.skipif(not SOURCE.exists(), reason="the source of the default squad is not here")
def test_the_default_squad_has_the_ratings_of_its_source():
    with SOURCE.open(encoding="utf-8", newline="") as file:
        source = list(csv.DictReader(file))
    assert source == [{key: "" if value is None else str(value) for key, value in row.items()} for row in ROWS]


def test_each_side_sees_its_own_squad_first():
    other = uneven_squad(1, size=12)
    game = Football(squads=[None, other.to_data()])
    ratings = [[member.ratings for member in squad.members] for squad in (DEFAULT_SQUAD, other)]
    ratings[1] += [[0] * 8] * 4
    assert seen(game, "ratings", 0).tolist() == ratings
    assert seen(game, "ratings", 1).tolist() == ratings[::-1]
    assert seen(game, "bench", 1).tolist() == [[2, 0, 0, 0, 0], [2, 1, 1, 1, 1]]


def test_one_squad_or_lineup_is_for_both_sides():
    game = Football(squads=changed(2, name="Bjørn Åge"), lineups=[ATTACKING[0], "bjørn a\u030age", *ATTACKING[2:]])
    assert game.squads[0] == game.squads[1]
    assert game.squads[1].members[1].name == "Bjørn Åge"


def test_a_lineup_fills_the_slots_and_the_rest_go_to_the_bench_in_order():
    game = Football(lineups=[None, ATTACKING])
    position = game.position(game.new(as_seeds(0)), 0)
    assert position["lineups"] == [NAMES[:11], ATTACKING]
    assert position["benches"][1] == ["Keeper", "Target striker", *NAMES[12:15]]
    assert seen(game, "ratings")[:, 10, 0].tolist() == [7, 8]


def test_options_carry_squads_and_lineups_as_data():
    game = Football(squads=[uneven_squad(1), None], lineups=[None, ATTACKING], half_length=20, row_tackles=True)
    again = Football(**json.loads(json.dumps(game.options())))
    assert (again.squads, again.rules, again.options()) == (game.squads, game.rules, game.options())
    assert Football(squads=ROWS, lineups=NAMES[:11]).options() == Football().options()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"squads": ROWS[:10]}, "11 starters and up to 5 on the bench, but this has 10 rows"),
        ({"squads": [*ROWS, ROWS[1]]}, "this has 17 rows"),
        ({"squads": ROWS[1:]}, "squad row 1: the first starter must be a keeper"),
        ({"squads": changed(4, role="keeper", save=1, distribution=1)}, "squad row 4: 'Right centre back' is a keeper"),
        ({"squads": changed(12, save=None)}, "squad row 12: a keeper needs a save rating"),
        ({"squads": changed(3, shot="high")}, "squad row 3: shot must be a whole number, not 'high'"),
        ({"squads": changed(3, tackle=21)}, "squad row 3: tackle must be a whole number from 0 to 20"),
        ({"squads": changed(3, role="libero")}, "squad row 3: role must be one of 'keeper', 'outfield'"),
        ({"squads": changed(3, pace=5)}, "unknown key 'pace' in squad row 3"),
        ({"squads": changed(5, name="POACHER")}, "squad row 11: the name 'Poacher' is in row 5 too"),
        ({"squads": changed(5, name=" ")}, "squad row 5: name must be text of 1 to 40 characters"),
        ({"squads": changed(5, name="x" * 41)}, "squad row 5: name must be text of 1 to 40 characters"),
        ({"squads": changed(5, name="\x1b[2J")}, "squad row 5: name must have no control characters"),
        ({"squads": [None] * 3}, "squads, given for each side, must have 2 entries"),
        ({"squads": 7}, "a squad must be a list"),
        ({"lineups": NAMES[:10]}, "player_0's lineup must have 11 entries, not 10"),
        ({"lineups": [None, [*NAMES[:10], "Pelé"]]}, "player_1's lineup: 'Pelé' is not in the squad, which has Keeper"),
        ({"lineups": [*NAMES[:10], "left back"]}, "player_0's lineup names 'Left back' twice"),
        ({"lineups": [*NAMES[:10], "Reserve keeper"]}, "player_0's lineup, slot 10: 'Reserve keeper' is a keeper"),
        ({"advanced": "no"}, "advanced must be True or False"),
        ({"half_length": 0}, "half_length must be a whole number from 1 to 500"),
    ],
)
def test_a_bad_option_is_refused_with_the_row_or_slot_at_fault(options, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        Football(**options)
