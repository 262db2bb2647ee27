"""The attackers in docs/odd_styles.py measure what their names say, play legal turns, and lean towards their styles."""

import re
import runpy
from pathlib import Path

import pytest

from bordsport.agents.analysis import simulate
from bordsport.envs import football_v0

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "odd_styles.py"))
STYLES, Attacker, read = SCRIPT["STYLES"], SCRIPT["Attacker"], SCRIPT["read"]
OWN = "c3 b5 c5 e5 f5 a5 c6 e6 g7 c8 d9"  # The keeper has wandered, and the back line is on rank 5.


def observation(ball, striker, **keys):
    """What player_0 sees, with one opposing striker on a chosen point."""
    env, theirs = football_v0.env(), f"d11 f9 e9 c9 b9 g8 e8 b8 a8 e7 {striker}"
    env.reset(
        options={"position": {"to_move": 0, "points": 3, "ball": ball, "pieces": [OWN.split(), theirs.split()]} | keys}
    )
    return env.last()[0]["observation"][None]


@pytest.mark.parametrize(
    ("measure", "ball", "striker", "expected"),
    [
        ("keeper_lines_from_goal", "c6", "d7", 2),
        ("pieces_ahead_of_ball", "c6", "d7", 3),
        ("ranks_ahead_of_ball", "c6", "d7", 1 + 2 + 3),
        ("rank_of_back_four", "c6", "d7", 5),
        ("opponent_is_offside", "c6", "d4", 1),
        ("opponent_is_offside", "c6", "d5", 0),  # level with the last defender
        ("opponent_is_offside", "d4", "d4", 0),  # A passer is never offside.
    ],
)
def test_a_measure_in_a_known_position(measure, ball, striker, expected):
    assert SCRIPT[measure](observation(ball, striker)).tolist() == [expected]


def test_only_the_opponents_cards_count():
    assert SCRIPT["opposing_cards"](observation("c6", "d7", yellow=[[1], [2, 3]])).tolist() == [2]


@pytest.fixture(scope="module")
def positions():
    """Observations and masks from the start of turns with three points, in matches that are tied."""
    decisions = simulate("football", "heuristic", games=4).arrays()
    seen = decisions.observations
    wanted = (read(seen, "phase") == 0) & (read(seen, "points") == 3) & (read(seen, "score") @ (1, -1) == 0)
    return list(zip(seen[wanted], decisions.masks[wanted], strict=True))[:30]


@pytest.mark.parametrize("name", STYLES)
def test_zeal_buys_more_of_the_style(name, positions):
    def total_bonus(attacker):
        starts = attacker.sim.from_observations([seen for seen, _ in positions], seeds=range(len(positions)))
        return sum(
            attacker.bonus_of_turns(starts[[row]], [attacker.plan(*each)])[0] for row, each in enumerate(positions)
        )

    assert total_bonus(Attacker(STYLES[name], zeal=100)) > total_bonus(Attacker(STYLES[name], zeal=0))


def test_the_report_tells_the_attacker_from_its_target(capsys):
    SCRIPT["main"](["wandering-keeper", "corners"], target="random", games=2, zeal=100, half_length=10)
    report = capsys.readouterr().out
    for label in "keeper lines from goal", "corners a match":
        own, theirs = map(float, re.search(rf"{label}: (\S+), and the target (\S+)", report).groups())
        assert own > theirs >= 0
