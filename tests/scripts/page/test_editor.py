"""Setting up a position, its best turns, a match that goes on from it, and suggestions for the lineup."""

import json
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bordsport.agents.loading import load_agent
from bordsport.envs import InputError, make_game
from bordsport.envs.core.scene import Scene
from bordsport.envs.football.actions import Action
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.scripts.football.page import FootballControls
from bordsport.scripts.page.editor import editor_for
from bordsport.scripts.page.match import OpenMatch
from tests.scripts.page.client import HEURISTIC, PERSON, connect, football_position, new_lobby, start


@pytest.fixture(scope="module")
def lobby():
    return new_lobby()


@pytest.fixture(scope="module")
def client(lobby):
    return connect(lobby)


def edited(name, *edits, position=None):
    game = make_game(name)
    editor = editor_for(game)(game, position, Scene(names=("Red", "Blue")))
    for edit in edits:
        editor.edit(*edit)
    return editor


def table(game, *edits, **more):
    return {"game": game, "edits": [{"key": key, "value": value} for key, value in edits]} | more


def test_pieces_and_ball_go_where_they_are_put_and_team_mates_change_places():
    position = edited("football", ("0-10", "d9"), ("ball", "d9"), ("0-1", "d9"), ("1-3", None), ("points", 5)).position
    assert [position["pieces"][0][slot] for slot in (1, 10)] == ["d9", "b3"]
    assert (position["ball"], position["pieces"][1][3], position["points"], position["phase"]) == (
        "d9",
        None,
        5,
        "play",
    )


def test_a_piece_can_be_booked_replaced_taken_off_and_brought_back():
    editor = edited("football", ("booked 1-4", True), ("member 0-10", 4), ("0-2", None), ("0-2", "a1"))
    position = editor.game.position(editor.match().state, 0)
    assert (position["yellow"], position["pieces"][0][2]) == ([[], [4]], "a1")
    assert (position["lineups"][0][10], position["benches"][0][4]) == ("Reserve striker", "Poacher")
    assert editor.match().state.ratings[0, 0, 10, 0] == 8


@pytest.mark.parametrize("player", [0, 1])
def test_a_kick_off_and_a_goal_kick_set_themselves_out(player):
    moved = ("to_move", player), ("0-10", "d9"), ("ball", "d9")
    kick_off = edited("football", *moved, ("phase", "kick_off"))
    assert kick_off.position["pieces"] == edited("football").position["pieces"]
    goal_kick = edited("football", *moved, ("phase", "goal_kick"), ("0-5", "a6"))
    assert (goal_kick.position["ball"], goal_kick.position["phase"]) == (("d1", "d11")[player], "goal_kick")
    assert [editor.view()["fault"] for editor in (kick_off, goal_kick)] == ["", ""]


def test_hockeys_unseen_cards_follow_the_deck_evenly_until_they_are_counted():
    editor = edited("hockey", ("deck_size", 11))
    at_first = edited("hockey").position["unseen"]
    assert sum(editor.position["unseen"]) == 13
    assert editor.position["unseen"] == pytest.approx([count * 13 / 41 for count in at_first], abs=0.75)
    for edit in ("unseen A", 0), ("unseen K", 0):
        editor.edit(*edit)
    assert (editor.position["unseen"][-2:], editor.position["deck_size"], editor.view()["fault"]) == ([0, 0], 11, "")
    assert edited("hockey", ("unseen 9", 0)).position["deck_size"] == 39 - at_first[7]


@pytest.mark.parametrize(
    ("game", "edits", "playable", "words"),
    [
        ("hockey", [("1-4", None)], False, "In the blue side's rink, the left defender cannot be gone"),
        ("hockey", [("score 0", 3)], True, "So many goals cannot have been scored"),
        ("football", [(f"0-{slot}", None) for slot in range(1, 6)], False, "The red side has 6 pieces"),
        ("football", [("score 1", 2)], True, "The score cannot be 0-2 in minute 1"),
        ("football", [("ball", "d5"), ("points", 12)], True, "Points cannot be 12"),
    ],
)
def test_a_slip_is_named(client, game, edits, playable, words):
    view = client.post("/api/tables", json=table(game, *edits)).json()
    assert (view["playable"], view["fault"][: len(words)]) == (playable, words)
    if not playable:
        assert client.post("/api/tables?advice=true", json=table(game, *edits)).status_code == 422
        assert client.post("/api/tables/play", json=table(game, *edits, seats=[PERSON] * 2)).status_code == 422


