"""Outside agents by name: "module:attribute", "file.py:attribute", a file from SB3's `model.save`, or an ONNX file."""

import importlib
import os
import sys
from dataclasses import dataclass, field
from functools import reduce
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any
from zipfile import is_zipfile

from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ..policy.onnx_agent import GraphAgent
from ..storage.digests import file_digest
from .agent import ExternalAgent
from .guards import Caught, OwnFolder
from .reads import named_files, noting_reads


@dataclass
class _Loaded:
    """A module of the user's, and what Python does not tell again once it has been imported."""

    module: ModuleType
    folder: OwnFolder
    files: set[Path]
    digests: dict[Path, str | None] = field(default_factory=dict)  # of the files as they were then


_loaded: dict[str, _Loaded] = {}  # by the module's name or the file's path


class Imported(ExternalAgent):
    """The agent that `name` stands for, as seen from the folder `home`.

    It pickles as its name, so it reaches other processes even if what it holds cannot be pickled.
    """

    def __init__(self, game: Game[Any], seed: int, name: str, home: Path) -> None:
        self._arguments = game, seed, name, home
        self.files: set[Path] = set()  # of the user's, that it is made of
        place, _, self.attribute = name.rpartition(":")
        if name.lower().endswith(".py"):
            raise InputError(f"name the agent in the file too, as in {name}:act")
        if not place.lower().endswith(".py") and (path := model_file(name, home)):
            from .sb3 import file_agent

            _search_in(home)  # for the classes that the model was built from
            self.file, self.attribute = _existing(path), ""
            super().__init__(game, seed, file_agent(self.file, game, seed))
            return
        if _is_graph(name, home):
            self.file, self.attribute = _existing(home / os.path.expanduser(name)), ""
            super().__init__(game, seed, GraphAgent(game, seed, self.file))
            return
        loaded = _import(place, home)
        self.file = Path(getattr(loaded.module, "__file__", None) or home / place)
        player = _attribute(loaded, place, self.attribute)
        with noting_reads(loaded.files):
            super().__init__(game, seed, player, loaded.folder)
        loaded.files |= named_files(loaded.module, home)
        loaded.digests |= {path: file_digest(path) for path in loaded.files - loaded.digests.keys()}
        self.files = set(loaded.files)

    def __reduce__(self) -> tuple[Any, ...]:
        return Imported, self._arguments, {"_decisions": self._decisions}


def import_named(place: str, attribute: str, home: Path) -> Any:
    """What "PLACE:ATTRIBUTE" stands for, where the place is a module or a file."""
    return _attribute(_import(place, home), place, attribute)


def _attribute(loaded: _Loaded, place: str, attribute: str) -> Any:
    try:
        return reduce(getattr, attribute.split("."), loaded.module)
    except AttributeError:
        raise InputError(f"{place} has no attribute {attribute!r}") from None


def is_outside_name(name: str, home: Path) -> bool:
    return _is_in_module(name) or name.lower().endswith((".py", ".onnx")) or model_file(name, home) is not None


def _is_in_module(name: str) -> bool:
    place, _, attribute = name.rpartition(":")
    return bool(place) and attribute.replace(".", "_").isidentifier()


def _is_graph(name: str, home: Path) -> bool:
    return name.lower().endswith(".onnx") and (
        os.path.isfile(home / os.path.expanduser(name)) or not _is_in_module(name)
    )


def model_file(name: str, home: Path) -> Path | None:
    """The file that `model.save(name)` writes: it adds .zip only to a name that has no suffix."""
    path = home / os.path.expanduser(name)
    if name.lower().endswith(".zip") or (os.path.isfile(path) and is_zipfile(path)):
        return path
    return Path(f"{path}.zip") if name and os.path.isfile(f"{path}.zip") else None


def _existing(path: Path) -> Path:
    if not os.path.isfile(path):
        raise InputError(f"there is no file {path}")
    return path.resolve()


def _search_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that a user's random.py or agents/ hides nothing that is installed
    importlib.invalidate_caches()


def _import(place: str, home: Path) -> _Loaded:
    """A module is imported once, as Python does. A file is run again if it has changed, or anything that it read."""
    path = _existing(home / os.path.expanduser(place)) if place.lower().endswith(".py") else None
    known = _loaded.get(key := str(path or place))
    if known and not path and sys.modules.get(place) is known.module:
        return known
    if known and path and all(file_digest(file) == digest for file, digest in known.digests.items()):
        return known
    _search_in(path.parent if path else home)
    folder, files = OwnFolder(), set[Path]()
    with Caught() as caught, folder, noting_reads(files):
        module = _run_file(path) if path else importlib.import_module(place)
    if caught.fault:
        raise InputError(f"cannot import the agent's module {place}: {caught}") from caught.fault
    _loaded[key] = _Loaded(module, folder, files, {file: file_digest(file) for file in (*files, path) if file})
    return _loaded[key]


def _run_file(path: Path) -> ModuleType:
    """Two files of one name stay apart."""
    module = ModuleType(f"{path.stem}_{sha256(bytes(path)).hexdigest()[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
