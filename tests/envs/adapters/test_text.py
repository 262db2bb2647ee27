"""The text environments."""

import re
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from bordsport.agents import load_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.notation import notation_for
from bordsport.envs.core.text_view import text_view_for
from tests.envs.football import varied
from tests.envs.hockey.scenes import deck


@pytest.fixture
def make(backend):
    return lambda game, **options: gymnasium.make(f"bordsport/{game.title()}Text-v0", backend=backend, **options)


def turn_by(agent, env):
    """Return the agent's turn as text, knowing only the public position."""
    notation = notation_for(env.unwrapped.game)
    match = notation.one_match(notation.game.new(as_seeds(0), {"position": env.unwrapped.position()}), 0)
    assert match.mask.sum() > 1  # Forced decisions are not asked.
    actions = notation.rest_of_turn(match, lambda now: int(agent.act(now.observe(), now.mask)[0]))
    return notation.write(match.state, 0, actions)


def play_match(env, seed):
    """Let `heuristic` play in text. Return the observations, the rewards with their seats, and the last info."""
    agent, (seen, info) = load_agent("heuristic", env.unwrapped.game), env.reset(seed=seed)
    observations, rewards, over = [seen], [], False
    while not over:
        seat = info["seat"]
        seen, reward, over, _, info = env.step(turn_by(agent, env))
        observations.append(seen)
        rewards.append((seat, reward))
    assert all(seen in env.observation_space for seen in observations)
    return observations, rewards, info


@pytest.mark.filterwarnings("ignore:.*forfeited")
def test_gymnasiums_checker_passes(make, game):
    check_env(make(game).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("seat", [0, 1])
def test_a_match_is_the_same_as_in_the_ordinary_env(make, game, seat, backend):
    options = {"opponent": "heuristic", "seat": seat, "reward": "goals"}
    options |= {"half_length": 8} if game == "football" else {}
    observations, rewards, info = play_match(text := make(game, **options), 4)
    plain = gymnasium.make(f"bordsport/{game.title()}-v0", backend=backend, **options)
    agent, (seen, now), over = load_agent("heuristic", plain.unwrapped.game), plain.reset(seed=4), False
    while not over:
        seen, _, over, _, now = plain.step(agent.act(seen[None], now["action_mask"][None])[0])
    assert text.unwrapped.position() == plain.unwrapped.position()
    assert sum(reward for _, reward in rewards) == info["goals_for"] - info["goals_against"]
    assert ["You play" in seen for seen in observations] == [True] + [False] * len(rewards)
    ending = ("it is a draw", "you won", "you lost")[np.sign(info["goals_for"] - info["goals_against"])]
    assert observations[-1].endswith(f"The match is over: {ending}.")


def test_without_an_opponent_each_reward_is_for_the_side_that_played(make):
    _, rewards, _ = play_match(env := make("hockey", opponent=None, reward="goals"), 2)
    home, away = env.unwrapped.position()["score"]
    assert sum(reward * (1 - 2 * seat) for seat, reward in rewards) == home - away != 0


def test_a_football_match_keeps_within_its_budget(make):
    observations, rewards, _ = play_match(make("football", opponent="heuristic"), 0)
    assert len(rewards) <= 75
    assert sum(map(len, observations)) <= 100_000


@pytest.mark.parametrize("text", ["I pass, I think ☺", "c5-d6 d6-d9", "shoot", ""])
def test_a_bad_turn_follows_illegal_and_none_of_it_is_played(make, game, text):
    start = {"decks": [deck("8H")], "first": 0} if game == "hockey" else {"dice": [6, 1, 4]}
    strict, lenient = make(game, illegal="raise", seat=0), make(game, seat=0)
    strict.reset(seed=0, options=start)
    before = strict.unwrapped.position()
    with pytest.raises(InputError) as refusal:
        strict.step(text)
    assert strict.unwrapped.position() == before
    lenient.reset(seed=0, options=start)
    with warnings.catch_warnings(action="ignore"):
        seen, reward, over, _, info = lenient.step(text)
    assert (reward, over, info["forfeit"], info["refusal"]) == (-1, True, True, str(refusal.value))
    assert "you lost" in seen
    assert seen in lenient.observation_space


def test_an_action_must_be_text(make, game):
    (env := make(game)).reset(seed=0)
    with pytest.raises(InputError, match="a turn as text"):
        env.step(0)


@pytest.mark.parametrize("option", [{"observation": "flat"}, {"mask_in_observation": True}])
def test_the_options_for_arrays_are_refused(make, game, option):
    with pytest.raises(InputError, match=f"a text environment takes no {next(iter(option))}"):
        make(game, **option)


def test_hockey_shows_all_that_is_public_and_nothing_hidden(make):
    env = make("hockey", seat=0)
    seen, _ = env.reset(seed=0, options={"decks": [deck("8H")], "first": 0})
    assert (
        "Their rink: left midfielder 3, centre midfielder 8, right midfielder J, left defender K, right defender 6"
        in seen
    )
    assert seen.endswith("You drew 8. Play one of: discard, knock out left midfielder, knock out centre midfielder.")
    start = {"position": env.unwrapped.position()}
    assert {env.reset(seed=seed, options=start)[0] for seed in range(5)} == {seen}  # with other goalies and decks


def test_football_tells_apart_all_positions_that_differ():
    game, seen = make_game("football", squads=[varied.uneven_squad(1), varied.uneven_squad(2)], half_length=6), {}
    view = text_view_for(game)
    for state, actions in varied.decisions(game, 6, 60):
        for row, flat in enumerate(game.observe(state)):
            text = view.position(state, row, int(state.to_move[row]))
            if state.minute[row] > 6:  # Who kicked off the second half no longer matters.
                flat[game.layout.slices["second_kick_off"]] = 0
            assert seen.setdefault(text, flat.tobytes()) == flat.tobytes()
            assert "Keeper" not in text  # A squad's names are a user's text.
        game.step(state, actions)


def test_football_gives_player_1_its_own_goal_line_and_ratings(make):
    squads = [varied.uneven_squad(1), None]
    seen, _ = make("football", seat=1, squads=squads).reset(seed=0, options={"dice": [1, 6, 4]})
    assert "You attack d1 and defend d11. Your offside line is rank 3." in seen
    assert re.search(r"Your pieces: d11 1/4/4/0/1/5 K4/3, .* c7 7/4/4/2/2/9\n", seen)
    assert seen.endswith("with 4 points. Begin it with one of: e7-d6, c7-d6.")
