"""The page in Chromium and Firefox, used by mouse, finger and keyboard. A console error fails any of these tests."""

from urllib.parse import urlsplit

import pytest

from bordsport.envs import make_game
from bordsport.envs.football.actions import Action
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.hockey.cards import PACK, card_name
from bordsport.envs.records import read_record, record_match
from bordsport.scripts.page.match import OpenMatch
from tests.envs.football.varied import LARGE
from tests.scripts.page.browser import (
    click_through,
    drag,
    find_browser,
    football,
    forgive,
    lobby_for_a_module,
    match_on,
    play_to_the_end,
    press,
    retype,
    save,
    serving,
    wait_for_a_person,
)
from tests.scripts.page.client import between_people, football_position, new_lobby

pytestmark = pytest.mark.slow

DECK = [card_name(card) for card in PACK]
MARKUP = "<script>alert(1)</script>"
PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def lobby():
    squad = DEFAULT_SQUAD.to_data()
    squad[10]["name"] = MARKUP
    return lobby_for_a_module(rules={"squads": squad})


def test_a_whole_hockey_match_with_a_hint_a_reload_and_its_record(visit, lobby, downloads, tmp_path):
    page = visit()
    page.fill("#name-0", MARKUP)
    page.click("#start")
    match, move = match_on(page, lobby), wait_for_a_person(page)
    page.select_option("#adviser", "heuristic")
    page.click("#ask-hint")
    page.click("#hint button")
    wait_for_a_person(page, move)
    picture = page.inner_html("#picture")
    page.reload()
    wait_for_a_person(page, move)
    assert page.inner_html("#picture") == picture

    play_to_the_end(page, match, lobby.adviser(match, "heuristic"))
    assert "Full time" in page.inner_text("#lines li >> nth=0")
    assert f"{MARKUP} knocked out" in page.inner_text("#lines")
    assert page.locator("body script").count() == 0
    heading = page.inner_text("#heading")
    (tmp_path / "match.jsonl").write_bytes(save(page, downloads))
    record = read_record(tmp_path / "match.jsonl")
    assert (record.players, len(record.actions)) == ((MARKUP, "heuristic"), match.moves)
    assert record.game.options() == {"periods": 3}

    page.click("#show-setup")
    page.set_input_files("#record-file", tmp_path / "match.jsonl")
    for button, shown in ("#forward", 0), ("#last", 1), ("#back", match.moves), ("#last", match.moves - 1):
        page.wait_for_selector(f"#match[data-move='{shown}']")
        page.click(button)
    page.wait_for_selector(f"#match[data-move='{match.moves}']")
    assert page.inner_text("#heading") == heading


def test_a_short_football_match_from_the_second_seat(visit, lobby):
    page = visit()
    page.check("[value=football]")
    retype(page, "[name=half_length]", "3")
    page.click("#swap")
    page.click("#start")
    match = match_on(page, lobby)
    play_to_the_end(page, match, lobby.adviser(match, "heuristic"))
    assert (match.names, match.game.rules.half_length) == (("heuristic", "Blue"), 3)
    assert "Full time" in page.inner_text("#lines li >> nth=0")
    assert MARKUP in page.text_content("#teams")
    assert page.locator("body script").count() == 0


END, SHOOT = Action.END, Action.SHOOT


@pytest.mark.parametrize(
    ("position", "dice", "actions", "news"),
    [
        pytest.param(
            football_position("d10", [(0, 9, "c10")]),
            [4, 6, 1],
            [SHOOT, Action.CORNER + 1, Action.SUBSTITUTE + 5 * 3 + 4, END, END, Action.PICK + 9],
            "GOAL!",
            id="corner, substitution, cross",
        ),
        pytest.param(
            football_position("d10"), [6, 2], [SHOOT, END, END, Action.PICK + 1], "3 points left", id="goal kick"
        ),
        pytest.param(
            football_position("d8", [(0, 8, "g10")]),
            [4],
            [Action.SHORT_PASS, Action.PICK + 7, END, END],
            "7 points left",
            id="offside, free kick",
        ),
        pytest.param(
            football_position("d6", [(1, 9, "d6")]),
            [1, 3, 1],
            [END, Action.SUBSTITUTE + 5 * 10 + 2],
            "11 on · 2 subs left",
            id="duel, injury",
        ),
        pytest.param(
            football_position("d2", [(0, 9, "d10")], points=6, runner=9),
            [1],
            [Action.LONG_PASS, Action.HEADER],
            "GOAL!",
            id="long pass, header",
        ),
    ],
)
def test_every_phase_can_be_played_on_a_phone(visit, lobby, position, dice, actions, news):
    match = OpenMatch(make_game("football"), 0, ("Red", "Blue"), start={"position": position, "dice": dice})
    page = visit(lobby.keep(match), **PHONE)
    for action in actions:
        click_through(page, match, action)
    assert news in page.text_content("#picture")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_by_keyboard_alone(visit, lobby):
    page = visit()
    page.wait_for_selector("#play-hockey:focus")
    press(page, "Enter")
    hockey, move = match_on(page, lobby), wait_for_a_person(page)
    assert hockey.names == ("Red", "level-1")
    press(page, "e")
    assert hockey.steps[move + 1].action == 0

    match = OpenMatch(make_game("football"), 0, ("Red", "Blue"), start={"dice": [6, 1, 5]})
    page = visit(lobby.keep(match))
    wait_for_a_person(page)
    press(page, "Tab", "Tab", "Tab")
    press(page, "Enter", "ArrowUp", "ArrowRight", "Enter")  # the striker on c5 steps to d6
    press(page, "ArrowUp", "Enter", "Escape", "Enter", "ArrowDown", "Enter")  # the second play to d7 is the carry
    assert [step.words for step in match.steps[1:]] == ["Target striker steps c5-d6", "Target striker carries d6-d7"]
    press(page, "h")
    assert "would play" in page.inner_text("#hint") or "%" in page.inner_text("#hint")
    press(page, ",")
    assert page.inner_text("#heading") == "Move 1 of 2"
    press(page, ".", "e")
    assert page.inner_text("#heading") == "Blue to play"
    assert page.locator("#spots :focus").count() == 1


