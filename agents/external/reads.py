"""Which of the user's files an agent is made of: the modules that it imports, and the files that it reads."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

# Compiled libraries open these without Python's knowledge, so they are found by their names in the source.
_NATIVELY_READ = (".safetensors", ".onnx", ".h5", ".keras", ".tflite", ".pt")
_OUR_SOURCE = [Path(sys.modules[f"bordsport.{part}"].__path__[0]) for part in ("agents", "envs")]
_NOT_THE_USERS = [*_OUR_SOURCE, *map(Path, (sysconfig.get_path("stdlib"), "/proc", "/sys", "/dev", "/etc"))]
_LIBRARY_FOLDERS = ("site-packages", "dist-packages", "__pycache__", ".dist-info", ".egg-info", ".cache", ".config")

_listeners: list[tuple[set[Path], set[Path]]] = []  # for each open `noting_reads`: the files read, and those written


@contextmanager
def noting_reads(found: set[Path]) -> Iterator[None]:
    """Add the user's files that the block reads to `found`. One that it also writes, such as a log, is left out."""
    _listen()
    read, written = listener = set[Path](), set[Path]()
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()
    found.update(filter(_is_the_users, read))
    found -= written


def named_files(module: ModuleType, home: Path) -> set[Path]:
    """A module's file, those of the user's modules that it imports, however indirectly, and the weights they name."""
    found: set[Path] = set()
    waiting, package = [module], f"{module.__name__.partition('.')[0]}."
    while waiting:
        current = waiting.pop()
        path = Path(getattr(current, "__file__", None) or "").absolute()
        own = f"{current.__name__}.".startswith(package) or _is_the_users(path)
        if path in found or not path.is_file() or not own:
            continue
        found.add(path)
        for node in ast.walk(ast.parse(path.read_bytes())) if path.suffix == ".py" else ():
            waiting += [sys.modules[name] for name in _imported(node, current) if sys.modules.get(name)]
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.endswith(_NATIVELY_READ):
                found.update(filter(os.path.isfile, (home / node.value, path.parent / node.value)))
    return found


def _imported(node: ast.AST, module: ModuleType) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        with suppress(ImportError):
            source = resolve_name("." * node.level + (node.module or ""), module.__package__)
            return [source, *(f"{source}.{alias.name}" for alias in node.names)]
    return []


def _is_the_users(path: Path) -> bool:
    in_a_library = any(part.endswith(_LIBRARY_FOLDERS) for part in path.parent.parts)
    return not in_a_library and not any(map(path.is_relative_to, _NOT_THE_USERS)) and os.path.isfile(path)


@cache
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _listeners and not isinstance(arguments[0], int):
            path, writes = Path(os.fsdecode(arguments[0])).absolute(), arguments[2] & (os.O_WRONLY | os.O_RDWR)
            for listener in _listeners:
                listener[bool(writes)].add(path)

    sys.addaudithook(note)
