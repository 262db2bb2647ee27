"""The command as a whole."""

import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from bordsport.scripts import cli

EVERY_HELP = """
import sys, typer
from bordsport.scripts.cli import app

def show(command, words):
    assert app([*words, "--help"], prog_name="bordsport", standalone_mode=False) == 0
    for name, part in getattr(command, "commands", {}).items():
        show(part, [*words, name])

show(typer.main.get_command(app), [])
assert not (slow := sys.modules.keys() & {"torch", "pandas", "scipy", "matplotlib", "fastapi", "pygame"}), slow
"""


def test_every_help_answers_without_a_slow_import():
    done = subprocess.run([sys.executable, "-c", EVERY_HELP], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Usage:") >= 12


def test_it_tells_its_version():
    assert CliRunner().invoke(cli.app, ["--version"]).output == f"{version('bordsport')}\n"


@pytest.mark.parametrize("bug", [ValueError, KeyError])
def test_a_bug_keeps_its_traceback(bug, monkeypatch):
    def broken(*_):
        raise bug("our own fault")

    monkeypatch.setattr("bordsport.envs.records.read_record", broken)
    monkeypatch.setattr(sys, "argv", ["bordsport", "replay", "games.jsonl"])
    with pytest.raises(bug, match="our own fault"):
        cli.main()
