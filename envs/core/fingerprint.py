"""What source a module is made from, so that machine code is never kept longer than the source that gave it."""

import ast
import sys
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path


def fingerprint(module: str) -> bytes:
    """A hash of a loaded module's file and of all those in its top package that it imports, directly or not."""
    found, waiting = set(), {module}
    while waiting:
        found.add(name := waiting.pop())
        waiting |= {each for each in _read(name)[1] if getattr(sys.modules.get(each), "__file__", None)} - found
    return sha256(b"".join(_read(name)[0] for name in sorted(found))).digest()


@cache
def _read(name: str) -> tuple[bytes, list[str]]:
    """A module's hash, and the names that its `from` lines may mean as modules."""
    module = sys.modules[name]
    source, imported = Path(str(module.__file__)).read_bytes(), []
    for line in ast.parse(source).body:
        if isinstance(line, ast.ImportFrom):
            origin = resolve_name("." * line.level + (line.module or ""), module.__package__)
            if origin.partition(".")[0] == name.partition(".")[0]:
                imported += [origin, *(f"{origin}.{alias.name}" for alias in line.names)]
    return sha256(source).digest(), imported
