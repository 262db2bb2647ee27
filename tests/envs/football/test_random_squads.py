"""`squads="random"`, the ratings in positions and records, and the public generators of boards and squads."""

import json
import pickle

import numpy as np
import pytest

from bordsport.envs import InputError, Simulator, football_v0, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football import random_squads
from bordsport.envs.football.squad import DEFAULT_SQUAD, Skill
from bordsport.envs.football.variety import draw_board, draw_rules, draw_squads, resized_board
from bordsport.envs.records import Record, record_match, replay
from tests.envs.comparison import football_choice

GAME = make_game("football", squads="random", half_length=6)
DEFAULT = np.array([member.ratings for member in DEFAULT_SQUAD.members])
ORDER = [11, 1, 2, 3, 4, 5, 6, 7, 8, 15, 9]
LINEUP = [DEFAULT_SQUAD.name(index) for index in ORDER]


def skills_of(game, seeds, start=None):
    """The skills [N, 2, 16, 8] of new matches, by player."""
    seen = game.observe(game.new(seeds, start), np.zeros(len(seeds), np.int8))
    return game.layout.read(seen, "ratings").astype(int)


def play(game, seed, start=None):
    """A whole match's actions, and the observation before each."""
    match, rng, actions, seen = Matches(game, as_seeds(seed), start), np.random.default_rng(0), [], []
    while not match.state.done[0]:
        seen.append(match.observe()[0])
        match.play(action := football_choice(match.mask, rng))
        actions.append(int(action[0]))
    return actions, np.array(seen)


def test_each_seed_draws_its_own_plausible_and_even_squads():
    skills = skills_of(GAME, as_seeds(0, 2000))
    assert len(np.unique(skills.reshape(4000, -1), axis=0)) == 4000
    assert np.abs(skills - DEFAULT).max() == 2
    assert skills.min() == 0
    assert np.abs(skills.mean(axis=(0, 1)) - DEFAULT)[DEFAULT > 1].max() < 0.15
    assert not skills[:, :, DEFAULT[:, Skill.SAVE] == 0, Skill.SAVE :].any()
    saves, tackles = skills[:, :, 0, Skill.SAVE], skills[:, :, 1:11, Skill.TACKLE].sum(axis=2)
    assert np.mean(saves[:, 0] == saves[:, 1]) > 0.99
    assert np.corrcoef(tackles.T)[0, 1] > 0.9


@pytest.mark.parametrize("lineups", [None, [LINEUP, None]])
def test_a_seed_draws_the_same_on_both_back_ends_and_in_any_batch(lineups):
    game, seeds = make_game(GAME, lineups=lineups), as_seeds(2**63 - 20, 40)
    expected = skills_of(game, seeds)
    for other in game, game.on("numba"), pickle.loads(pickle.dumps(game.on("numba"))):
        assert np.array_equal(skills_of(other, seeds[::-3].copy()), expected[::-3])
        assert np.array_equal(skills_of(other, seeds, {"dice": [1, 6]}), expected)


def test_a_lineup_places_the_footballers_that_the_seed_draws():
    usual, chosen = (skills_of(make_game(GAME, lineups=[None, names]), as_seeds(5, 4)) for names in (None, LINEUP))
    assert np.array_equal(chosen[:, 0], usual[:, 0])
    assert np.array_equal(chosen[:, 1, :11], usual[:, 1, ORDER])


def test_the_swapped_game_gives_each_player_the_others_team():
    game, seeds = make_game(GAME, lineups=[LINEUP, None]).on("numba"), as_seeds(0, 8)
    swapped = make_game(game, **game.swapped_options())
    assert np.array_equal(skills_of(swapped, seeds), skills_of(game, seeds)[:, ::-1])
    assert swapped.swapped_options() == game.options()
    assert Record.from_json(record_match(swapped, 0, []).to_json()).game.options() == swapped.options()


def test_a_match_is_the_one_that_its_squads_would_play_if_they_were_given():
    given = make_game(GAME, squads=draw_squads(7))
    assert np.array_equal(play(GAME.on("numba"), 7)[1], play(given, 7)[1])


def test_each_reset_draws_anew_and_the_simulator_keeps_what_it_observes():
    env, seen = football_v0.env(squads=" Random"), []
    for seed in 3, None, 3:
        env.reset(seed=seed)
        seen.append(env.unwrapped.position()["ratings"])
    assert seen[0] == seen[2] != seen[1]
    assert env.unwrapped.game.options()["squads"] == "random"
    simulator, observations = Simulator(GAME), GAME.observe(GAME.new(as_seeds(0, 3)))
    states = simulator.resample(simulator.from_observations(observations, [7, 8, 9]), [4, 5, 6])
    assert np.array_equal(simulator.observe(states), observations)


