"""The page in a real Chromium, used by mouse, finger and keyboard. A console error fails any of these tests."""

from itertools import count

import pytest

from bordsport.envs import make_game
from bordsport.envs.football.actions import Action
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.records import read_record
from bordsport.scripts.page.lobby import Lobby
from bordsport.scripts.page.match import OpenMatch
from tests.scripts.page.browser import PATIENCE_MS, chromium, find_chromium, serving
from tests.scripts.page.client import football_position

MARKUP = "<script>alert(1)</script>"
PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def lobby():
    squad = DEFAULT_SQUAD.to_data()
    squad[10]["name"] = MARKUP
    return Lobby(rules={"squads": squad}, seeds=count().__next__)


@pytest.fixture(scope="module")
def site(lobby):
    with chromium() as browser, serving(lobby) as url:
        yield browser, url


@pytest.fixture
def visit(site):
    """Opens the page, at a match if its id is given, with the agents' pace at "instant"."""
    browser, url = site
    troubles, contexts = [], []

    def open_page(key=None, **device):
        contexts.append(browser.new_context(reduced_motion="no-preference", **device))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.add_init_script("localStorage.pace ??= 0")
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("request", lambda request: request.url.startswith(url) or troubles.append(request.url))
        page.goto(url + (f"#{key}" if key else ""))
        return page

    open_page.troubles = troubles
    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []


def match_on(page, lobby):
    page.wait_for_url("**/#*")
    return lobby.find(page.url.partition("#")[2])


def wait_for_a_person(page, after=-1):
    """Until the match is past a move, and waits for a person or is over. Returns the move."""
    shown = "document.querySelector('#match:not([data-awaits=agent])')?.dataset.move"
    return int(page.wait_for_function(f"() => {shown} > {after} && {shown}").json_value())


def click_through(page, match, action):
    """Play an action the way a person would: the piece, then the lit point, then the kind of play if asked."""
    move = wait_for_a_person(page)
    (choice,) = [choice for choice in match.view(move)["choices"] if choice.action == action]
    if choice.target is None:
        page.click(f"#actions [data-action='{action}']")
    else:
        if choice.source and not page.locator(f".selected[data-spot='{choice.source}']").count():
            page.click(f"[data-spot='{choice.source}']")
            if (instead := page.get_by_text("Select this piece")).is_visible():
                instead.click()
        if not page.is_visible("#menu"):
            page.click(f".target[data-spot='{choice.target}']")
        if page.is_visible("#menu"):
            page.click(f"#menu [data-action='{action}']")
    wait_for_a_person(page, move)
    assert match.steps[move + 1].action == action


def play_to_the_end(page, match, adviser):
    wait_for_a_person(page)
    while match.is_on:
        click_through(page, match, match.hint(match.moves, adviser)["choices"][0]["action"])


def test_a_whole_hockey_match_with_a_hint_a_reload_and_its_record(visit, lobby, tmp_path):
    page = visit()
    page.fill("#name-0", MARKUP)
    page.click("#start")
    page.click("text=Got it")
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
    assert f"{MARKUP} knocks out" in page.inner_text("#lines")
    assert page.locator("body script").count() == 0
    heading = page.inner_text("#heading")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "match.jsonl")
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
    page.fill("[name=half_length]", "3")
    page.click("#swap")
    page.click("#start")
    page.click("text=Got it")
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
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_by_keyboard_alone(visit, lobby):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            page.wait_for_selector("body[aria-busy=false]")

    page = visit()
    page.wait_for_selector("#start:focus")
    press("Enter")
    page.wait_for_selector("#help")
    press("Escape")
    hockey, move = match_on(page, lobby), wait_for_a_person(page)
    press("e")
    assert hockey.steps[move + 1].action == 0

    match = OpenMatch(make_game("football"), 0, ("Red", "Blue"), start={"dice": [6, 1, 5]})
    page = visit(lobby.keep(match))
    wait_for_a_person(page)
    press("Tab", "Tab", "Tab")
    press("Enter", "ArrowUp", "ArrowRight", "Enter")  # the striker on c5 steps to d6
    press("ArrowUp", "Enter", "Escape", "Enter", "ArrowDown", "Enter")  # the second play to d7 is the carry
    assert [step.words for step in match.steps[1:]] == ["Target striker steps c5-d6", "Target striker carries d6-d7"]
    press("h")
    assert "would play" in page.inner_text("#hint") or "%" in page.inner_text("#hint")
    press(",")
    assert page.inner_text("#heading") == "Move 1 of 2"
    press(".", "e")
    assert page.inner_text("#heading") == "Blue to play"
    assert page.locator("#spots :focus").count() == 1


def test_two_agents_can_be_watched_and_paused(visit, lobby):
    page = visit()
    page.clock.install(time=0)
    page.clock.pause_at(10**6)  # or the match could be over before the click on a busy machine
    page.evaluate("document.getElementById('pace').value = 250")
    page.select_option("#seat-0", "random")
    page.fill("[name=periods]", "1")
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


def test_saving_a_match_that_is_on_asks_first_and_ends_it(visit, lobby):
    key = lobby.start("hockey", {}, [(None, "")] * 2)
    page = visit(key)
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("#save")
    page.dblclick("#actions button")
    assert wait_for_a_person(page, 0) == 1
    assert lobby.find(key).is_on
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_download() as download:
        page.click("#save")
    assert read_record(download.value.path()).actions == (0,)
    assert page.inner_text("#heading") == "Stopped at 0–0"


def test_a_stale_tab_catches_up_and_a_lost_match_is_explained(visit, lobby):
    key = lobby.start("hockey", {}, [(None, "")] * 2)
    page = visit(key)
    wait_for_a_person(page)
    lobby.find(key).play(0, 0)
    page.keyboard.press("e")
    assert wait_for_a_person(page, 0) == lobby.find(key).moves == 1
    lobby.close(key)
    page.keyboard.press("e")
    page.wait_for_selector("#start")
    assert "no such match" in page.inner_text("#trouble")
    assert [("409" in trouble, "404" in trouble) for trouble in visit.troubles] == [(True, False), (False, True)]
    visit.troubles.clear()


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("1", pytest.fail.Exception)])
def test_a_missing_browser_skips_except_in_ci(ci, outcome, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="need chromium") as raised:
        find_chromium()
    assert raised.type is outcome
