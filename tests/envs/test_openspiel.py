"""The games in OpenSpiel are the environments' games, with chance made explicit."""

import copy
import csv
import json
import pickle
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import mcts, minimax, outcome_sampling_mccfr
from open_spiel.python.observation import make_observation

from bordsport.agents import load_agent, match
from bordsport.agents.openspiel import OpenSpielAgent
from bordsport.envs import InputError, football_v0, hockey_v0, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.hockey.game import Hockey
from bordsport.envs.hockey.state import GOALIE, Action
from bordsport.envs.openspiel import OpenSpielGame

SQUAD = [member | {"name": f"Ås, {number} (a=b)"} for number, member in enumerate(DEFAULT_SQUAD.to_data())]
SHORT = {"hockey": {"periods": 1}, "football": {"half_length": 2}}


def load(name, **parameters):
    return pyspiel.load_game(f"bordsport_{name}", parameters)


def random_states(game, seed=0):
    """Every state of one match."""
    state, rng = game.new_initial_state(), np.random.default_rng(seed)
    while not state.is_terminal():
        yield state.clone()
        state.apply_action(rng.choice(state.legal_actions()))
    yield state


def view(state):
    seen = [(state.observation_tensor(player), state.observation_string(player)) for player in (0, 1)]
    return str(state), state.current_player(), state.legal_actions(), state.chance_outcomes(), state.returns(), seen


def assert_same(state, game, table):
    assert state.current_player() == (pyspiel.PlayerId.TERMINAL if table.done[0] else table.to_move[0])
    assert state.legal_actions() == np.flatnonzero(game.legal(table)).tolist()
    assert state.returns() == [table.result[0], -table.result[0]]
    for player in 0, 1:
        expected = [*game.observe(table, np.array([player], np.int8))[0], player]
        assert state.observation_tensor(player) == state.information_state_tensor(player) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("hockey", {}),
        ("hockey", {"periods": 1}),
        ("football", {}),
        ("football", {"half_length": 2, "advanced": False, "row_tackles": True}),
        ("football", {"half_length": 2, "off_ball_fouls": True, "squads": json.dumps(SQUAD)}),
    ],
)
def test_openspiels_own_checks(name, parameters):
    game = load(name, **parameters)
    assert isinstance(game, OpenSpielGame)
    pyspiel.random_sim_test(game, num_sims=2 if parameters else 1, serialize=bool(parameters), verbose=False)


@pytest.mark.parametrize("seed", range(8))
def test_hockey_is_the_engines_given_the_same_cards(seed):
    game, rng = make_game("hockey"), np.random.default_rng(seed)
    table, state = game.new(as_seeds(seed)), load("hockey").new_initial_state()
    state.apply_action(int(table.opener[0]))
    before = np.zeros_like(table.rinks[0])
    while True:
        dealt = [(player, place) for player in (0, 1) for place in (4, 5, 1, 2, 3) if not before[player, place]]
        for card in filter(None, [*(table.rinks[0][place] for place in dealt), table.drawn[0]]):
            assert state.is_chance_node()
            state.apply_action(int(card) >> 2)
        assert_same(state, game, table)
        if table.done[0]:
            break
        action = rng.choice(state.legal_actions()[-2:])
        before, period, other = table.rinks[0].copy(), table.period[0], 1 - table.to_move[0]
        state.apply_action(action)
        if action == Action.SHOOT:
            state.apply_action(int(before[other, GOALIE]) >> 2)
        game.step(table, np.array([action]))
        before *= table.period[0] == period
    assert table.score.any()