def test_two_agents_can_be_watched_and_paused(visit, lobby):
    page = visit()
    page.clock.install(time=0)
    page.clock.pause_at(10**6)  # or the match could be over before the click on a busy machine
    page.evaluate("document.getElementById('pace').value = 250")
    page.select_option("#seat-0", "random")
    retype(page, "[name=periods]", "1")
    page.click("#start")
    match = match_on(page, lobby)
    page.click("#pause")
    page.wait_for_selector("body[aria-busy=false]")
    moves = match.moves
    page.clock.run_for(10_000)
    page.wait_for_selector("body[aria-busy=false]")
    assert match.moves == moves
    page.clock.resume()
    page.select_option("#pace", "instant")
    page.click("#pause")
    assert wait_for_a_person(page) == match.moves
    assert not match.is_on


def test_saving_a_match_that_is_on_asks_first_and_ends_it(visit, lobby, downloads, tmp_path):
    key = between_people(lobby)
    page = visit(key)
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("#save")
    with lobby.lock:  # The answer waits, since on a busy machine Firefox may take this for two single clicks.
        page.dblclick("#end")
    assert wait_for_a_person(page, 0) == 1
    assert lobby.find(key).is_on
    page.once("dialog", lambda dialog: dialog.accept())
    (tmp_path / "match.jsonl").write_bytes(save(page, downloads))
    assert read_record(tmp_path / "match.jsonl").actions == (0,)
    assert page.inner_text("#heading") == "Stopped at 0–0"


def test_a_stale_tab_catches_up_and_a_lost_match_is_explained(visit, lobby):
    key = between_people(lobby)
    page = visit(key)
    wait_for_a_person(page)
    lobby.change(key, lambda match: match.play(0, 0))
    page.keyboard.press("e")
    assert wait_for_a_person(page, 0) == lobby.find(key).moves == 1
    assert "another window" in page.inner_text("#trouble")
    lobby.delete(key)
    page.click("#first")
    page.wait_for_selector("#start")
    assert "no such match" in page.inner_text("#trouble")
    forgive(visit, "409", "404")


def test_after_a_hint_the_keyboard_plays_what_is_under_the_cursor(visit, lobby):
    match, key = football(lobby, football_position("d6", points=4))
    page = visit(key)
    wait_for_a_person(page)
    page.select_option("#adviser", "ppo")
    press(page, "h")
    assert page.input_value("#adviser") == "ppo"
    hinted = page.get_attribute("#spots .hinted:focus", "data-spot")
    assert page.locator("#arrows path").count() == 1
    press(page, "ArrowLeft", "ArrowRight")
    assert page.get_attribute("#spots :focus", "data-spot") == hinted
    press(page, "Enter")
    if page.is_visible("#menu"):
        press(page, "Enter")
    assert hinted in match.steps[1].words


@pytest.mark.parametrize("how", ["key", "button", "card"])
def test_twice_in_haste_is_one_play(visit, lobby, how):
    match = OpenMatch(make_game("hockey"), 0, ("Red", "Blue"), start={"decks": [DECK], "first": 0})
    page = visit(lobby.keep(match))
    wait_for_a_person(page)
    if how == "key":  # at one moment by the events' own clock, however busy the machine is
        page.evaluate(
            "window.keys = [0, 1].map(() => new KeyboardEvent('keydown', {key: 'e'})); dispatchEvent(keys[0])"
        )
        wait_for_a_person(page, 0)
        page.evaluate("dispatchEvent(keys[1])")
    else:
        targets = ("#end", "#end") if how == "button" else ("[data-spot='1-1']", ".target >> nth=0")
        for number, target in enumerate(targets, 1):
            page.dispatch_event(target, "click", {"detail": number})
            wait_for_a_person(page, 0)
    page.wait_for_selector("body[aria-busy=false]")
    assert match.moves == 1


