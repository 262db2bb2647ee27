"""One browser and one server for each module of browser tests, which gives the `lobby`."""

import pytest

from tests.scripts.page.browser import PATIENCE_MS, PROGRAMS, launched, serving


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=PROGRAMS)
def site(lobby, downloads, request):
    with launched(request.param, downloads) as browser, serving(lobby) as url:
        yield browser, url


@pytest.fixture
def visit(site):
    """Opens the page, at a match if its id is given, with the agents' pace at "instant". A console error fails."""
    browser, url = site
    troubles, contexts = [], []

    def open_page(key=None, url=url, **device):
        if browser.browser_type.name == "firefox":  # which imitates a phone's size alone
            device = {"viewport": device["viewport"]} if device else {}
        contexts.append(browser.new_context(**device))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.add_init_script("if (location.host) localStorage.pace ??= 0")
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.startswith(url) or troubles.append(request.url))
        page.goto(url + (f"#{key}" if key else ""))
        return page

    open_page.forgiven = []
    yield open_page
    for context in contexts:
        context.close()
    assert [each for each in troubles if not any(word in str(each) for word in open_page.forgiven)] == []
