"""The README's way to install the environments alone.

Each test runs a Python that sees only the libraries which the README's commands install, with what those require.
"""

import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import distribution, requires

import pytest
from packaging.requirements import Requirement

from bordsport import agents
from bordsport.agents.core.catalog import built_in_agents
from bordsport.envs.core.libraries import explaining_missing_libraries
from tests.test_packaging import PROJECT, ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")

REQUIREMENTS = PROJECT["dependencies"] + [
    f'{line}; extra == "{extra}"' for extra, lines in PROJECT["optional-dependencies"].items() for line in lines
]
PLAY = """
import gymnasium, numpy as np, bordsport.envs

def play(game, **options):
    short = {"hockey": {"periods": 1}, "football": {"half_length": 3}}[game]
    env, over = gymnasium.make(f"bordsport/{game.title()}-v0", **short, **options), False
    env.reset(seed=0)
    while not over:
        over = env.step(env.unwrapped.action_masks().argmax())[2]
    return env
"""


def readme_commands():
    """The libraries that the README's block of pip commands names: those that all need, and those for numba."""
    blocks = re.findall(r"```sh.*?\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    (block,) = (block for block in blocks if "--no-deps" in block)
    libraries, for_numba, itself = (shlex.split(line, comments=True) for line in block.splitlines())
    assert itself == ["pip", "install", "--no-deps", "."]
    assert libraries[:2] == for_numba[:2] == ["pip", "install"]
    return libraries[2:], for_numba[2:]


def with_what_they_require(lines):
    for requirement in map(Requirement, lines):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield requirement.name
            yield from with_what_they_require(requires(requirement.name) or ())


def python_with(libraries, folder):
    """Link bordsport and these libraries into the folder, and return a function that runs a program on them alone."""
    (folder / "bordsport").mkdir()
    for part in "agents", "envs", "scripts":
        (folder / "bordsport" / part).symlink_to(ROOT / part)
    (folder / "bordsport.dist-info").mkdir()
    metadata = "".join(f"Requires-Dist: {line}\n" for line in REQUIREMENTS)
    (folder / "bordsport.dist-info" / "METADATA").write_text(metadata, encoding="utf-8")
    installed = [distribution(name) for name in set(with_what_they_require(libraries))]
    for path in {library.locate_file(file.parts[0]) for library in installed for file in library.files}:
        if path.name not in ("..", "__pycache__"):
            (folder / path.name).symlink_to(path)

    def run(program, *arguments):
        command = [sys.executable, "-S", "-c", program, *arguments]  # -S leaves out the installed libraries.
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return python_with(readme_commands()[0], tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def with_numba(tmp_path_factory):
    libraries, for_numba = readme_commands()
    return python_with(libraries + for_numba, tmp_path_factory.mktemp("numba"))


def refusals(run, attempts):
    """Run each line of Python, and return by line the library that its one-line message says to install."""
    done = run(
        f"""{PLAY}
for attempt in {list(attempts)}:
    try:
        exec(attempt)
        print("nothing was missing")
    except bordsport.envs.InputError as error:
        assert isinstance(error, ModuleNotFoundError), error
        print(error)
"""
    )
    assert done.returncode == 0, done.stderr
    return dict(zip(attempts, map(library_in, done.stdout.splitlines()), strict=True))


def library_in(line):
    found = re.fullmatch(r'this needs (\S+), which is not installed: run pip install .*"\1[<>].*', line)
    return found[1] if found else line


def test_the_readme_asks_for_the_versions_that_the_package_does():
    libraries, for_numba = readme_commands()
    assert set(map(Requirement, libraries + for_numba)) <= set(map(Requirement, PROJECT["dependencies"]))


def test_both_games_play_with_three_libraries(plain):
    done = plain(
        f"""{PLAY}
from bordsport.envs import Simulator

for game in "hockey", "football":
    play(game, opponent="random")
    assert play(game, opponent="heuristic", render_mode="svg").render().startswith("<svg")
    gymnasium.make_vec(f"bordsport/{{game.title()}}-v0", 4).reset(seed=0)
    gymnasium.make(f"bordsport/{{game.title()}}Text-v0").reset(seed=0)
    table = getattr(bordsport.envs, f"{{game}}_v0").env(render_mode="ansi")
    table.reset(seed=0)
    assert table.render()
    simulator = Simulator(game)
    states = simulator.new(np.arange(2))
    simulator.outcomes(states, simulator.legal(states).argmax(axis=1))
"""
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_numba_takes_the_readmes_second_command(with_numba):
    done = with_numba(f"{PLAY}\nplay('hockey', opponent='heuristic', backend='numba')")
    assert done.returncode == 0, done.stderr


def test_what_needs_more_names_the_library_and_how_to_install_it(plain):
    needs = {
        "play('hockey', backend='numba')": "numba",
        "bordsport.envs.Simulator('football', 'numba')": "numba",
        "play('hockey', render_mode='rgb_array').render()": "pillow",
        "play('hockey', render_mode='human')": "pygame-ce",
        "play('hockey', opponent='ppo')": "torch",
        "play('football', opponent='champion')": "numba",
        "bordsport.envs.features('hockey', [], [])": "numba",
        "play('hockey', opponent='chat:model')": "openai",
        "import bordsport.envs.openspiel": "open-spiel",
        "import bordsport.agents.analysis": "pandas",
        "from bordsport.agents import SB3VecEnv": "stable-baselines3",
        "from bordsport.agents import sb3_policy": "torch",
    }
    assert refusals(plain, needs) == needs


def test_no_public_name_and_no_built_in_agent_fails_in_another_way(plain):
    attempts = [f"from bordsport.agents import {name}" for name in agents.__all__]
    for game in "hockey", "football":
        attempts += [f"play('{game}', opponent='{name}')" for name in built_in_agents(game)]
    ours = {Requirement(line).name for line in REQUIREMENTS}
    assert set(refusals(plain, attempts).values()) <= ours | {"nothing was missing"}


def test_the_command_names_a_missing_library_in_one_line(plain, tmp_path):
    with_typer = python_with([*readme_commands()[0], "typer"], tmp_path)
    for run, library in (plain, "typer"), (with_typer, "fastapi"):
        done = run("from bordsport.scripts.cli import main; main()", "serve")
        assert (done.returncode, done.stdout) == (2, "")
        assert library_in(done.stderr.removeprefix("error: ").removesuffix("\n")) == library


@pytest.mark.parametrize("module", ["nowhere", "jax"])  # Only the benchmark's peers use JAX.
def test_a_module_that_is_none_of_our_libraries_is_missing_in_the_usual_way(module):
    with pytest.raises(ModuleNotFoundError) as raised, explaining_missing_libraries():
        raise ModuleNotFoundError(name=module)
    assert raised.type is ModuleNotFoundError
