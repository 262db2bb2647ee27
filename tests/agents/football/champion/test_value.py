"""The features that the compiled NNUE finds in a position, and that it computes what the torch one does."""

import numba
import numpy as np
import pytest
import torch

from bordsport.agents.football import CHAMPION
from bordsport.agents.football.champion.agents import read_weights
from bordsport.agents.football.champion.nnue import vectors
from bordsport.agents.football.champion.nnue.feature_set import CUT_OFF, FEATURE_COUNT, GROUPS, MAX_ACTIVE
from bordsport.agents.football.champion.nnue.inference import HEADS, evaluate, network_record, set_base
from bordsport.agents.football.champion.nnue.tables import board_record
from bordsport.agents.football.champion.nnue.torch_network import ValueNetwork
from bordsport.agents.football.champion.search.workspace import workspace
from bordsport.agents.policy.trained import set_weights
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.compiler import kernel
from bordsport.envs.football.state import Phase
from bordsport.envs.football.variety import resized_board
from tests.envs.football import varied

OWN = ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "d8", "d7"]
THEIRS = ["d11", "a10", "g10", "a9", "g9", "a8", "g8", "a7", "g7", "a6", "g6"]


@kernel
def _evaluate_all(setting, boards, networks, works, matches, from_the_last, features, values):
    work = works[0]
    for row in range(len(matches)):
        evaluate(setting[0], boards[0], networks[0], work, matches[row], from_the_last and row > 0)
        set_base(work)
        for place in range(MAX_ACTIVE):
            features[row, place] = work.features.flat[place]
        for head in range(HEADS):
            values[row, head] = work.advantages[0, head]


def evaluated(game, state, from_the_last=False):
    game = game.fastest()
    found = np.zeros((len(state), MAX_ACTIVE), np.int16), np.zeros((len(state), HEADS), np.float32)
    tables = game.setting, board_record(game.pitch), network_record(read_weights(CHAMPION)), workspace()[0]
    _evaluate_all(*tables, game.adopt(state).records, from_the_last, *found)
    return found


def turns(game):
    for state, actions in varied.decisions(game, 120, 40):
        game.step(state, actions)
    return state.take(np.flatnonzero((state.phase <= Phase.GOAL_KICK) & ~state.done))


def facts(own=OWN, theirs=THEIRS, ball="d7", **rules):
    """By name: the mover's, and then the opponent's if each side has one."""
    game = make_game("football", **rules)
    position = {"to_move": 0, "points": 3, "ball": ball, "pieces": [own, theirs]}
    (features,), _ = evaluated(game, game.new(as_seeds(0), {"position": position}))
    places = [each.place for each in GROUPS]
    return {
        name: [
            (row - each.start) % (each.high - each.low + 1) + each.low for row in features[each.place : end].tolist()
        ]
        for (name, each), end in zip(GROUPS._asdict().items(), [*places[1:], places[-1] + 1], strict=True)
    }


GAMES = [
    {},
    {"board": varied.LARGE, "squads": [varied.uneven_squad(1, best=20), varied.uneven_squad(2, 11)]},
    {"board": varied.SMALL, "row_tackles": True, "half_length": 500},
    {"board": resized_board(9, 13), "advanced": False},
]


@pytest.mark.parametrize("rules", GAMES)
def test_it_computes_what_torch_does_from_features_of_the_right_groups(rules):
    game, network = make_game("football", **rules), ValueNetwork()
    features, values = evaluated(game, turns(game))
    ends = [*((each.place, each.start) for each in GROUPS[1:]), (MAX_ACTIVE, FEATURE_COUNT)]
    for each, (last_place, end) in zip(GROUPS, ends, strict=True):
        listed = features[:, each.place : last_place]
        assert listed.any(axis=1).all()
        assert ((listed == 0) | ((listed >= each.start) & (listed < end))).all()
    set_weights(network, read_weights(CHAMPION))
    with torch.no_grad():
        assert np.abs(network(features).numpy() - values).mean() < 0.01


def test_an_incremental_update_equals_a_full_refresh():
    state = turns(game := make_game("football"))
    assert (evaluated(game, state, from_the_last=True)[1] == evaluated(game, state)[1]).all()


def test_chains_chases_and_shots():
    read = facts()
    assert read["chain"] == [2, 0]
    assert read["chase"] == [0, 3]  # from the wings to d8, the front of the chain
    assert read["front"][0] == 3
    assert read["shot"][0] == 6 - 2 * 3 - 4
    assert read["runner_shot"][0] == 7 - 2 * 2 - 4  # the Poacher jumps to d9
    assert read["line"] == [1, 2]


def test_a_jump_shortens_the_chase():
    assert facts(theirs=[*THEIRS[:-1], "b8"])["chase"] == [0, 2]
    assert facts(theirs=[*THEIRS[:-2], "c8", "b8"])["chasers"][1] >= 2


def test_no_chain_grows_from_beyond_the_offside_line():
    high_line = ["d11", "a8", "g8", "b8", "f8", "a7", "g7", "b7", "f7", "a6", "g6"]
    assert facts(theirs=high_line)["front_in_two"][0] == 2
    assert facts(theirs=high_line, advanced=False)["front_in_two"][0] == 1


def test_a_wall_cuts_the_ball_off_but_for_row_tackles():
    walled = {"own": ["c1", "a2", "b1", "b2", "a3", "c3", *OWN[6:]], "theirs": [*THEIRS[:-1], "a4"], "ball": "a1"}
    assert facts(**walled)["chase"] == [1, CUT_OFF]
    assert facts(**walled, row_tackles=True)["chase"] == [1, 1]


def test_a_shuffle_is_the_same_without_the_processors_own(monkeypatch):
    def shuffle(records):
        table = records[0].bytes
        vectors.store(table, 2, vectors.shuffled(vectors.load(table, 0), vectors.load(table, 1)))

    records = np.zeros(1, [("bytes", np.uint8, (3, 16))])
    numbers, order = records["bytes"][0, :2] = np.random.default_rng(0).integers(16, size=(2, 16))
    for feature in "+ssse3", "+none":
        monkeypatch.setattr(vectors, "_SHUFFLES", feature)
        records["bytes"][0, 2] = 0
        numba.njit(shuffle)(records)
        assert (records["bytes"][0, 2] == numbers[order]).all()
