"""On a phone, a small laptop and a desktop: the page does only what was meant, tells the truth, and teaches."""

import re

import pytest

from bordsport.envs import make_game
from bordsport.envs.football.actions import Action
from bordsport.envs.records import record_match
from bordsport.scripts.football.page import FootballControls
from tests.scripts.page.browser import (
    click_through,
    drag,
    football,
    forgive,
    launched,
    lobby_for_a_module,
    match_on,
    press,
    retype,
    serving,
    settle,
    wait_for_a_person,
)
from tests.scripts.page.client import between_people, football_position

pytestmark = pytest.mark.slow

DEVICES = {
    "phone": {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True},
    "laptop": {"viewport": {"width": 1366, "height": 650}},
    "desktop": {"viewport": {"width": 1920, "height": 1080}},
}
END, SHOOT = Action.END, Action.SHOOT
BAR = "#take-back", "#ask-hint", "#shoot", "#end"


@pytest.fixture(scope="module")
def lobby():
    return lobby_for_a_module()


@pytest.fixture(scope="module")
def site(lobby):
    with launched("chromium") as browser, serving(lobby) as url:
        yield browser, url


@pytest.fixture(params=DEVICES)
def visit_at_size(request, visit):
    return lambda key=None: visit(key, reduced_motion="reduce", **DEVICES[request.param])


def places(page, *selectors):
    """Where each element is on the whole page, however that is scrolled."""
    script = """(all) => all.map((each) => document.querySelector(each).getBoundingClientRect())
        .map(({x, y, width, height}) => [x, y + scrollY, width, height].map(Math.round))"""
    return page.evaluate(script, selectors)


def in_sight(page, selector):
    """Whether all the elements can be seen whole without scrolling, and there are any."""
    script = """(all) => all.length > 0 && all.every((each) => {
        const {left, right, top, bottom} = each.getBoundingClientRect();
        return [top + 2, bottom - 2].every((y) => each.contains(document.elementFromPoint((left + right) / 2, y)));
    })"""
    return page.eval_on_selector_all(selector, script)


def test_each_control_keeps_its_place_so_two_take_backs_are_two(visit_at_size, lobby):
    match, key = football(lobby, football_position("d8", points=6), dice=[4, 3, 3])
    page = visit_at_size(key)
    wait_for_a_person(page)
    watched = *BAR, "#board", "#back", "#adviser", "#save"
    at_first = places(page, *watched)
    for action in Action.CARRY, Action.STEP + 8 * 10:
        click_through(page, match, action)
        assert places(page, *watched) == at_first
    x, y, width, height = at_first[0]
    for _ in range(3):
        page.mouse.click(x + width / 2, y + height / 2)
        settle(page)
    assert (match.moves, match.taken_back) == (0, 2)
    for action in Action.CARRY, SHOOT:
        click_through(page, match, action)
    page.click("#ask-hint")
    page.wait_for_selector("#hint button")
    assert places(page, *watched) == at_first
    assert in_sight(page, ", ".join(BAR))
    assert in_sight(page, "#hint .hinted")


def test_a_click_that_brings_a_stale_window_up_to_date_plays_nothing(visit_at_size, lobby):
    page = visit_at_size(key := between_people(lobby))
    wait_for_a_person(page)
    lobby.change(key, lambda match: match.play(0, 0))
    page.hover("#end")
    page.mouse.down()
    page.evaluate("dispatchEvent(new Event('focus'))")
    wait_for_a_person(page, 0)
    page.mouse.up()
    settle(page)
    assert (lobby.find(key).moves, "another window" in page.inner_text("#trouble")) == (1, True)


def test_keys_play_only_what_they_were_meant_for(visit_at_size, lobby):
    match, key = football(lobby, football_position("d10"), dice=[6, 2])
    page = visit_at_size(key)
    wait_for_a_person(page)
    page.focus("#adviser")
    press(page, "l", "e")
    assert (match.moves, page.input_value("#adviser")) == (0, "level-1")
    page.select_option("#adviser", "heuristic")
    click_through(page, match, SHOOT)
    page.click("#ask-hint")
    assert page.inner_text("#hint .hinted") == "No more substitutions"
    press(page, "Enter", "Enter")
    assert [step.action for step in match.steps[1:]] == [SHOOT, END]


