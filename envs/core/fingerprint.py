"""A hash of the source that a module was imported from, under which its machine code is cached."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path

# Python does not keep the source that it imported. A file on disk is that source only if it has not been written
# since before the import, so this holds each file's size and times from then.
_stamps_before_import: dict[Path, tuple[int, int, int]] = {}


def watch_source(folder: Path) -> None:
    """Note the state of the source files under `folder`. Call this before any of them is imported."""
    for path in folder.rglob("*.py"):
        with suppress(OSError):
            _stamps_before_import[path] = _stamp(path)


def fingerprint(module: str) -> str | None:
    """Hash a loaded module's source, with all that it imports from its own top package, directly or not.

    Returns None if any of those files has changed since `watch_source` saw it, as the files on disk then no longer
    tell which code is running.
    """
    digests: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name in digests or not getattr(sys.modules.get(name), "__file__", None):
            continue
        if (found := _read(name)) is None:
            return None
        digests[name], imports = found
        waiting += imports
    return sha256(repr(sorted(digests.items())).encode()).hexdigest()


@cache
def _read(name: str) -> tuple[str, list[str]] | None:
    """Return the hash of a loaded module's source and the names that it imports, or None if its file has changed."""
    module = sys.modules[name]
    path = Path(str(module.__file__))
    try:
        source = path.read_bytes()
        if _stamp(path) != _stamps_before_import.get(path):
            return None
    except OSError:
        return None
    return sha256(source).hexdigest(), list(_imports(source, str(module.__package__)))


def _imports(source: bytes, package: str) -> Iterator[str]:
    """Yield each name in the same top package that the source's `from` lines could mean as a module."""
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ImportFrom):
            origin = resolve_name("." * statement.level + (statement.module or ""), package)
            if origin.partition(".")[0] == package.partition(".")[0]:
                yield origin
                yield from (f"{origin}.{alias.name}" for alias in statement.names)


def _stamp(path: Path) -> tuple[int, int, int]:
    """Return a file's size and its times of last change, which any write alters."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
