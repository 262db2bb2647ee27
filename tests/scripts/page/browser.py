"""A server on loopback, and real browsers to point at it."""

import os
import shutil
import socket
from contextlib import contextmanager
from threading import Thread

import pytest
import uvicorn

from bordsport.scripts.page.app import make_app

PATIENCE_MS = 600_000  # ends a test that hangs; a busy machine stays far within it
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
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
            thread.join(10)
