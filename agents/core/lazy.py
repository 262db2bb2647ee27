"""A package's names that are imported on first use. torch takes seconds to import, and an env needs none of it."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ...envs.core.libraries import explaining_missing_libraries


def on_first_use(package: str, **modules: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's `__getattr__` and `__dir__`. `modules` gives the relative module that each name is in."""

    @explaining_missing_libraries()
    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(modules[name], package), name)

    return find, lambda: [*vars(sys.modules[package]), *modules]
