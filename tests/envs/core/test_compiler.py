"""When kernels are compiled, and when their code is loaded. Each start is a process, with a tiny package of its own."""

import os
import subprocess
import sys

import pytest

SOURCES = {
    "__init__.py": """
from pathlib import Path
from bordsport.envs.core.fingerprint import watch_source

watch_source(Path(__file__).parent)
""",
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


def starts(toy, count=1, home="home", first=""):
    """For each of these processes, begun at once: the kernel's answer, and what was said on stderr.

    Each runs the code `first` before it imports the kernel.
    """
    home = str(toy.parent / home)
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", "-c", f"{first}\nfrom toy.kernels import run; print(run(10))"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    workers = [subprocess.Popen(command, cwd=toy.parent, env=environment, **pipes) for _ in range(count)]
    return sorted((int(out or 0), err) for out, err in (worker.communicate(timeout=1800) for worker in workers))


ONCE = "Compiling toy.kernels to machine code. This is done once.\n"


def test_one_of_several_workers_compiles_and_a_change_in_any_source_compiles_again(toy):
    assert starts(toy, 2) == [(11, ""), (11, ONCE)]
    (toy / "constants.py").write_text("STAKE = 2\n", encoding="utf-8")
    assert starts(toy) == [(12, ONCE)]


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it has other cache folders, and no file size limit")
NO_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


@posix_only
def test_a_cache_folder_that_cannot_be_made_costs_only_time(toy):
    ((answer, said),) = starts(toy, home="toy/rules.py/home")  # a file in a folder's place stops even root
    assert answer == 11
    assert "at every start, until NUMBA_CACHE_DIR" in said


@pytest.mark.slow
@posix_only
def test_a_full_disk_after_an_upgrade_neither_stops_the_program_nor_brings_back_old_code(toy):
    assert starts(toy) == [(11, ONCE)]
    (toy / "constants.py").write_text("STAKE = 2\n", encoding="utf-8")
    ((answer, said),) = starts(toy, first=NO_ROOM)
    assert answer == 12
    assert "cannot be kept" in said
    assert starts(toy) + starts(toy) == [(12, ONCE), (12, "")]


@pytest.mark.slow
def test_code_from_source_that_changed_after_its_import_is_not_kept(toy):
    edit = "import pathlib, toy.constants; pathlib.Path('toy/constants.py').write_text('STAKE = 5')"
    ((answer, said),) = starts(toy, first=edit)
    assert answer == 11
    assert "has changed since it was imported" in said
    assert starts(toy) == [(15, ONCE)]


@pytest.mark.slow
@posix_only
def test_an_empty_cut_or_altered_file_is_compiled_again(toy):
    starts(toy)
    (path,) = toy.parent.rglob("*.nbc")
    whole = path.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:-200] + bytes(200)):
        path.write_bytes(damaged)
        assert starts(toy) == [(11, ONCE)]
    assert starts(toy) == [(11, "")]
