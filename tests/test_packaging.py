"""What pip installs: the wheel holds the whole source, and pyproject.toml names just the packages that it imports."""

import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.test_imports import imported

ROOT = Path(__file__).parents[1]
PARTS = ("agents", "envs", "scripts")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def requirements(lines):
    return {canonicalize_name(found.name): found.specifier for found in map(Requirement, lines)}


@pytest.mark.slow
def test_the_source_archive_and_its_wheel_hold_every_file_and_no_other(tmp_path):
    for part in PARTS:
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    source = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    beside = {"CHANGELOG.md", "CITATION.cff", "LICENSE", "MANIFEST.in", "README.md", "pyproject.toml"}
    (tmp_path / "tests").mkdir()
    for name in (*beside, "tests/test_packaging.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    command = [sys.executable, "-m", "build", "--no-isolation"]
    built = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert built.returncode == 0, built.stdout
    assert "is absent from the `packages`" not in built.stdout  # setuptools warns that it may stop packing such files.

    with tarfile.open(next(tmp_path.glob("dist/*.tar.gz"))) as archive:
        packed = {member.name.partition("/")[2] for member in archive if member.isfile()}
    assert {name for name in packed if ".egg-info/" not in name} == source | beside | {"PKG-INFO", "setup.cfg"}
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        installed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        assert installed == {f"bordsport/{name}" for name in source}
        assert f"bordsport-{PROJECT['version']}.dist-info/licenses/LICENSE" in wheel.namelist()


def test_the_dependencies_are_the_packages_that_the_source_imports():
    modules = {name.split(".")[0] for part in PARTS for path in (ROOT / part).rglob("*.py") for name in imported(path)}
    needed = modules - sys.stdlib_module_names - {"bordsport", "openai", "pyspiel", "ray"}  # the last three are extras
    providers = packages_distributions()
    assert {canonicalize_name(providers[module][0]) for module in needed} == set(requirements(PROJECT["dependencies"]))


def test_the_citation_and_the_changelog_have_the_packages_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))["version"] == PROJECT["version"]
    assert f"\n## {PROJECT['version']}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_every_requirement_is_pinned_within_its_range():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for name, allowed in requirements(group).items():
            assert name == "bordsport" or pins[name] in allowed, name
