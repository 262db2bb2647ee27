"""Takes the training tutorial's picture of the browser page: python -m docs.screenshot

It trains an agent and follows the tutorial's steps on the real page. It needs Playwright and Chromium, as the browser
tests do.
"""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from bordsport.agents import train
from bordsport.scripts.page.lobby import Lobby
from tests.scripts.page.browser import PATIENCE_MS, launched, serving, settle, wait_for_a_person

PICTURE = Path(__file__).resolve().parent / "images" / "first-match.png"
RUN = "runs/first"
SEED = 7  # It decides the deal.


def photograph(lobby: Lobby, path: Path) -> None:
    """Start a match against RUN, discard once, ask RUN for a hint, and save a picture of the page as `path`."""
    with launched("chromium") as browser, serving(lobby) as url:
        page = browser.new_page(viewport={"width": 1000, "height": 720})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        page.click("#start")
        move = wait_for_a_person(page)
        page.click("#end")
        wait_for_a_person(page, move)
        page.select_option("#adviser", RUN)
        page.click("#ask-hint")
        page.wait_for_selector("#hint button")
        settle(page)
        page.screenshot(path=path, animations="disabled")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        train("hockey", out=RUN)
        photograph(Lobby(Path(folder), [RUN], seeds=lambda: SEED), PICTURE)
