"""What the server offers and tells, and that it keeps a match's secrets."""

import json
import re

import numpy as np
import pytest

from bordsport.agents.core.agent import Agent
from bordsport.agents.core.catalog import built_in_agents, catalog_for
from bordsport.agents.loading import load_agent
from bordsport.envs import InputError, hockey_v0, make_game
from bordsport.envs.football.actions import Action
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.hockey.cards import PACK, card_name
from bordsport.envs.records import Record, record_match, replay
from bordsport.scripts.page import coach
from bordsport.scripts.page.lobby import secret_seed
from bordsport.scripts.page.match import OpenMatch
from tests.envs.football.varied import LARGE
from tests.scripts.page.client import (
    HEURISTIC,
    PERSON,
    between_people,
    connect,
    football_position,
    go_on,
    lobby_from,
    new_lobby,
    path,
    start,
)

SHORT = {"hockey": {"periods": 1}, "football": {"half_length": 3}}
DECK = [card_name(card) for card in PACK]


@pytest.fixture(params=SHORT)
def game(request):
    return request.param


def test_the_menu_is_the_ladder(monkeypatch):
    monkeypatch.setitem(catalog_for("hockey").agents, "newcomer", "bordsport.agents.core.agent:RandomAgent")
    games = connect().get("/api/menu").json()["games"]
    assert {name: game["agents"] for name, game in games.items()} == {
        name: [agent for agent in built_in_agents(name) if "-v0" not in agent] for name in ("hockey", "football")
    }
    assert (games["hockey"]["adviser"], games["football"]["adviser"]) == ("champion", "champion:deep")


def test_a_saved_match_is_stepped_through_as_it_was_played(game):
    client = connect()
    views = [start(client, game, (HEURISTIC, {"name": "Åse"}), **SHORT[game])]
    while views[-1]["on"]:
        choices = views[-1]["choices"]
        views.append(go_on(client, views[-1], choices[-1]["action"] if choices else None))
    assert client.get(path(views[-1])).json() == views[-1]

    line = client.get(path(views[0], "/record")).text
    record = Record.from_json(line)
    assert record.players == ("heuristic", "Åse")
    assert len(list(replay(record))) == len(views)
    opened = client.post("/api/records", content=b"\xef\xbb\xbf" + line.encode()).json()
    assert (opened["move"], opened["moves"], opened["on"]) == (0, len(views) - 1, False)
    for move in 0, 3, len(views) - 1:
        assert client.get(path(views[0], f"/moves/{move}")).json()["picture"] == views[move]["picture"]
        assert client.get(path(opened, f"/moves/{move}")).json()["lines"] == views[move]["lines"]


@pytest.mark.parametrize(("name", "rules"), [("hockey", {}), ("football", {"half_length": 12, "off_ball_fouls": True})])
def test_every_legal_action_can_be_reached_and_no_other(name, rules):
    lobby = new_lobby()
    match = lobby.find(between_people(lobby, name, **rules))
    agent = lobby.adviser(match, "heuristic")
    while match.is_on:
        view, matches = match.view(match.moves), match.steps[-1].matches
        spots = {spot.id for spot in view["spots"]}
        assert [choice.action for choice in view["choices"]] == np.flatnonzero(matches.mask).tolist()
        for choice in view["choices"]:
            assert choice.button or choice.target
            assert {choice.source, choice.target} <= spots | {None}
        match.play(match.moves, agent.act(matches.observe(), matches.mask)[0])


def choices_in(position):
    lobby, key = lobby_from("football", {"position": position})
    return {choice.action: choice for choice in lobby.find(key).view(0)["choices"]}


def test_football_plays_show_their_cost_and_what_would_follow():
    choices = choices_in(football_position("d8", [(0, 9, "d7"), (0, 8, "g10")], points=6))
    forward, right, back = 0, 2, 4
    told = {action: (choice.target, choice.cost, choice.note) for action, choice in choices.items()}
    assert told[Action.SHORT_PASS + back] == ("d7", "free", "")
    assert told[Action.SHORT_PASS + forward] == ("d9", "1 point", "offside")
    assert told[Action.CARRY + right] == ("e8", "2 points", "a duel follows")
    assert told[Action.LONG_PASS] == ("d4", "3 points", "")
    assert told[Action.SHOOT] == ("goal", "all points", "33% to score")  # 6 + 7 - 6 beats a 1 or a 2, + 4
    assert [choice.note for choice in choices.values() if choice.risky] == ["offside"] * 3