@pytest.mark.parametrize("name", ["hockey", "football"])
@settings(max_examples=15, derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
@given(data=st.data())
def test_whatever_is_offered_or_sent_gives_a_view_or_a_refusal(name, data):
    editor = edited(name)
    for _ in range(12):
        spots, entries = editor.spots(), editor.entries()
        offered = [(edit.key, edit.value) for spot in spots for edit in spot.edits]
        keys = [key for key, _ in offered[:40]] + [grip.key for spot in spots for grip in spot.grips]
        values = st.sampled_from([spot.id for spot in spots] + [None, True, "kick_off", "", "A"]) | st.integers(-1, 45)
        any_edit = st.tuples(st.sampled_from([*keys, *(entry.key for entry in entries), "", "0-11"]), values)
        before = json.dumps(editor.position)
        try:
            editor.edit(*data.draw(st.sampled_from(offered) | any_edit))
        except InputError:
            assert json.dumps(editor.position) == before
    view = editor.view()
    assert view["playable"] or view["fault"]


@pytest.mark.parametrize(("name", "rules"), [("hockey", {"periods": 1}), ("football", {"half_length": 6})])
def test_every_position_of_a_match_opens_as_it_is(name, rules):
    game = make_game(name, **rules)
    match, agent = OpenMatch(game, 3, ("a", "b")), load_agent("heuristic", game)
    while match.is_on:
        controls = match.controls_at(match.moves)
        editor = editor_for(game)(game, controls.position, controls.scene)
        assert editor.view()["fault"] == ""
        assert (editor.match().observe() == controls.matches.observe()).all()
        match.play(match.moves, agent.act(controls.matches.observe(), controls.matches.mask)[0])


def test_the_best_turns_are_the_champions_and_a_match_goes_on_from_the_position(client, lobby):
    edits = ("0-10", "d10"), ("ball", "d10"), ("minute", 90), ("points", 6)
    wanted = table("football", *edits)
    turns = client.post("/api/tables?advice=true", json=wanted).json()["turns"]
    match = edited("football", *edits).match()
    best = load_agent("champion:deep", match.game).best_turns(match.observe()[0], match.mask[0], 4)
    told = [([play["action"] for play in turn["plays"]], turn["value"]) for turn in turns]
    assert (told, turns[0]["plays"][-1]["play"]) == ([(turn.actions, turn.value) for turn in best], "shoot")
    view = client.post("/api/tables/play", json=wanted | {"seats": [PERSON, HEURISTIC]}).json()
    position = lobby.find(view["id"]).controls_at(0).position
    assert (view["awaits"], position["ball"], position["minute"], position["points"]) == ("person", "d10", 90, 6)


def test_an_edit_leaves_the_match_that_it_began_in_alone(client, lobby):
    match = OpenMatch(make_game("football"), 0, ("Ann", "Bo"), start={"position": football_position("d6")})
    match.play(0, Action.CARRY)
    key = lobby.keep(match)
    before = client.get(f"/api/matches/{key}").json()
    view = client.post("/api/tables", json=table("", ("0-10", "a1"), match=key, move=1)).json()
    assert "a1: Poacher (Ann, 10)" in [spot["label"] for spot in view["spots"]]
    assert client.get(f"/api/matches/{key}").json() == before


@pytest.mark.parametrize(
    ("wanted", "status", "words"),
    [
        (table("chess"), 422, "the game must be one of"),
        (table("", match="x" * 16), 404, "no such match"),
        (table("football", rules={"board": "board.toml"}), 422, "unknown key 'board'"),
        (table("football", ("ball", "z99")), 422, "z99"),
        (table("football", ("minute", 91)), 422, "from 1 to 90"),
        (table("hockey", *[(f"0-{place}", "A") for place in range(1, 6)]), 422, "all four cards of rank A"),
        (table("hockey", *[("period", 1)] * 2001), 422, "at most 2000 items"),
    ],
)
def test_a_bad_table(client, wanted, status, words):
    response = client.post("/api/tables", json=wanted)
    assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text


def test_skills_that_were_drawn_stay_with_their_footballers():
    game = make_game("football", squads="random")
    editor = editor_for(game)(game, None, Scene())
    reserve, poacher = (editor.position["ratings"][0][place] for place in (15, 10))
    for edit in ("member 0-10", 4), ("0-10", None), ("0-10", "a6"):
        editor.edit(*edit)
    assert editor.match().state.ratings[0, 0, [10, 15]].tolist() == [reserve, poacher]
    assert not new_lobby(rules={"squads": "random"}).menu()["games"]["football"]["lineups"]


def test_a_search_for_a_lineup_holds_up_nothing_and_can_be_called_off(client, lobby):
    paths = []
    for player in 0, 1:
        begun = client.post("/api/suggestions", json={"game": "football", "player": player})
        paths.append(f"/api/suggestions/{begun.json()['id']}")
    assert start(client)["on"]
    assert [client.get(path).status_code for path in paths] == [409, 200]
    (search,) = lobby.suggestions.values()
    client.delete(paths[1])
    while "share" in search.latest:
        time.sleep(0.01)
    assert "ended early" in search.latest["fault"]


def test_the_suggestion_is_for_the_side_that_asks():
    squad = DEFAULT_SQUAD.to_data()
    game, shares = (
        make_game("football", half_length=2, squads=[None, [row | {"name": f"B {row['name']}"} for row in squad]]),
        [],
    )
    advice = FootballControls.suggest_lineup(game, 1, shares.append, agent="heuristic", games=48)
    assert ({name[:2] for name in advice["lineup"]}, shares[-1]) == ({"B "}, 1)