def test_a_cross_needs_no_second_selection_and_a_goal_is_seen_before_the_kick_off(visit_at_size, lobby):
    match, key = football(lobby, football_position("d10", [(0, 9, "b9"), (1, 4, "a9")]), dice=[4, 6, 1])
    for move, action in enumerate([SHOOT, Action.CORNER + 1, END, END]):
        match.play(move, action)
    page = visit_at_size(key)
    click_through(page, match, Action.STEP + 8 * 9 + 1)
    page.clock.install(time=0)
    page.clock.pause_at(10**6)
    page.select_option("#pace", "normal")
    page.click("[data-spot=c10]")
    page.click("#menu :text('Cross')")
    page.wait_for_selector("#match[data-awaits=interlude]")
    scorer, point = (page.locator(each).bounding_box() for each in ("[data-moves='0-9']", "[data-spot=c10]"))
    assert (abs(scorer["y"] - point["y"]) < point["height"] / 2, "GOAL!" in page.text_content("#picture")) == (
        True,
        True,
    )
    assert not page.is_enabled("#end")
    page.clock.run_for(2000)
    assert (page.inner_text("#end"), page.is_enabled("#end")) == ("Play on", True)


def test_the_start_screen_keeps_typed_rules_and_back_stays_on_the_site(visit_at_size, lobby):
    page = visit_at_size()
    retype(page, "[name=periods]", "1")
    page.check("[value=football]")
    assert page.inner_text("#play-hockey small") == "Periods: 1"
    page.click("#play-hockey")
    match = match_on(page, lobby)
    wait_for_a_person(page)
    assert match.game.options() == {"periods": 1}
    assert page.title() == "Your turn · Hockey: Red against level-1 · bordsport"
    page.click("#show-help")
    assert ("back" in page.inner_text("#help"), page.is_visible("#take-back")) == (False, False)
    page.click("text=Got it")
    page.go_back()
    page.wait_for_selector("#play-hockey")
    assert page.title() == "bordsport"
    page.go_forward()
    assert match_on(page, lobby) is match


def test_the_start_screen_works_while_an_agent_thinks_and_a_lost_answer_is_told_as_one(visit, lobby):
    page = visit(key := between_people(lobby))
    wait_for_a_person(page)
    page.route("**/play", lambda route: (route.fetch(), route.abort()), times=1)
    page.click("#end")
    page.wait_for_selector("#trouble :text('does not answer')")
    page.click("#end")
    page.wait_for_selector("#trouble :text('its answer was lost')")
    assert lobby.find(key).moves == 1

    page.route("**/advance", lambda route: None)  # The agent's answer never comes.
    page.click("#show-setup")
    page.select_option("#seat-0", "random")
    with page.expect_request("**/advance"):
        page.click("#start")
    page.click("#show-setup")
    page.click(f"[data-match='{key}'] >> text=Go on")
    assert wait_for_a_person(page) == 1
    forgive(visit, "ERR_FAILED", "409")


def wasteful_football(lobby):
    """A record in which Red, four times, has a good shot and wanders off or ends the turn instead."""
    wander = [Action.STEP + 8 * slot for slot in (5, 7, 8, 1, 4)]
    start = {"position": football_position("d9", points=6, minute=83), "dice": [6] * 9}
    actions = [*wander, END, END, END, END, END, END, END, END]
    return lobby.open(record_match(make_game("football"), 0, actions, start=start).to_json())


def test_a_mistake_is_one_turn_that_can_be_read_followed_and_tried_again(visit_at_size, lobby):
    page = visit_at_size(wasteful_football(lobby))
    page.click("#ask-review")
    page.click("#every-mistake summary")
    rows = page.locator("#every-mistake button:has(.side-0)")
    told = [re.match(r"Minute (\d+) Passed up an? \d+% chance", row) for row in rows.all_text_contents()]
    assert [found and found[1] for found in told] == ["83", "85", "87", "89"]
    rows.first.click()
    page.wait_for_selector(".line.played")
    assert page.inner_text("#heading") == "player_0 · Minute 83"
    assert (in_sight(page, ".line button"), in_sight(page, "[data-spot=goal], [data-spot=a1]")) == (True, True)
    assert (page.locator("#arrows .played path").count(), page.locator("#arrows .better path").count() > 0) == (5, True)
    page.click(".line.played >> text=e4-e5")
    assert (page.locator("#arrows path").count(), "5 points left" in page.text_content("#picture")) == (1, True)
    page.click("#later")
    page.wait_for_selector("#heading:text('Minute 85')")

    page.click("#try-again")
    page.select_option("#opponent", "heuristic")
    page.click("#play-on")
    position = match_on(page, lobby).controls_at(0).position
    assert (position["minute"], position["points"], position["ball"]) == (85, 6, "d9")


