"""A server on loopback, real browsers to point at it, and what a person does in them."""

import os
import shutil
import socket
from contextlib import contextmanager, suppress
from threading import Thread

import pytest
import uvicorn

from bordsport.envs import make_game
from bordsport.scripts.page import coach
from bordsport.scripts.page.app import make_app
from bordsport.scripts.page.match import OpenMatch
from tests.scripts.page.client import new_lobby

PATIENCE_MS = 600_000  # ends a test that hangs; a busy machine stays far within it
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
IN_A_MATCH = "[data-screen=match] main:not([inert])"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_browser(name):
    """Its path. Without one the test is skipped, except in CI, where it fails."""
    path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"the browser tests need {name} on PATH")
    return path


@contextmanager
def launched(name, downloads=None):
    options = {"executable_path": find_browser(name), "timeout": PATIENCE_MS, "downloads_path": downloads}
    from playwright.sync_api import sync_playwright

    # Playwright's own Firefox is a patched one. The channel drives the ordinary one, by WebDriver BiDi.
    options |= {"args": FLAGS} if name == "chromium" else {"channel": "moz-firefox"}
    with sync_playwright() as playwright, getattr(playwright, name).launch(**options) as browser:
        yield browser


@contextmanager
def serving(lobby, port=0):
    """Gives the page's address."""
    server = uvicorn.Server(uvicorn.Config(make_app(lobby), log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join(PATIENCE_MS / 1000)


def lobby_for_a_module(*agents, **options):
    """Every match gets one seed, so that no test depends on which others the worker has run before it."""
    return new_lobby(*agents, seeds=lambda: 2, **options)


def forgive(visit, *words):
    """Let console errors with these words pass, whenever they arrive. Chromium logs a request that fails."""
    visit.forgiven.extend(words)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def retype(page, selector, text):
    """In Firefox, `fill` adds to what a number field holds."""
    page.press(selector, "ControlOrMeta+a")
    page.keyboard.type(text)


def save(page, downloads):
    """The record that the button saves. Firefox tells Playwright of no download, so this watches the folder."""
    old = set(downloads.iterdir())
    page.click("#save")
    for _ in range(PATIENCE_MS // 100):
        for path in set(downloads.iterdir()) - old:
            with suppress(FileNotFoundError):  # a browser renames the file when it is whole
                if (record := path.read_bytes()).endswith(b"\n"):
                    return record
        page.wait_for_timeout(100)
    pytest.fail("nothing was saved")


def football(lobby, position, dice=(3, 3, 3), board=None):
    start = ({"position": position} if position else {}) | {"dice": list(dice)}
    match = OpenMatch(make_game("football", board=board), 0, ("Red", "Blue"), start=start)
    return match, lobby.keep(match)


def match_on(page, lobby):
    page.wait_for_selector(IN_A_MATCH)
    return lobby.find(page.evaluate("location.hash.slice(1)"))  # `page.url` follows the page with a delay.


def wait_for_a_person(page, after=-1):
    """Until the match is past a move, and waits for a person or is over. Returns the move."""
    ready = f"{IN_A_MATCH} #match:not([data-awaits=agent], [data-awaits=interlude])"
    shown = f"document.querySelector('{ready}')?.dataset.move"
    return int(page.wait_for_function(f"() => {shown} > {after} && {shown}").json_value())


def click_through(page, match, action):
    """Play an action the way a person would: the piece, then the lit point, then the kind of play if asked."""
    move = wait_for_a_person(page)
    (choice,) = [choice for choice in match.view(move)["choices"] if choice.action == action]
    if choice.target is None:
        page.click("#end")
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
        click_through(page, match, coach.hint(match.controls_at(match.moves), adviser, 0)["choices"][0]["action"])


def drag(page, source, target):
    """Drag from the middle of one element to that of another."""
    page.hover(source)
    page.mouse.down()
    box = page.locator(target).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
    page.mouse.up()
    settle(page)


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")