def test_hockey_says_why_a_card_is_out_of_reach():
    deck = [*DECK[:10], "AS", *DECK[11:51], DECK[10]]
    lobby, key = lobby_from("hockey", {"decks": [deck], "first": 0})
    notes = {spot.id: spot.note for spot in lobby.find(key).view(0)["spots"]}
    assert notes["1-1"] == ""
    assert notes["1-2"] == "A♠ is higher than your 5♣."
    assert notes["1-4"].startswith("3♠ is covered")
    assert notes["1-6"] == "Knock out a defender before you shoot."


def test_a_hint_gives_the_agents_view_best_first():
    class Weigher(Agent):
        preference_kind = "probability"
        choose = None

        def preferences(self, observations, masks, keys):
            return np.where(masks, [0.2, 0.5, np.nan, 0.3, 0, 0, 0], np.nan)

    lobby, key = lobby_from("hockey", {"decks": [DECK], "first": 0})
    match = lobby.find(key)
    hint = coach.hint(match.controls_at(0), Weigher(match.game), 0)
    assert hint["view"] == "probability"
    assert [(row["action"], row["value"]) for row in hint["choices"]] == [(1, 0.5), (3, 0.3), (0, 0.2)]
    hint = connect(lobby).get(f"/api/matches/{key}/moves/0/hint?agent=heuristic").json()
    assert [row["words"] for row in hint["choices"]] == ["Knock out the centre midfielder (4♥) with 5♣"]


def test_matches_that_differ_only_in_their_secrets_are_told_alike(game):
    """Two seeds, with other goalies, decks and dice to come. Agents are spies that pass on their keys."""

    class Spy(Agent):
        def choose(self, observations, masks, keys):
            told.append((observations.tolist(), keys.tolist()))
            return masks.argmax(axis=1)

    rules, stories = make_game(game), []
    hidden = [DECK, [DECK[51], *DECK[1:6], DECK[50], *DECK[7:20], *DECK[49:19:-1], DECK[6], DECK[0]]]
    for seed, deck in zip((2**62 + 12345, 987654321987654321), hidden, strict=True):
        told = []
        given = {"decks": [deck], "first": 0} if game == "hockey" else {"dice": [6, 1, 4, 3, 2, 5]}
        match = OpenMatch(rules, seed, ("a", "b"), (None, Spy(rules)), agent_seed=7, start=given)
        for move in range(4):
            view = match.view(move)
            told += [view, coach.hint(match.controls_at(move), Spy(rules), move)]
            match.play(move, view["choices"][0].action) if view["choices"] else match.advance(
                move, match.question(move)()
            )
        stories.append(told)
    assert stories[0] == stories[1]


def test_the_seed_is_given_out_only_when_the_match_can_go_no_further(game):
    seed = 1234567890123456789
    client = connect(new_lobby(seeds=lambda: seed))
    view = start(client, game)
    responses = [client.get(path(view, rest)) for rest in ("", "/moves/0", "/moves/1", "/moves/-1", "/record")]
    assert [response.status_code for response in responses] == [200, 200, 409, 409, 409]
    assert not any(str(seed) in response.text + str(response.headers) for response in responses)

    assert client.post(path(view, "/stop"), json={"move": 0}).json()["heading"] == "Stopped at 0–0"
    line = client.get(path(view, "/record")).text
    assert (json.loads(line)["seed"], json.loads(line)["result"]) == (seed, None)
    play = {"move": 0, "action": view["choices"][0]["action"]}
    for ended in view, client.post("/api/records", content=line).json():
        assert client.post(path(ended, "/play"), json=play).json() == {"detail": "the match is over"}


def test_each_match_has_a_seed_of_its_own():
    client = connect(new_lobby(seeds=secret_seed))
    assert len({start(client)["picture"] for _ in range(3)}) == 3


def test_agents_and_rules_from_the_command_line_go_to_their_games():
    squad = DEFAULT_SQUAD.to_data()
    squad[0]["name"] = "Ørjan"
    client = connect(new_lobby("heuristic:9", rules={"squads": squad, "periods": 2}))
    games = client.get("/api/menu").json()["games"]
    assert games["hockey"]["opponent"] == "heuristic:9"
    assert "heuristic:9" not in games["football"]["agents"]
    assert "Period 1 of 2" in start(client, seats=(PERSON, {"agent": "heuristic:9"}))["picture"]
    assert start(client, "football", half_length=5)["teams"][0]["rows"][0]["name"] == "Ørjan"
    with pytest.raises(InputError, match="unknown hockey agent 'nobody'"):
        new_lobby("nobody")
    with pytest.raises(InputError, match="unknown key 'period'"):
        new_lobby(rules={"period": 1})


