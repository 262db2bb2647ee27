"""When kernels are compiled, and when their code is loaded. Each start is a process, with a tiny package of its own."""

import os
import subprocess
import sys

import pytest

SOURCES = {
    "__init__.py": "",
    "constants.py": "STAKE = 1\n",
    "rules.py": """
from bordsport.envs.core.compiler import inlined
from .constants import STAKE

@inlined
def pay(money):
    return money + STAKE
""",
    "kernels.py": """
from bordsport.envs.core.compiler import kernel
from . import rules

@kernel
def run(money):
    return rules.pay(money)
""",
}


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "toy" / name).write_text(source, encoding="utf-8")
    return tmp_path / "toy"


def starts(toy, count=1, home="home"):
    """For each of these processes, begun at once: the kernel's answer, and what was said on stderr."""
    home = str(toy.parent / home)
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", "-c", "from toy.kernels import run; print(run(10))"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    workers = [subprocess.Popen(command, cwd=toy.parent, env=environment, **pipes) for _ in range(count)]
    return sorted((int(out or 0), err) for out, err in (worker.communicate(timeout=300) for worker in workers))


ONCE = "Compiling toy.kernels to machine code. This is done once.\n"


def test_one_of_several_workers_compiles_and_a_change_in_any_source_compiles_again(toy):
    assert starts(toy, 2) == [(11, ""), (11, ONCE)]
    (toy / "constants.py").write_text("STAKE = 2\n", encoding="utf-8")
    assert starts(toy) == [(12, ONCE)]


@pytest.mark.skipif(sys.platform == "win32", reason="its cache folder is not set by these variables")
def test_an_install_that_cannot_be_written_to_uses_the_users_cache_or_none(toy):
    (toy / "__pycache__").touch()  # a file in a folder's place stops even root
    assert starts(toy) + starts(toy) == [(11, ONCE), (11, "")]
    ((answer, said),) = starts(toy, home="toy/__pycache__/home")
    assert answer == 11
    assert "at every start, until NUMBA_CACHE_DIR" in said
