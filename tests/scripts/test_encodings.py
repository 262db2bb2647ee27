"""Output to a pipe that is not UTF-8, as on Windows."""

import io
import shutil
import sys
from importlib.resources import files

import pytest
import typer

from bordsport.scripts import cli

each_encoding = pytest.mark.parametrize("encoding", ["ascii", "cp1252"])


def piped(monkeypatch, encoding, *words):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", pipe)
    monkeypatch.setattr(sys, "argv", ["bordsport", *words])
    with pytest.raises(SystemExit) as ending:
        cli.main()
    assert ending.value.code == 0
    return pipe.buffer.getvalue().decode(encoding)


@each_encoding
def test_every_help_is_printed(monkeypatch, encoding):
    for name in typer.main.get_command(cli.app).commands:
        assert "Usage:" in piped(monkeypatch, encoding, name, "--help")


@each_encoding
def test_a_name_that_the_pipe_cannot_carry_is_spelt_out(monkeypatch, encoding, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(files("bordsport.agents.hockey") / "weights" / "ppo-v0", "λ")
    assert r"\u03bb" in piped(monkeypatch, encoding, "match", "hockey", "λ", "random", "--games", "2")