@pytest.mark.parametrize("squads", ["random", None])
def test_a_position_keeps_its_ratings_under_any_seed_and_squads(squads):
    other, record = make_game(GAME, squads=squads), record_match(GAME, 3, play(GAME, 3)[0])
    for step in list(replay(record))[:-1:3]:
        position = json.loads(json.dumps(GAME.position(step.matches.state, 0)))
        state = other.new(as_seeds(99), {"position": position})
        assert np.array_equal(other.observe(state), step.matches.observe())
        assert other.position(state, 0) == position


def test_a_position_without_ratings_gets_the_seeds_by_name():
    default = make_game("football")
    position = default.position(default.new(as_seeds(0)), 0)
    assert "ratings" not in position
    position |= {"lineups": [LINEUP, LINEUP], "benches": [[], []]}
    skills = skills_of(GAME, as_seeds(5, 4), {"position": position})
    assert np.array_equal(skills[:, :, :11], skills_of(GAME, as_seeds(5, 4))[:, :, ORDER])
    assert not skills[:, :, 11:].any()


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_a_record_opens_even_if_the_generator_changes(seed, monkeypatch):
    actions, seen = play(GAME, seed)
    line = record_match(GAME, seed, actions).to_json()
    assert json.loads(line)["start"] == {"ratings": skills_of(GAME, as_seeds(seed))[0].tolist()}
    assert Record.from_json(line).start == {}

    reversed_rows = random_squads._changes()[:, ::-1]
    monkeypatch.setattr(random_squads, "_changes", lambda: reversed_rows)
    record = Record.from_json(line)
    assert not np.array_equal(skills_of(record.game, as_seeds(seed)), skills_of(GAME, as_seeds(seed)))
    assert np.array_equal([step.matches.observe()[0] for step in replay(record)][:-1], seen)
    assert record.to_json() == line


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ([DEFAULT.tolist()], "by player"),
        ([DEFAULT[:11].tolist()] * 2, "player_0's ratings, by slot and bench place"),
        ([DEFAULT.tolist(), DEFAULT[:, :6].tolist()], "player_1's ratings, row 0"),
        ([DEFAULT.tolist(), (DEFAULT * 3).tolist()], "player_1's ratings, row 5: penalty"),
    ],
)
def test_bad_ratings_are_refused(ratings, message):
    with pytest.raises(InputError, match=message):
        GAME.new(as_seeds(0), {"ratings": ratings})


def test_one_side_alone_cannot_be_random():
    with pytest.raises(InputError, match="draws both squads"):
        make_game("football", squads=["random", None])


def test_openspiel_draws_the_squads_by_its_opening_dice():
    pyspiel = pytest.importorskip("pyspiel")
    import bordsport.envs.openspiel  # noqa: F401

    game = pyspiel.load_game(str(pyspiel.load_game("bordsport_football(squads=random)")))
    state = game.new_initial_state()
    for outcome in [2, 1] + [0] * 10 + [5, 0, 3]:  # the seed 8 in base 6, the toss, and the first turn's points
        assert state.is_chance_node()
        state.apply_action(outcome)
    assert state.current_player() == 0
    assert np.array_equal(GAME.layout.read(state.flat_observation(0), "ratings"), skills_of(GAME, as_seeds(8))[0])


def test_drawn_rules_change_something_and_in_time_everything():
    default = make_game("football").options()
    options = [make_game("football", **draw_rules(seed)).options() for seed in range(30)]
    changed = [{key for key, value in each.items() if value != default[key]} for each in options]
    assert all(changed)
    assert set().union(*changed) == {"board", "squads", "advanced", "row_tackles"}
    assert json.loads(json.dumps(draw_rules(3))) == draw_rules(3)


def test_drawn_rules_vary_the_games_own_team():
    short = DEFAULT_SQUAD.to_data()[:12]
    short[1]["shot"] = 20
    game = make_game("football", squads=[short, None], lineups=[None, LINEUP])
    for seed in range(6):
        first, second = make_game("football", **draw_rules(seed, game)).squads
        assert (len(first.members), first.members[1].shot >= 18) == (12, True)
        assert [member.name for member in second.members[:11]] == LINEUP
    assert "random" in [draw_rules(seed, GAME)["squads"] for seed in range(20)]
    with pytest.raises(InputError, match="only football"):
        draw_rules(0, "hockey")


def test_boards_come_in_seven_sizes_and_impossible_ones_are_refused():
    assert len({(board["files"], board["ranks"]) for board in map(draw_board, range(60))}) == 7
    assert make_game("football", board=resized_board(7, 11)).options()["board"] is None
    for files, ranks, message in (5, 11, "files"), (7, 7, "ranks"), (8, 11, "odd"), (15, 25, "255"):
        with pytest.raises(InputError, match=message):
            resized_board(files, ranks)