@pytest.mark.parametrize("rules", [{}, {"advanced": False}, {"off_ball_fouls": True, "row_tackles": True}], ids=str)
def test_football_is_the_engines_given_the_same_dice(rules):
    game = make_game("football", half_length=20, **rules)
    dice, agent = np.random.default_rng(0).integers(1, 7, 500), load_agent("heuristic", game)
    table, rolled = game.new(as_seeds(0), {"dice": dice}), 0
    state = load("football", half_length=20, **rules).new_initial_state()
    while True:
        while state.is_chance_node():
            assert state.chance_outcomes() == [(outcome, 1 / 6) for outcome in range(6)]
            state.apply_action(dice[rolled] - 1)
            rolled += 1
        assert rolled == table.rolls[0]
        assert_same(state, game, table)
        if table.done[0]:
            break
        actions = agent.act(game.observe(table), game.legal(table))
        state.apply_action(actions[0])
        game.step(table, actions)
    assert rolled > 50  # so there were duels or shots, beside the 40 turns


@pytest.mark.parametrize("seed", range(4))
def test_a_card_is_any_of_those_not_yet_shown(seed):
    states = list(random_states(load("hockey", periods=1), seed))
    assert states[0].chance_outcomes() == [(0, 0.5), (1, 0.5)]
    left = Counter(list(range(2, 15)) * 4)
    for state, after in pairwise(states[1:]):
        if state.is_chance_node():
            assert state.chance_outcomes() == [(rank, count / left.total()) for rank, count in left.items() if count]
            left[after.history()[-1]] -= 1
    assert 2 <= left.total() <= 3  # the goalies, of which the last refill may have dealt one


@pytest.mark.parametrize("name", SHORT)
def test_what_is_hidden_in_the_engines_state_has_no_effect(name):
    """Two matches that differ in all that is hidden go on alike, whatever chance then gives."""
    game, rng = load(name, **SHORT[name]), np.random.default_rng(0)
    engine, seen = game.engine, game.engine.observe(game.engine.new(as_seeds(3)))
    states = [game.state_from_observation(seen[0]) for _ in range(2)]
    states[1]._node = states[1]._node._replace(match=engine.rebuild(seen, as_seeds(99)))
    assert states[0].serialize() != states[1].serialize()
    while not states[0].is_terminal():
        action = rng.choice(states[0].legal_actions()[-3:])
        for state in states:
            state.apply_action(action)
        assert view(states[0]) == view(states[1])


@pytest.mark.parametrize("module", [hockey_v0, football_v0])
def test_a_state_from_an_observation_has_the_observer_as_player_0(module):
    env = module.env()
    env.reset(seed=1)
    game, names = load(env.game.name), set()
    for agent in env.agent_iter(12):
        for observer in env.agents:
            seen = env.observe(observer)
            state = game.state_from_observation(seen["observation"])
            assert state.observation_tensor(0) == [*seen["observation"], 0]
            assert state.current_player() == (observer != agent)
            assert state.legal_actions(0) == np.flatnonzero(seen["action_mask"]).tolist()
            names.add(state.information_state_string(0))
        env.step(np.flatnonzero(env.observe(agent)["action_mask"])[-1])
    assert len(names) == 24


@pytest.mark.parametrize("name", SHORT)
def test_copies_go_on_alike_and_leave_the_original(name):
    game = load(name, **SHORT[name])
    states = list(random_states(game))
    assert len({state.information_state_string(0) for state in states}) == len(states)
    for state, after in list(pairwise(states))[::5]:
        before = view(state)
        for twin in copy.deepcopy(state), pickle.loads(pickle.dumps(state)), game.deserialize_state(state.serialize()):
            twin.apply_action(after.history()[-1])
            assert (view(twin), twin.history()) == (view(after), after.history())
        assert view(state) == before


def test_a_game_keeps_its_files_contents(tmp_path):
    path = tmp_path / "a, (b).csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([SQUAD[0].keys(), *(member.values() for member in SQUAD)])
    game = load("football", squads=str(path))
    path.unlink()
    for twin in game, pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game)):
        assert twin.engine.options() == make_game("football", squads=SQUAD).options()