def test_a_hockey_position_is_set_up_by_its_cards_and_a_discard_is_marked(visit_at_size, lobby):
    page = visit_at_size()
    page.click("#set-up-hockey")
    for spot, rank in ("hand", "2"), ("1-1", "K"), ("1-2", "Gone"), ("1-3", "Q"), ("1-4", "3"), ("1-5", "3"):
        page.click(f"[data-spot='{spot}']")
        assert in_sight(page, "#menu button")
        page.click(f"#menu button:text-is('{rank}')")
        settle(page)
    retype(page, "[name=deck_size]", "9")
    page.click("#advise")
    page.wait_for_selector(".line")
    assert (page.inner_text(".line div button")[:9], page.text_content("#arrows text")) == ("Discard 2", "discard")
    page.reload()
    page.click("#play-on")
    position = match_on(page, lobby).controls_at(0).position
    assert [card and card[:-1] for card in position["rinks"][1]["midfield"]] == ["K", None, "Q"]
    assert position["deck_size"] == 9
    page.click("#ask-hint")
    assert page.inner_text("#actions .hinted").startswith("Discard")
    assert (page.get_attribute("#spots .hinted", "data-spot"), page.text_content("#arrows text")) == ("hand", "discard")


def test_a_football_position_is_set_up_by_dragging_and_its_best_turns_are_shown(visit_at_size):
    page = visit_at_size()
    page.click("#set-up-football")
    drag(page, "[data-spot=e5]", "[data-spot=a1]")
    page.click("#undo")
    page.wait_for_selector("[data-spot=e5].grip")
    page.click("[data-spot=e5]")
    page.click("[data-spot=d10]")
    settle(page)
    drag(page, "[data-spot=d6]", "[data-spot=d10]")
    assert page.get_attribute("[data-spot=d10]", "title") == "d10: Poacher (Red, 10) and the ball"
    retype(page, "[name='score 1']", "1")
    press(page, "Tab")
    assert "cannot be 0-1 in minute 1" in page.inner_text("#prompt")
    retype(page, "[name=minute]", "90")
    page.click("#advise")
    page.wait_for_selector(".line")
    assert (page.inner_text("#prompt"), "shoot" in page.inner_text(".line >> nth=0")) == ("", True)
    assert (in_sight(page, ".line:first-child button"), in_sight(page, "[data-spot=d11]")) == (True, True)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_eleven_is_picked_with_the_ratings_in_view(visit_at_size, lobby):
    page = visit_at_size()
    page.click("#eleven-football")
    for shirt, name in ("10", "Reserve striker"), ("1", "Playmaker"):
        page.select_option(f"[aria-label='Who plays as {shirt}']", name)
        settle(page)
    assert page.locator("#squad tr:has([aria-label='Who plays as 10']) td").all_inner_texts()[:3] == ["10", "8", "3"]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("#squad select").first.bounding_box()["width"] > 120
    page.click("#kick-off")
    own, other = match_on(page, lobby).game.options()["lineups"]
    assert ([own[slot] for slot in (1, 7, 10)], other) == (["Playmaker", "Left back", "Reserve striker"], None)


def test_a_suggested_eleven_takes_the_place_of_the_one_that_was_picked(visit, lobby, monkeypatch):
    monkeypatch.setattr(FootballControls, "lineup_search", {"agent": "heuristic", "games": 400})
    page = visit(**DEVICES["phone"])
    page.check("[value=football]")
    page.click("#swap")
    page.click("#pick-eleven")
    page.click("#suggest")
    page.wait_for_selector("#suggestion:text('matches. It gains')")
    (search,) = lobby.suggestions.values()
    page.click("#kick-off")
    assert match_on(page, lobby).game.options()["lineups"] == [None, search.latest["lineup"]]