def test_random_squads_are_shown_as_they_were_drawn():
    teams = start(connect(new_lobby(rules={"squads": "random"})), "football", half_length=5)["teams"]
    shown = [[[skill or 0 for skill in row["ratings"]] for row in team["rows"]] for team in teams]
    assert [row["name"] for row in teams[1]["rows"]] == [member.name for member in DEFAULT_SQUAD.members]
    assert shown[0] != shown[1]
    assert np.abs(np.subtract(shown, [member.ratings for member in DEFAULT_SQUAD.members])).max() == 2


def test_an_agent_that_fails_forfeits(tmp_path):
    (tmp_path / "broken.py").write_text("def act(observations, masks):\n    raise RuntimeError('no idea')\n")
    seat = {"agent": f"{tmp_path / 'broken.py'}:act"}
    client = connect(new_lobby(seat["agent"]))
    view = go_on(client, start(client, seats=(seat, seat)))
    assert view["heading"].endswith("forfeited")
    assert view["lines"][-1]["text"] == "Forfeit: RuntimeError: no idea"
    opened = client.post("/api/records", content=client.get(path(view, "/record")).text).json()
    assert client.get(path(opened)).json()["heading"] == view["heading"]


def test_odd_names_in_a_record_are_made_printable():
    record = record_match(hockey_v0.env().game, 0, [0, 0], players=("\ud800\x1b" + "x" * 900, r"\1 player_0"))
    client = connect()
    view = client.get(path(client.post("/api/records", content=record.to_json()).json())).json()
    assert view["names"] == ["\ufffd\ufffd" + "x" * 37 + "…", r"\1 player_0"]
    assert {line["text"].partition(" discarded")[0] for line in view["lines"]} == set(view["names"])


@pytest.mark.parametrize(
    "names",
    [
        ("Player_1", "player_0"),
        ("You", "de Jong"),
        ("AS", "{1}"),
        ("runs/" + "x" * 60 + "/1/last", "runs/" + "x" * 60 + "/2/last"),
    ],
)
def test_names_stay_as_typed_and_are_told_apart(game, names):
    squad = DEFAULT_SQUAD.to_data()
    squad[9]["name"], squad[10]["name"] = "player_1", "van Dijk"
    rules = make_game(game, **SHORT[game] | ({"squads": squad} if game == "football" else {}))
    match, agent = OpenMatch(rules, 0, names), load_agent("heuristic", rules)
    while match.is_on:
        matches = match.steps[-1].matches
        match.play(match.moves, agent.act(matches.observe(), matches.mask)[0])
    view = match.view(match.moves)
    told = "\n".join([view["heading"], *(line.text for line in view["lines"])])
    assert view["names"] == names or [name[-7:] for name in view["names"]] == ["/1/last", "/2/last"]
    assert all(name in told for name in view["names"])
    assert not re.search(r"You('s| \w+s\b)|De Jong|Van Dijk", told)
    assert game == "hockey" or "\nplayer_1 " in told
    scoreboard = re.findall(r">([^<]*)</text><text [^>]*>(?:\w+ rink|11 on)", view["picture"])
    assert len(set(scoreboard)) == 2
    assert match.record().players == names


def test_the_commentary_is_whole_and_knows_the_goals():
    client = connect()
    view = start(client, seats=(HEURISTIC, HEURISTIC), periods=4)
    while view["on"]:
        view = go_on(client, view)
    assert (len(view["lines"]) > view["moves"] > 100, view["lines"][0]["move"]) == (True, 1)
    goals = client.get(path(view, "/moves/0")).json()["goals"]
    assert len(goals) == sum(Record.from_json(client.get(path(view, "/record")).text).score) > 0


def test_a_header_is_called_one():
    position = football_position("d2", [(0, 9, "d10")], points=6, runner=9)
    lobby, key = lobby_from("football", {"position": position})
    (match := lobby.find(key)).play(0, Action.LONG_PASS)
    (header,) = (choice for choice in match.view(1)["choices"] if choice.action == Action.HEADER)
    assert (header.target, header.label, header.badge.split()[0]) == ("goal", "Header", "header")
    match.play(1, Action.HEADER)
    assert ">header " in match.view(2)["picture"]