def test_actions_in_words_and_private_observations():
    game = load("hockey")
    state = game.new_initial_state()
    assert state.action_to_string(1) == "player_1 opens"
    for outcome in 1, *range(2, 12):
        state.apply_action(outcome)
    assert state.action_to_string(14) == "card A"
    state.apply_action(14)
    assert state.action_to_string(1) == "1: knock out the left midfielder (4♠) with A♠"
    private = make_observation(game, pyspiel.IIGObservationType(public_info=False, perfect_recall=False))
    assert (private.string_from(state, 0), private.tensor.size) == ("", 0)


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="periods must be a whole number"):
        load("hockey", periods=0)
    with pytest.raises(InputError, match="lineups is not valid JSON"):
        load("football", lineups="[Ås]")
    with pytest.raises(InputError, match=r"action 2 is illegal here; the legal actions are \[0, 1\]"):
        load("hockey").new_initial_state().apply_action(2)
    with pytest.raises(InputError, match="its period is not"):
        load("hockey", periods=1).state_from_observation(make_game("hockey").observe(Hockey().new(as_seeds(0)))[0])


def test_python_ends_cleanly_and_a_missing_openspiel_is_named():
    def run(code):
        return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)

    assert run("import bordsport.envs.openspiel").returncode == 0
    missing = run("import sys; sys.modules['pyspiel'] = None; import bordsport.agents.openspiel")
    assert 'run pip install "open-spiel' in missing.stderr.splitlines()[-1]


class Mcts(OpenSpielAgent):
    def make_bot(self, game, rng):
        return mcts.MCTSBot(game, 2, 4, mcts.RandomRolloutEvaluator(1, rng, max_length=4), random_state=rng)


@pytest.mark.parametrize(("name", "rules"), [("hockey", {}), ("football", {"squads": SQUAD})], ids=SHORT)
def test_mcts_plays_in_the_arena_and_a_seed_decides_its_games(name, rules, tmp_path):
    for batch in 2, 4:
        records = tmp_path / str(batch)
        result = match(name, Mcts, "random", games=4, batch=batch, records=records, **SHORT[name], **rules)
        assert (result.games, result.forfeits) == (4, (0, 0))
    assert (tmp_path / "2").read_bytes() == (tmp_path / "4").read_bytes()


def test_openspiels_compiled_mcts_plays():
    """It runs in a process of its own, since the failure is a segmentation fault."""
    code = """
import pyspiel
from bordsport.agents import match
from bordsport.agents.openspiel import OpenSpielAgent
class Bot(OpenSpielAgent):
    def make_bot(self, game, rng):
        return pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 4, 100, True, 0, False)
print(match("hockey", Bot, "random", games=2, periods=1).forfeits)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "(0, 0)\n"


def test_a_bot_is_not_given_other_rules_than_the_matchs():
    class Changed(Hockey):
        pass

    game = Changed()
    table = game.new(as_seeds(0))
    with pytest.raises(InputError, match="Changed is not among the games"):
        Mcts(game).act(game.observe(table), game.legal(table))


def test_expectiminimax_finds_the_worth_of_a_last_shot():
    """The last card is an eight, at 0-0, and the goalie is a two or an ace."""
    engine = make_game("hockey", periods=1)
    seen = np.zeros(engine.layout.size, np.float32)
    for name, value in {"drawn": 8, "unseen": [1, *[0] * 11, 1], "period": 1, "to_move": 1}.items():
        seen[engine.layout.slices[name]] = value
    state = load("hockey", periods=1).state_from_observation(seen)
    assert minimax.expectiminimax(state, 5, None, 0) == (0.5, Action.SHOOT)


@pytest.mark.parametrize("name", SHORT)
def test_learners_run(name):
    game = load(name, **SHORT[name])
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    solver.iteration()
    first = next(state for state in random_states(game) if not state.is_chance_node())
    assert sum(solver.average_policy().action_probabilities(first).values()) == pytest.approx(1)
    step = rl_environment.Environment(game).reset()
    assert len(step.observations["info_state"][0]) == game.engine.layout.size + 1
