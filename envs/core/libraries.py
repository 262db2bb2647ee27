"""What a user is told when a library is missing, as after installing the environments alone, or without an extra.

The environments need only numpy, Gymnasium and PettingZoo. Every other library is imported on first use, inside
`explaining_missing_libraries`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import requires

from .checks import InputError

# The extras whose libraries the package itself imports. The others are for examples, benchmarks and tests.
_EXTRAS = "chat", "onnx", "openspiel", "ray"
# What pip calls a library, where that is more than its module's name with hyphens for the underscores.
_PIP_NAMES = {"PIL": "pillow", "llvmlite": "numba", "pygame": "pygame-ce", "pyspiel": "open-spiel", "yaml": "pyyaml"}


class MissingLibrary(ModuleNotFoundError, InputError):
    """What the user asked for needs a library that is not installed. The message says how to install it."""


@contextmanager
def explaining_missing_libraries() -> Iterator[None]:
    """Turn a failure to find one of bordsport's libraries into a `MissingLibrary`. This also serves as a decorator.

    The failure to find any other module passes unchanged.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        module = error.name or ""
        library = _PIP_NAMES.get(module, module.replace("_", "-"))
        if not (wanted := _to_install(library)):
            raise
        command = " ".join(["pip install", *(f'"{requirement}"' for requirement in wanted)])
        raise MissingLibrary(f"this needs {library}, which is not installed: run {command}", name=module) from None


def _to_install(library: str) -> list[str]:
    """Return the library with the versions that bordsport allows, or all of its extra if it belongs to one.

    The list is empty if bordsport does not use the library.
    """
    by_extra: dict[str, list[str]] = {}
    for line in requires("bordsport") or ():  # Such as `numba<0.69,>=0.61.2` or `onnx>=1.17; extra == "onnx"`.
        requirement, _, extra = line.partition("; extra == ")
        by_extra.setdefault(extra.strip('"'), []).append(requirement)
    for extra in "", *_EXTRAS:
        for requirement in by_extra.get(extra, ()):
            if re.split(r"[^\w-]", requirement)[0] == library:
                return by_extra[extra] if extra else [requirement]
    return []
