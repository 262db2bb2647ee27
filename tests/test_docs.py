"""Every sample in the README and the manual runs, page by page and from top to bottom, in an empty folder.

A shell sample marked title="slow" has only its flags checked. Those marked title="ray" run in the Ray tests, and
those marked title="setup" are how CI itself installs and tests the project. The tutorials show their samples at full
size, and run here at a small one.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from bordsport.scripts import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
TUTORIALS = sorted(ROOT.glob("docs/tutorials/*.md"))
BLOCK = re.compile(r'^```(python|sh)(?: title="(\w+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
TYPED_FILE = re.compile(r"^cat > (\S+) <<'END'\n(.*?)^END$", re.MULTILINE | re.DOTALL)
# How to shrink a tutorial's samples. A flag that is given twice takes its last value.
SMALL_SIZES = {
    r"^bordsport train .*": r"\g<0> --steps 20000 --envs 256 --checkpoints 1 --eval-games 100 --final-games 100",
    r"^bordsport (match|rate) .*": r"\g<0> --games 40",
    r"\b(rollouts|total_timesteps)=[\d_]+": r"\1=200",
    r"\bprecision=[\d.]+": "precision=0.1",
}


def read(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def samples(page):
    text = read(page)
    if page in TUTORIALS:
        for full, small in SMALL_SIZES.items():
            text = re.sub(full, small, text, flags=re.MULTILINE)
    return BLOCK.findall(text)


def commands(block):
    script = TYPED_FILE.sub("", block).replace("\\\n", " ")
    lines = (shlex.split(line, comments=True) for line in script.splitlines())
    return [words for words in lines if words]


def parse_only(arguments):
    command, name = typer.main.get_command(cli.app), "bordsport"
    while hasattr(command, "commands"):
        name, *arguments = arguments
        command = command.commands[name]
    return command.make_context(name, arguments)


def as_case(page):
    return pytest.param(page, marks=[] if page.name == "README.md" else [pytest.mark.slow])


@pytest.mark.parametrize("page", [as_case(page) for page in PAGES if samples(page)], ids=name_of)
def test_the_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    for language, title, block in samples(page):
        assert title in ("", "slow", "ray", "setup")
        for name, text in TYPED_FILE.findall(block):
            Path(name).write_text(text, encoding="utf-8")
        if language == "python" and not title:
            exec(compile(block, page.name, "exec"), names)
        for program, *arguments in commands(block) if language == "sh" and title in ("", "slow") else ():
            if program == "bordsport" and title == "slow":
                assert parse_only(arguments).params
            elif program == "bordsport":  # in this process, which spares each command the import of torch
                assert not cli.app(arguments, standalone_mode=False)
            elif not title:
                subprocess.run([sys.executable if program == "python" else program, *arguments], check=True)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    for target, heading in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', read(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", read(linked), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    assert [name for name in map(name_of, PAGES[1:]) if f"({name})" not in read(PAGES[0])] == []
