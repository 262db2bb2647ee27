"""The site's build fails when it should, and loads nothing from other hosts. `make docs` builds the real site."""

import re

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:myst_parser")]
README = """# A project

## The manual

### Guides

| Page | Subject |
|---|---|
| [Guide](docs/guide.md) | How to run [the examples](examples) |
"""


@pytest.fixture
def build(tmp_path):
    """Return a function that builds a small repository with these pages in docs, and gives the exit status."""
    from docs.site.build import build

    def with_pages(**pages):
        files = {"README.md": README, "examples/hello.py": "print('hello')\n"}
        for name, text in (files | {f"docs/{name}.md": text for name, text in pages.items()}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return build(tmp_path, {})

    return with_pages


def test_links_that_work_in_the_repository_work_on_the_site(build, tmp_path):
    assert build(guide="# Guide\n\n[Home](../README.md#the-manual), [a program](../examples/hello.py), zamboni\n") == 0
    site = tmp_path / "build" / "site"
    guide = (site / "docs" / "guide.html").read_text(encoding="utf-8")
    assert 'href="../index.html#the-manual"' in guide
    assert 'href="../examples/hello.py.html"' in guide
    assert "zamboni" in (site / "searchindex.js").read_text(encoding="utf-8")
    for page in site.rglob("*.html"):
        assert not re.findall(r'<(?:script|link|img)\b[^>]*"(?:https?:)?//', page.read_text(encoding="utf-8"))
    for style in site.rglob("*.css"):
        assert not re.findall(r"""(?:url\(|@import )["']?(?:https?:)?//""", style.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "fault",
    [
        "[a page](missing.md)",
        "[a program](../examples/missing.py)",
        "[an anchor here](#missing)",
        "[an anchor elsewhere](../README.md#missing)",
        "![a picture](missing.png)",
        '<img src="missing.png" alt="a picture">',
    ],
)
def test_a_broken_link_fails_the_build(build, fault, capsys):
    assert build(guide=f"# Guide\n\n{fault}\n") == 1
    assert "missing" in capsys.readouterr().err


def test_a_page_that_the_navigation_lacks_fails_the_build(build, capsys):
    assert build(guide="# Guide\n", forgotten="# Forgotten\n") == 1
    assert "forgotten.md: WARNING" in capsys.readouterr().err