END, SHOOT = Action.END, Action.SHOOT


@pytest.mark.parametrize(
    ("position", "dice", "actions", "happened", "wanted"),
    [
        (football_position("d10"), [4], [SHOOT], "Corner to Red.", "Pick the side"),
        (football_position("d10"), [4, 3], [SHOOT, Action.CORNER, END, END], "Corner to Red.", "Take the corner"),
        (football_position("d10"), [6, 2], [SHOOT, END, END], "(Blue) saves.", "Goal kick: pick"),
        (football_position("d10"), [1, 2], [SHOOT, END, END], "Goal for Red", "Kick-off: pick"),
        (football_position("d8", [(0, 8, "g10")]), [], [Action.SHORT_PASS], "(Red) is offside", "takes the free kick"),
        (football_position("d6", [(1, 10, "d6")]), [6, 1, 2, 3], [END, END, END], "Foul by", "Take the free kick"),
        (football_position("d10", [(1, 10, "d10")]), [1, 6, 2], [END], "Penalty to Red", "Before the penalty"),
    ],
)
def test_a_dead_ball_says_what_happened_and_what_is_wanted(position, dice, actions, happened, wanted):
    lobby, key = lobby_from("football", {"position": position} | ({"dice": dice} if dice else {}))
    match = lobby.find(key)
    for move, action in enumerate(actions):
        match.play(move, action)
    view = match.view(match.moves)
    assert (happened in view["news"], wanted in view["prompt"]) == (True, True), view["news"] + view["prompt"]


def test_among_equal_plays_the_advisers_own_is_first():
    rinks = [
        {"midfield": ["2C", "3C", "4C"], "defence": ["5C", "6C"]},
        {"midfield": [None, "3D", "4D"], "defence": [None, "6D"]},
    ]
    position = {"rinks": rinks, "drawn": "AS", "to_move": 0, "score": [9, 0], "period": 3, "deck_size": 5}
    position["unseen"] = [0] * 6 + [1] * 7
    lobby, key = lobby_from("hockey", {"position": position})
    rows = connect(lobby).get(f"/api/matches/{key}/moves/0/hint?agent=champion").json()["choices"]
    assert ([row["value"] for row in rows[:2]], rows[0]["label"]) == (pytest.approx([1, 1]), "Shoot")


@pytest.mark.parametrize("board", [None, LARGE])
def test_the_goal_covers_no_point(board):
    for player in 0, 1:
        match = OpenMatch(
            make_game("football", board=board), 0, ("a", "b"), start={"dice": [[6, 1, 3], [1, 6, 3]][player]}
        )
        *points, goal = match.view(0)["spots"]
        assert all(abs(spot.centre[1] - goal.centre[1]) >= (spot.size[1] + goal.size[1]) / 2 - 1e-6 for spot in points)


def test_a_play_can_be_taken_back_until_chance_is_shown():
    client = connect()
    first = start(client, "football")
    second = go_on(client, first, first["choices"][0]["action"])
    assert (first["may_take_back"], second["may_take_back"]) == (False, True)
    again = client.post(path(first, "/take-back"), json={"move": 1}).json()
    assert again == first | {"taken_back": 1}
    other = go_on(client, again, first["choices"][-1]["action"])
    assert (
        client.post(path(first, "/play"), json={"move": 1, "action": 0}).status_code == 409
    )  # from before the take-back
    for view in go_on(client, other, Action.END), go_on(client, start(client), 0):
        refused = client.post(path(view, "/take-back"), json={"move": view["move"], "taken_back": view["taken_back"]})
        assert (view["may_take_back"], refused.status_code) == (False, 409)


def played(position, dice, actions, **rules):
    """A Football match between two people, in which these actions have been played."""
    match = OpenMatch(make_game("football", **rules), 0, ("Red", "Blue"), start={"position": position, "dice": dice})
    for move, action in enumerate(actions):
        match.play(move, action)
    return match


