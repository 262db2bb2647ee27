"""A server on loopback, and a real Chromium to point at it."""

import os
import shutil
import socket
from contextlib import contextmanager
from threading import Thread

import pytest
import uvicorn

from bordsport.scripts.page.app import make_app

PATIENCE_MS = 600_000  # ends a test that hangs; a busy machine stays far within it
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    """Its path. Without one the test is skipped, except in CI, where it fails."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the browser tests need chromium on PATH")
    return path


@contextmanager
def chromium():
    path = find_chromium()
    from playwright.sync_api import sync_playwright

    options = {"executable_path": path, "args": FLAGS, "timeout": PATIENCE_MS}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        yield browser


@contextmanager
def serving(lobby):
    """Gives the page's address."""
    server = uvicorn.Server(uvicorn.Config(make_app(lobby), log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join(10)
