"""What `features` promises for both games: shapes, names, bounds, refusals and the manual's tables."""

import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from bordsport.envs import InputError, features, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.games import GAMES
from tests.envs.football.varied import LARGE, SMALL

PAGE = Path(__file__).parents[2] / "docs" / "features.md"


def played(game, count=24, steps=70):
    """Observations and masks from random play, with finished matches among them."""
    matches, rng, seen = Matches(game, as_seeds(0, count)), np.random.default_rng(0), []
    for _ in range(steps):
        seen.append((matches.observe(), matches.mask.copy()))
        matches.play((matches.mask * rng.random(matches.mask.shape)).argmax(axis=1))
    return map(np.concatenate, zip(*seen, strict=True))


@pytest.fixture(params=[("hockey", {"periods": 1}), ("football", {"half_length": 4})], ids=GAMES)
def game(request):
    return make_game(request.param[0], **request.param[1])


def test_each_legal_action_has_a_row_and_each_column_a_name(game):
    observations, masks = played(game)
    made, maker = features(game, observations, masks), game.feature_maker()
    assert not masks.any(axis=1).all()
    assert np.array_equal([made.rows, made.actions], masks.nonzero())
    state, action = {"hockey": (48, 0), "football": (262, 48)}[game.name]
    assert (made.state.shape, made.per_action.shape) == ((len(masks), state), (masks.sum(), action))
    assert (len(set(made.state_names)), len(set(made.action_names))) == (state, action)
    assert np.array_equal(maker.state(observations), made.state)
    for values, layout in (made.state, maker.state_layout), (made.per_action, maker.action_layout):
        assert values.dtype == np.float32
        assert ((layout.low <= values) & (values <= layout.high)).all()


def test_an_actions_features_fit_in_a_byte_as_eighths():
    layout = make_game("football").feature_maker().action_layout
    eighths = 8 * features("football", *played(make_game("football"))).per_action
    assert np.array_equal(eighths, eighths.round())
    assert -16 <= layout.low.min() <= layout.high.max() < 16


def test_a_row_is_the_same_in_any_batch_and_kind_of_array(game):
    observations, masks = played(game)
    whole = features(game, observations, masks)
    frozen = observations[::-50]
    frozen.flags.writeable = False
    for given in frozen, frozen.astype(np.int64), frozen.tolist(), np.asfortranarray(frozen):
        assert np.array_equal(features(game, given, masks[::-50].astype(np.int8)).state, whole.state[::-50])
    alone = features(game, observations[300, None], masks[300, None])
    assert np.array_equal(alone.per_action, whole.per_action[whole.rows == 300])
    none = features(game, observations[:0], masks[:0])
    assert (none.state.shape, none.per_action.shape) == ((0, whole.state.shape[1]), (0, whole.per_action.shape[1]))


def test_wrong_shapes_are_refused(game):
    observations, masks = played(game, 3, 1)
    for bad, words in [
        ((observations[0], masks[0]), r"observation\[None\]"),
        ((observations[:, 1:], masks), "takes observations"),
        ((observations, masks[1:]), "and masks"),
        ((observations, masks[:, 1:]), "and masks"),
        (({"observation": observations}, masks), "expected arrays"),
    ]:
        with pytest.raises(InputError, match=words):
            features(game, *bad)


@pytest.mark.parametrize("value", [np.nan, np.inf, -2, 10_000])
def test_a_number_outside_the_observation_space_is_refused(game, value):
    observations, masks = played(game, 3, 1)
    for column in range(game.layout.size):
        spoilt = observations.copy()
        spoilt[2, column] = value
        with pytest.raises(InputError, match="observation 2 is no flat"):
            features(game, spoilt, masks)


@pytest.mark.parametrize("board", [SMALL, LARGE])
def test_another_board_needs_its_rules(board):
    observations, masks = played(make_game("football", board=board), 3, 1)
    with pytest.raises(InputError, match=f"board of 7 by 11 points .it says {board.files} by {board.ranks}"):
        features("football", observations, masks)
    assert len(features("football", observations, masks, board=board).state) == 3


@pytest.mark.parametrize(
    ("name", "place"), [("ball", (7, 0)), ("ball", (0, 11)), ("pieces", (7, 0)), ("pieces", (3, -1))]
)
def test_a_point_that_the_board_lacks_is_refused(name, place):
    game = make_game("football")
    observations, masks = played(game, 1, 1)
    observations[0, game.layout.slices[name]][:2] = place
    with pytest.raises(InputError, match="no flat football observation"):
        features(game, observations, masks)


def test_an_env_and_its_rules_of_thumb_do_without_numba_and_features_without_torch():
    program = """
import sys, gymnasium, bordsport.envs
for game in "Hockey", "Football":
    for opponent in "random", "heuristic":
        env = gymnasium.make(f"bordsport/{game}-v0", opponent=opponent, seat=1)
        observation, info = env.reset(seed=0)
assert "numba" not in sys.modules
bordsport.envs.features("football", observation[None], env.unwrapped.action_masks()[None])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=1800)


def table(layout):
    lines = ["| Name | Shape | Range | Centre | Scale | Quantity |", "|---|---|---|--:|--:|---|"]
    for each in layout.fields.values():
        shape, scale = " × ".join(map(str, each.shape)), Fraction(each.scale).limit_denominator(100)
        numbers = f"{each.low} to {each.high} | {each.centre:g} | {scale}".replace("-", "−")
        lines.append(f"| `{each.name}` | {shape} | {numbers} | {each.meaning} |")
    return "\n".join(lines) + "\n"


def test_the_manual_lists_every_feature():
    hockey, football = (make_game(game).feature_maker() for game in GAMES)
    listed = re.findall(r"^\| Name \|.*\n(?:\|.*\n)+", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert listed == [table(hockey.state_layout), table(football.state_layout), table(football.action_layout)]