@pytest.mark.parametrize(("substitutions", "label"), [([3, 3], "Face the penalty"), ([3, 0], "Take the penalty")])
def test_the_play_that_fires_a_penalty_says_so_and_the_takers_die_is_told(substitutions, label):
    position = football_position("d10", [(1, 10, "d10")], substitutions=substitutions)
    match = played(position, [1, 6, 2, 2, 3], [END])
    if substitutions[1]:
        assert match.view(1)["choices"][0].label == "Play on"
        match.play(1, END)
    view = match.view(match.moves)
    # The Poacher has die + 9 - 2, and the keeper die + 4 or a six: 3, 4 and four times 5 of his 6 faces let it in.
    assert (view["choices"][0].label, view["choices"][0].note) == (label, f"{27 / 36:.0%} to score")
    assert "settle the penalty" in view["prompt"]
    match.play(match.moves, END)
    assert match.view(match.moves)["news"].startswith("Poacher takes the penalty from d10: rolls 2+7 = 9 against 3+4.")


def shooter_and_arrow(picture):
    """Where Red's Poacher is drawn, and whether the ball's way is."""
    place = re.search(r'<g (?=[^>]*data-moves="0-10")[^>]*translate\(([^)]*)\)', picture)[1]
    return place, 'opacity="1"' in picture


@pytest.mark.parametrize(
    ("rules", "minute", "die"),
    [({}, 1, 1), ({"advanced": False}, 1, 1), ({}, 45, 6)],
    ids=["goal", "basic", "half-time"],
)
def test_a_shot_is_drawn_with_the_pieces_where_they_stood_and_never_among_those_that_have_lined_up(rules, minute, die):
    match = played(football_position("d10", minute=minute), [die, 2], [SHOOT], **rules)
    before, after = match.view(0), match.view(1)
    at_the_shot, _ = shooter_and_arrow(before["picture"])
    assert shooter_and_arrow(after["interlude"]) == (at_the_shot, True)
    place, arrow = shooter_and_arrow(after["picture"])
    assert (place != at_the_shot, arrow, before["interlude"]) == (True, False, None)
    assert ("GOAL!" in after["interlude"], "Goal from d10" in after["picture"]) == (die == 1, die == 1)


def test_a_match_that_is_lost_for_too_few_pieces_is_not_headed_by_its_score():
    moved = [(1, 2, "d6"), *((1, slot, None) for slot in (7, 8, 9, 10))]
    match = played(football_position("d6", moved, score=[0, 2], minute=20, yellow=[[], [2]]), [2, 6], [END])
    view = match.view(1)
    assert (view["heading"], match.stored().standing) == ("Abandoned, and Red won",) * 2
    assert (view["news"].startswith("Too few pieces"), "Full time" in view["picture"]) == (True, False)


def reviewed(game, actions, **start):
    """The mistakes that the page finds in a match, each with its played and its better turn."""
    client = connect()
    record = record_match(make_game(game), 0, actions, start=start)
    view, review = client.post("/api/records", content=record.to_json()).json(), {}
    while "mistakes" not in review:
        review = client.post(path(view, "/review")).json()
    return [each | client.get(path(view, f"/moves/{each['move']}/mistake")).json() for each in review["mistakes"]]


BACK = Action.STEP + 8 * 10 + 4


@pytest.mark.parametrize(
    ("position", "actions", "missed", "plays"),
    [
        (football_position("d10", points=6), [BACK, END], "Passed up an 83% chance of a goal", "d10-d9 end"),
        (
            football_position("d10", points=6),
            [Action.CARRY + 4, SHOOT],
            "Shot with a 33% chance of a goal, when 83% was possible",
            "carry d9 shoot",
        ),
    ],
)
def test_a_mistake_is_a_whole_turn_with_its_minute_and_what_it_missed(position, actions, missed, plays):
    (mistake,) = reviewed("football", actions, position=position | {"minute": 90})
    assert (mistake["move"], mistake["clock"], mistake["missed"]) == (0, "Minute 90", missed)
    assert (" ".join(play["play"] for play in mistake["played"]), mistake["better"][-1]["play"]) == (plays, "shoot")


def test_a_hockey_mistake_names_cards_as_the_board_does():
    rinks = [
        {"midfield": ["2C", "3C", "4C"], "defence": ["5C", "6C"]},
        {"midfield": [None, "KD", "KH"], "defence": ["4D", "KS"]},
    ]
    position = {"rinks": rinks, "drawn": "5S", "to_move": 0, "score": [0, 0], "period": 3, "deck_size": 5}
    (mistake,) = reviewed("hockey", [0], position=position | {"unseen": [0] * 4 + [1] * 7 + [0] * 2})
    assert mistake["missed"] == "Discarded 5♠, which could knock out 4♦"
    assert mistake["better"][0]["words"] == "Knock out the left defender (4♦) with 5♠"
