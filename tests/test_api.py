"""docs/api.md lists the public names: it agrees with the code, and the manual, examples and notebooks use no others."""

import inspect
import json
import re
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest
import typer

from bordsport.agents.arena import reports
from bordsport.agents.arena import store as ledger
from bordsport.agents.football.analysis import position_file
from bordsport.agents.storage import agent_files
from bordsport.agents.storage import files as storage
from bordsport.agents.training import folder
from bordsport.envs import InputError, hockey_v0, make_game, records
from bordsport.envs.football import files
from bordsport.envs.games import GAMES
from bordsport.scripts import cli
from bordsport.scripts.page import shelf

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^#+ `?([^`\n]+)`?\n(.*?)(?=^#|\Z)", PAGE, re.MULTILINE | re.DOTALL))
MODULES = [title for title in SECTIONS if title.startswith("bordsport.")]
RESULTS = {
    "Features": "envs.core.features:Features",
    "Record": "envs.records:Record",
    "Step": "envs.records:Step",
    "Run": "agents.training.run:Run",
    "Progress report": "agents.training.run:Progress",
    "Best response": "agents.training.ppo.learner:Exploit",
    "Match result": "agents.arena.tally:MatchResult",
    "Tournament result": "agents.arena.tournament:TournamentResult",
    "Standing": "agents.arena.tournament:Standing",
    "Pairing": "agents.arena.tournament:Pairing",
    "Rating": "agents.arena.benchmark:Rating",
    "One of its opponents": "agents.arena.benchmark:Opponent",
    "Sweep result": "agents.training.sweep_results:SweepResult",
    "Row of its summary": "agents.training.sweep_results:Summary",
    "Run of a sweep": "agents.training.sweep_results:SweepRun",
    "Transitions": "agents.analysis.samples:Transitions",
    "Hockey advice": "agents.hockey.analysis.advice:Advice",
    "Hockey play": "agents.hockey.analysis.advice:Play",
    "Football advice": "agents.football.analysis.advice:Advice",
    "Lineup advice": "agents.football.analysis.lineup:LineupAdvice",
    "Football play": "agents.football.analysis.advice:Play",
    "Football turn": "agents.football.analysis.advice:AdvisedTurn",
    "One of the best turns": "agents.core.judge:ValuedTurn",
}


def rows(section):
    """The cells of a section's tables, without their headings."""
    lines = re.findall(r"^\|(?!-)(.*)\|\n(?!\|-)", SECTIONS[section], re.MULTILINE)
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def top_names(module):
    return {re.match(r"`(\w+)", entry)[1] for entry, _ in rows(module)} - {"env"}


def parameters(function):
    given = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in given if each.name != "self"]))


def flags(command, name):
    if own := {flag for each in command.params for flag in each.opts + each.secondary_opts if flag.startswith("-")}:
        yield f"`{name}`", own
    for word, part in getattr(command, "commands", {}).items():
        yield from flags(part, f"{name} {word}")


@pytest.mark.parametrize("module", MODULES)
def test_each_name_is_there_with_these_parameters(module):
    for entry, _ in rows(module):
        path, listed = re.fullmatch(r"`([\w.]+)(\(.*\))?`", entry).groups()
        first, *rest = path.split(".")
        found = reduce(getattr, rest, hockey_v0.env() if first == "env" else getattr(import_module(module), first))
        assert listed == (parameters(found) if callable(found) and found is not InputError else None), path


@pytest.mark.parametrize("package", ["bordsport.envs", "bordsport.agents", "bordsport.agents.analysis"])
def test_a_package_exports_just_what_is_listed(package):
    assert set(import_module(package).__all__) == top_names(package)


@pytest.mark.parametrize("game", GAMES)
def test_the_rule_options(game):
    (meaning,) = (meaning for entry, meaning in rows("bordsport.envs") if entry.startswith(f"`{game}_v0.env"))
    assert quoted(meaning) == list(make_game(game).options())


def test_the_results_attributes():
    found = {}
    for label, place in RESULTS.items():
        module, name = place.split(":")
        found[label] = list(getattr(import_module(f"bordsport.{module}"), name).__annotations__)
    found["Step"].remove("matches")  # the engine's state, which is private
    assert {label: quoted(names) for label, names in rows("Results")} == found


def test_the_commands_and_their_flags():
    listed = {command: set(quoted(names)) for command, _, names in rows("Commands")}
    assert listed == dict(flags(typer.main.get_command(cli.app), "bordsport"))


def test_the_formats_versions():
    assert {re.match(r"\[(.*?)\]", name)[1]: int(version) for name, version, _ in rows("Stored formats")} == {
        "Agent": agent_files.VERSION,
        "Run": folder.VERSION,
        "Weights and checkpoint": int(storage.ARRAYS_VERSION),
        "Record": records.VERSION,
        "Results": reports.VERSION,
        "Progress": ledger.VERSION,
        "Match on the page": shelf.VERSION,
        "Board": files.BOARD_FORMAT,
        "Squad": files.SQUAD_FORMAT,
        "Position": position_file.FORMAT,
    }


def test_the_manual_the_examples_and_the_notebooks_import_only_public_names():
    paths = (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.py"))
    texts = [path.read_text(encoding="utf-8") for path in paths]
    for path in set(ROOT.glob("notebooks/*.ipynb")) - {ROOT / "notebooks" / "when-to-shoot.ipynb"}:
        texts += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    imports = re.findall(r"^from (bordsport\S*) import (\([^)]*|.*)", "\n".join(texts), re.MULTILINE)
    used = {(module, name) for module, names in imports for name in re.findall(r"\w+", names)}
    assert ("bordsport.agents", "load_agent") in used
    assert used - {(module, name) for module in MODULES for name in top_names(module)} == set()
