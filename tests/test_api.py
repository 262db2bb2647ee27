"""docs/api.md lists the public names: it agrees with the code, and the manual, examples and notebooks use no others."""

import inspect
import json
import re
import typing
from importlib import import_module
from pathlib import Path

import pytest
import typer

from bordsport.agents.arena import reports
from bordsport.agents.arena import store as ledger
from bordsport.agents.external import endpoint
from bordsport.agents.football.analysis import position_file
from bordsport.agents.storage import agent_files
from bordsport.agents.storage import files as storage
from bordsport.agents.training import folder
from bordsport.envs import InputError, make_game, records
from bordsport.envs.football import files
from bordsport.envs.games import GAMES
from bordsport.scripts import cli
from bordsport.scripts.page import shelf
from docs.site.public_names import MODULES, RESULTS, SECTIONS, find, quoted, result_class, rows

ROOT = Path(__file__).parents[1]


def top_names(module):
    return {re.match(r"`(\w+)", entry)[1] for entry, _ in rows(SECTIONS[module])} - {"env"}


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
    for entry, _ in rows(SECTIONS[module]):
        path, listed = re.fullmatch(r"`([\w.]+)(\(.*\))?`", entry).groups()
        found = find(module, path)
        assert listed == (parameters(found) if callable(found) and found is not InputError else None), path


@pytest.mark.parametrize("package", ["bordsport.envs", "bordsport.agents", "bordsport.agents.analysis"])
def test_a_package_exports_just_what_is_listed(package):
    assert set(import_module(package).__all__) == top_names(package)


@pytest.mark.parametrize("game", GAMES)
def test_the_rule_options(game):
    (meaning,) = (meaning for entry, meaning in rows(SECTIONS["bordsport.envs"]) if entry.startswith(f"`{game}_v0.env"))
    assert quoted(meaning) == list(make_game(game).options())


def test_the_results_attributes():
    found = {label: list(result_class(label).__annotations__) for label in RESULTS}
    found["Step"].remove("matches")  # the engine's state, which is private
    assert {label: quoted(names) for label, names in rows(SECTIONS["Results"])} == found


def our_classes(annotation):
    """Yield bordsport's classes in an annotation, such as `Record` in `Iterator[Record]`."""
    kind = typing.get_origin(annotation) or annotation
    if inspect.isclass(kind) and kind.__module__.startswith("bordsport."):
        yield kind
    for argument in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from our_classes(argument)


def test_every_class_that_a_public_function_returns_is_among_the_results():
    public = [
        find(module, quoted(name)[0].partition("(")[0]) for module in MODULES for name, _ in rows(SECTIONS[module])
    ]
    functions = [each for each in public if inspect.isroutine(each) and not hasattr(each, "__isabstractmethod__")]
    annotations = [typing.get_type_hints(function)["return"] for function in functions]
    assert typing.Any not in annotations  # which could hide a result
    for label, names in rows(SECTIONS["Results"]):
        annotations += map(typing.get_type_hints(result_class(label)).get, quoted(names))
    returned = {kind for annotation in annotations for kind in our_classes(annotation)}
    # These are objects to work with, whose methods the manual describes.
    with_methods = {"Agent", "Game", "NetworkPolicy", "OpenSpielState", "Sample", "States", "TurnBasedEnv"}
    assert {kind.__name__ for kind in returned - set(map(result_class, RESULTS))} == with_methods


def test_the_commands_and_their_flags():
    listed = {command: set(quoted(names)) for command, _, names in rows(SECTIONS["Commands"])}
    assert listed == dict(flags(typer.main.get_command(cli.app), "bordsport"))


def test_the_formats_versions():
    assert {re.match(r"\[(.*?)\]", name)[1]: int(version) for name, version, _ in rows(SECTIONS["Stored formats"])} == {
        "Agent": agent_files.VERSION,
        "Run": folder.VERSION,
        "Weights and checkpoint": int(storage.ARRAYS_VERSION),
        "Record": records.VERSION,
        "Results": reports.VERSION,
        "Progress": ledger.VERSION,
        "Chat log": endpoint.LOG_VERSION,
        "Match on the page": shelf.VERSION,
        "Board": files.BOARD_FORMAT,
        "Squad": files.SQUAD_FORMAT,
        "Position": position_file.FORMAT,
    }


def test_the_manual_the_examples_and_the_notebooks_import_only_public_names():
    paths = (ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.py"))
    texts = [path.read_text(encoding="utf-8") for path in paths]
    for path in set(ROOT.glob("notebooks/*.ipynb")) - {ROOT / "notebooks" / "when-to-shoot.ipynb"}:
        texts += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    imports = re.findall(r"^from (bordsport\S*) import (\([^)]*|.*)", "\n".join(texts), re.MULTILINE)
    used = {(module, name) for module, names in imports for name in re.findall(r"\w+", names)}
    assert ("bordsport.agents", "load_agent") in used
    assert used - {(module, name) for module in MODULES for name in top_names(module)} == set()
