import numpy as np
import pytest

from bordsport.agents import load_agent, match
from bordsport.agents.analysis import advise_lineup
from bordsport.agents.arena import batches
from bordsport.agents.football.analysis import lineup_search
from bordsport.agents.football.analysis.lineup_search import Surrogate, by_values, favouring, fit, new_matches
from bordsport.envs import InputError, make_game
from bordsport.envs.football.board import Board
from bordsport.envs.football.squad import DEFAULT_SQUAD

CARDS = DEFAULT_SQUAD.to_data()
NAMES = [card["name"] for card in CARDS]
BACKWARDS = NAMES[:1] + NAMES[10:0:-1]
# The starters cannot score, and the best keeper and a striker who can sit on the bench.
HIDDEN_TALENT = [card | {"shot": 0} for card in CARDS[:11]] + [CARDS[11] | {"save": 9}, CARDS[15] | {"shot": 12}]


@pytest.mark.parametrize("squads", [None, [CARDS[:13], CARDS[:11]], "random"], ids=["default", "short", "random"])
def test_a_batch_of_lineups_has_the_matches_that_the_rule_option_gives(squads):
    game = make_game("football", squads=squads, lineups=[None, BACKWARDS]).fastest()
    lineups = np.array([[11, 12, *range(9, 0, -1)], [0, *range(2, 11), 12]]).repeat(6, axis=0)
    seeds = np.arange(len(lineups), dtype=np.uint64)
    state = new_matches(game, lineups, seeds).state
    assert set(state.to_move) == {0, 1}
    for row, lineup in enumerate(lineups):
        own_game = make_game(game, lineups=[[NAMES[index] for index in lineup], BACKWARDS])
        alone = own_game.new(seeds[[row]])
        np.testing.assert_equal(game.observe(state)[row], own_game.observe(alone)[0])
        assert game.position(state, row) == own_game.position(alone, 0)


def test_the_search_finds_the_best_lineup_through_the_noise_that_a_seed_shares():
    shot, tackle = np.array([[card["shot"], card["tackle"]] for card in CARDS]).T
    generator = np.random.default_rng(0)

    def trial(lineups, seeds):
        value = 0.02 * shot[lineups[:, 10]] + 0.01 * shot[lineups[:, 3]] + 0.01 * tackle[lineups[:, 9]]
        return value + seeds % 7 + generator.normal(0, 0.02, len(seeds))

    surrogate = Surrogate(DEFAULT_SQUAD, favouring(np.arange(11), DEFAULT_SQUAD))
    assert surrogate.best().tolist() == list(range(11))
    fit(surrogate, trial, 1600, 0, lambda _: None)
    best = surrogate.best()
    assert (shot[best[10]], shot[best[3]], tackle[best[9]]) == (8, 7, 6)


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "games", "half_length"), [("heuristic", 600, 20), ("champion", 24, 2)])
def test_hidden_talent_is_found(agent, games, half_length):
    told = []
    advice = advise_lineup(
        agent=agent, games=games, progress=told.append, squads=HIDDEN_TALENT, half_length=half_length
    )
    assert "Reserve striker" in advice.lineup
    assert sorted(advice.lineup + advice.bench) == sorted(card["name"] for card in HIDDEN_TALENT)
    assert sum(told) == games
    assert (advice.given_score, advice.gain) == (0.5, pytest.approx(advice.score - 0.5))
    if agent == "heuristic":
        assert advice.lineup[0] == "Reserve keeper"
        assert advice.gain_ci95[0] > 0


def test_a_value_at_the_kick_off_is_for_player_0_whoever_kicks_off():
    game = make_game("football", squads=[[card | {"shot": 12} for card in CARDS], None]).fastest()
    values = by_values(game, load_agent("champion", game))(np.tile(range(11), (8, 1)), np.arange(8, dtype=np.uint64))
    assert (values > 0.55).all()


def test_the_figures_are_those_of_fresh_matches_against_the_other_team_and_agent(monkeypatch):
    searched, measured, play_pairs = set(), set(), batches.play_pairs

    def searching(game, lineups, seeds):
        searched.update(seeds.tolist())
        return new_matches(game, lineups, seeds)

    def measuring(game, first, second, seeds, *more):
        measured.update(seeds.tolist())
        return play_pairs(game, first, second, seeds, *more)

    monkeypatch.setattr(lineup_search, "new_matches", searching)
    monkeypatch.setattr(batches, "play_pairs", measuring)
    board = Board(files=9, ranks=13, start=("d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "d6", "f6"))
    game = make_game("football", half_length=6, board=board, squads=[HIDDEN_TALENT, None], lineups=BACKWARDS)
    advice = advise_lineup(agent="heuristic", opponent="long-ball", games=160, seed=5, **game.options())
    assert (len(searched), len(measured), searched & measured) == (16, 8, set())
    assert advice.lineups == [advice.lineup, BACKWARDS]
    assert advice.pitch.splitlines()[1].split() == ["6", ".", ".", ".", "9", ".", "10", ".", ".", "."]

    asked = {"games": advice.games, "seed": 5, "own_teams": True, "adjust_luck": True}
    before = match(game, "heuristic", "long-ball", **asked)
    after = match(game, "heuristic", "long-ball", **asked, lineups=advice.lineups)
    assert (advice.score, advice.ci95) == (after.adjusted_score, after.adjusted_ci95)
    assert advice.given_score == before.adjusted_score
    assert advice.gain == pytest.approx(after.adjusted_score - before.adjusted_score)
    assert np.ptp(advice.gain_ci95) > max(np.ptp(before.adjusted_ci95), np.ptp(after.adjusted_ci95))


def test_random_squads_favour_neither_side_so_the_given_lineup_needs_no_games():
    advice = advise_lineup(agent="heuristic", games=160, half_length=5, squads="random")
    assert (advice.given_score, advice.games) == (0.5, 32)
    assert advice.lineup != NAMES[:11]
    assert sorted(advice.lineup + advice.bench) == sorted(NAMES)


def test_equal_cards_stay_where_they_were_given():
    clones = [CARDS[0]] + [CARDS[6] | {"name": name} for name in NAMES[1:11]]
    advice = advise_lineup(agent="heuristic", games=40, half_length=3, squads=clones, lineups=BACKWARDS)
    assert (advice.lineup, advice.bench, advice.gain, advice.gain_ci95) == (BACKWARDS, [], 0, (0, 0))


def test_an_agent_that_fails_spoils_no_advice():
    def tiring(observations, masks):
        tiring.calls += 1
        return masks.argmax(axis=1) if len(masks) == 3 or tiring.calls < tiring.most else masks.argmin(axis=1)

    def after_the_search(games):
        tiring.most = 0

    for most, progress in (0, None), (np.inf, after_the_search):
        tiring.calls, tiring.most = 0, most
        with pytest.raises(InputError, match="failed to play"):
            advise_lineup(agent=tiring, games=24, half_length=2, progress=progress)


@pytest.mark.parametrize(
    "bad", [{"games": 22}, {"games": 101}, {"games": 10**8}, {"seed": -1}, {"agent": "nobody"}, {"periods": 1}], ids=str
)
def test_bad_input_is_refused(bad):
    with pytest.raises(InputError, match=r"games|seed|nobody|periods"):
        advise_lineup(**{"agent": "heuristic"} | bad)