def test_a_click_on_a_piece_shows_its_ratings_and_a_play_can_be_taken_back(visit, lobby):
    match, key = football(lobby, football_position("d6", points=0))
    page = visit(key)
    page.click("[data-spot=d6]")
    assert page.locator(".target[data-spot=c5]").count() == 1  # the carrier's plays stay lit
    page.click("[data-spot=c5]")
    assert ("Target striker" in page.inner_text("#menu"), match.moves) == (True, 0)
    page.click("#menu .choice")
    page.click("#take-back")
    page.wait_for_selector("#match[data-move='0']")
    assert (match.moves, page.is_enabled("#take-back")) == (0, False)


def test_a_piece_is_dragged_in_the_editor(visit):
    page = visit()
    page.click("#set-up-football")
    drag(page, "[data-spot=e5]", "[data-spot=b8]")
    assert page.get_attribute("[data-spot=b8]", "title").startswith(f"b8: {MARKUP} (Red, 10)")
    assert not page.is_visible("#menu")


def missed_goal(lobby):
    position = football_position("d9", [(1, 0, "a11")], points=1, minute=90)
    record = record_match(make_game("football"), 0, [Action.STEP + 8 * 10 + 4, END], start={"position": position})
    return lobby.open(record.to_json())


def test_a_review_draws_the_chances_and_the_better_play_and_a_reload_keeps_the_place(visit, lobby):
    page = visit(missed_goal(lobby))
    page.click("#ask-review")
    assert "Passed up a" in page.inner_text("button.mistake")
    assert page.locator("#review polyline").count() == 1
    page.click("button.mistake")
    assert "shoot" in page.inner_text(".line.better")
    page.reload()
    assert "d9-d8" in page.inner_text(".line.played")

    page.select_option("#adviser", "heuristic")
    press(page, ".")
    page.reload()
    page.wait_for_selector("#review polyline")
    assert [page.inner_text("#heading"), page.inner_text("#pause")] == ["Move 1 of 2", "Play"]
    assert page.input_value("#adviser") == "heuristic"
    press(page, ",", "h")
    assert page.locator("#spots .hinted").count() == 1


def test_a_goal_can_be_jumped_to(visit, lobby):
    match, key = football(lobby, football_position("d10"), dice=[1, 3])
    for move, action in enumerate([SHOOT, END, END]):
        match.play(move, action)
    page = visit(key)
    page.click("#goals button")
    page.wait_for_selector("#match[data-move='1']")
    assert "GOAL!" in page.text_content("#picture")


def test_matches_outlast_the_server_and_each_other(visit, tmp_path):
    with serving(lobby := new_lobby("heuristic:9", folder=tmp_path)) as url:
        page = visit(url=url)
        page.check("#levels [value='3']")
        page.click("#play-hockey")
        first, move = match_on(page, lobby), wait_for_a_person(page)
        picture = page.inner_html("#picture")
        page.click("#show-setup")
        page.click("#play-hockey")
        wait_for_a_person(page)
        assert match_on(page, lobby) is not first
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#save")
    page.wait_for_selector("#trouble :text('does not answer')")

    with serving(new_lobby(folder=tmp_path), urlsplit(url).port):
        page.click("#show-setup")
        page.wait_for_selector("#setup")
        assert page.locator("#matches li:has-text('Red against level-3')").count() == 2
        assert "heuristic:9" not in page.inner_text("#seat-1")
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("#matches li >> nth=0 >> text=Delete")
        page.wait_for_selector("#matches li:only-child")
        page.click("text=Go on")
        page.wait_for_selector(f"#match[data-move='{move}']")
        assert page.inner_html("#picture") == picture
    forgive(visit, "ERR_CONNECTION")


@pytest.mark.parametrize("board", [None, LARGE], ids=["default", "large"])
@pytest.mark.parametrize("size", [(360, 640), (390, 844), (1280, 720)], ids=str)
def test_board_and_controls_share_one_screen(visit, lobby, size, board):
    match, key = football(lobby, None, [6, 1, 6], board)
    match.play(0, match.view(0)["choices"][0].action)
    page = visit(key, viewport=dict(zip(("width", "height"), size, strict=True)))
    wait_for_a_person(page)
    for part in "#board", "#prompt", "#ask-hint", "#take-back", "#end":
        box = page.locator(part).bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= size[1]
        assert 0 <= box["x"] < box["x"] + box["width"] <= size[0]
    if page.is_visible("#zoom"):
        page.click("#zoom")
    assert page.locator("[data-spot=a1]").bounding_box()["width"] >= 30


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("1", pytest.fail.Exception)])
def test_a_missing_browser_skips_except_in_ci(ci, outcome, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="need chromium") as raised:
        find_browser("chromium")
    assert raised.type is outcome
