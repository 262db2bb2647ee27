"""The user's Python code behind a name such as "mine.py:act", read once and the same in every process.

Python imports a module once and never says from which text, so its copy may be older than the file, and two agents'
`helper.py` would pass for one. `UserCode` therefore runs the user's modules apart, from source that it has read and
keeps. It pickles as that source. Data files may be large, so it keeps only their digests, and refuses to run the code
anywhere else once one of them has changed.
"""

import ast
import builtins
import importlib
import io
import os
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, reduce
from hashlib import sha256
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.metadata import packages_distributions
from importlib.util import resolve_name, spec_from_file_location
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import cloudpickle
import numpy as np

from ...envs.core.checks import InputError
from ...envs.core.guards import Caught
from ..storage.digests import bytes_digest, file_digest

# Compiled libraries open these without Python's knowledge, so they are found by their names in the code.
_WEIGHT_SUFFIXES = (".safetensors", ".onnx", ".h5", ".keras", ".tflite", ".pt")
_CACHE_SUFFIXES = (".nbi", ".nbc", ".pyc")
_LIBRARY_FOLDERS = ("site-packages", "dist-packages", "__pycache__", ".dist-info", ".egg-info", ".cache", ".config")
_SYSTEM_FOLDERS = (sysconfig.get_path("stdlib"), "/proc", "/sys", "/dev", "/etc")
_OUR_FOLDERS = tuple(Path(__file__).parents[2] / part for part in ("agents", "envs"))
_NEVER_THE_USERS = ("bordsport", "__main__", "__mp_main__")

_loaded: deque["UserCode"] = deque(maxlen=64)  # What this process has run, so that it need not run it again.


class OwnFolder:
    """A working folder for the code in a `with` block alone. If the code changes it, its next block goes on there."""

    def __init__(self, first: Path | None = None) -> None:
        self._own = str(first) if first and first.is_dir() else None

    def __enter__(self) -> None:
        self._callers = os.getcwd()
        if self._own:
            os.chdir(self._own)

    def __exit__(self, *_: object) -> None:
        try:
            if (now := os.getcwd()) != self._callers or self._own:
                self._own = now
        finally:
            os.chdir(self._callers)


class UserCode(SourceLoader):
    """A module or .py file of the user's, with the user's other modules that it imports.

    Call it only in a `with` block, in which its own modules stand in `sys.modules`, and it has its own working folder.
    Python's import system then uses it as a finder and a loader. Installed libraries are imported as usual.
    """

    def __init__(self, place: str, home: Path) -> None:
        """Prepare to read `place`, a module's name or a .py file's absolute path, with `home` as its working folder."""
        self._place, self._home, self._folder = place, home, OwnFolder(home)
        self._root = Path(place).parent if _is_file(place) else home  # Its other modules are looked for here first.
        self._specs: dict[str, tuple[str | None, list[str] | None]] = {}  # A module's file, and a package's folders.
        self._sources: dict[str, bytes] = {}  # By file.
        self._data: dict[Path, str | None] = {}  # The digests of its other files.
        self._modules: dict[str, ModuleType] = {}
        self._main: Any = None  # The module that `place` names, once it has run.
        self._depth = 0  # The number of `with` blocks that are open.

    @classmethod
    def load(cls, place: str, home: Path) -> "UserCode":
        """Run a module or .py file as it is on disk now, as seen from the folder `home`, or raise an InputError.

        If this process has run it before and none of its files has changed, it is not run again.
        """
        if _is_file(place):
            if not (path := home / os.path.expanduser(place)).is_file():
                raise InputError(f"there is no file {path}")
            place = str(path.resolve())
        for code in _loaded:
            same = (code._place, code._home) == (place, home)
            if same and all(file_digest(path) == digest for path, digest in code._files.items()):
                return code
        return cls(place, home)._run()

    @property
    def file(self) -> Path:
        """The file of the module that was named."""
        return Path(getattr(self._main, "__file__", None) or self._home / self._place)

    @property
    def _files(self) -> dict[Path, str | None]:
        return {Path(path): bytes_digest(source) for path, source in self._sources.items()} | self._data

    def digests(self) -> dict[str, str | None]:
        """Return the digests of all the code's files as they were when it read them, by their paths from `file`."""
        folder = self.file.parent
        return {
            Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix(): digest
            for path, digest in sorted(self._files.items())
        }

    def attribute(self, name: str) -> Any:
        """Return an attribute of the module, such as "act" or "agent.act", or raise an InputError."""
        try:
            return reduce(getattr, name.split("."), self._main)
        except AttributeError:
            place = self.file.name if _is_file(self._place) else self._place
            raise InputError(f"{place} has no attribute {name!r}") from None

    @contextmanager
    def noting_reads(self) -> Iterator[None]:
        """Count the user's files that the block reads as part of the code, but not one that it writes, such as a log.

        Raises an InputError if a file is no longer as it was when the code first read it, here or in another process.
        """
        read, written = set[Path](), set[Path]()

        def note(path: Path, writes: bool) -> None:
            if writes:
                written.add(path)
            elif path not in written and self._add_data(path):
                read.add(path)

        with _watching_open(note):
            yield
        self._data = {path: digest for path, digest in self._data.items() if path not in written}
        self.require_unchanged(sorted(read - written))

    def require_unchanged(self, paths: Collection[Path] | None = None) -> None:
        """Raise an InputError if one of these data files, or by default any, is not as it was when first read."""
        for path in self._data if paths is None else paths:
            if file_digest(path) != self._data[path]:
                raise InputError(
                    f"{path} has changed since {self._place} first read it, so the same agent cannot be loaded again: "
                    "let it read a copy that nothing writes to"
                )

    def require_same_choice(self, first: Collection[str]) -> None:
        """Raise an InputError if the code has picked a new data file, as code that loads the latest checkpoint does.

        `first` has the keys of `digests` from when the agent was first loaded. A new file counts only if it is like
        one of those, by its name or by its folder and suffix, since a library may read its own files once a process.
        """
        for new, old in product(map(Path, self.digests().keys() - first), map(Path, first)):
            if new.suffix != ".py" and (new.name == old.name or (new.parent, new.suffix) == (old.parent, old.suffix)):
                raise InputError(
                    f"{self._place} now reads {new}, which it did not at first, so the same agent cannot be loaded "
                    "again: let it name one file"
                )

    def _run(self) -> Self:
        """Import the named module from the held source, and note the data files that it reads or names."""
        search_last_in(self._root)
        name = self._name_the_file() if _is_file(self._place) else self._place
        is_the_users = self._hold_if_the_users(name)
        with self.noting_reads(), Caught() as caught, self:
            self._main = importlib.import_module(name)
        if caught.fault:
            raise InputError(f"cannot import the agent's module {self._place}: {caught}") from caught.fault
        if is_the_users:
            self._add_weights(vars(self._main).values(), self._root)
        elif name != "__main__":  # Of an installed library, only this one file is noted.
            self._data.setdefault(self.file, file_digest(self.file))
        self.require_unchanged()
        _loaded.append(self)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._place, self._home, self._specs, self._sources, self._data)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    # Finding the files.

    def _name_the_file(self) -> str:
        """Hold the .py file that was named, and return the module name under which it is to run.

        If a plain import would find this very file, the name is the file's own, so that a process which the code spawns
        can import it too. Otherwise it is a unique name, made from a hash of the path. The unique name can be imported
        in both cases, because numba's cache may refer to the module by it.
        """
        file = Path(self._place)
        unique = f"{file.stem.replace('.', '_')}_{sha256(os.fsencode(file)).hexdigest()[:8]}"
        if unique not in self._specs:
            self._hold(unique, self._place, None)
        usual = PathFinder.find_spec(file.stem) if self._find_at_the_top(file.stem) else None
        if usual and usual.origin and Path(usual.origin).resolve() == file:
            self._specs[file.stem] = self._specs[unique]
            return file.stem
        return unique

    def _hold_if_the_users(self, name: str) -> bool:
        """Read a module's source, without running it, unless it is a library's. Returns whether it is now held."""
        if name in self._specs:
            return True
        package, _, last = name.rpartition(".")
        if package:
            folders = self._specs[package][1] if self._hold_if_the_users(package) else None
            spec = PathFinder.find_spec(last, folders) if folders else None
        else:
            spec = self._find_at_the_top(name)
        if spec is None or not (spec.origin or ".py").endswith(".py"):  # Compiled modules cannot be loaded twice.
            return False
        folders = spec.submodule_search_locations
        self._hold(name, spec.origin, None if folders is None else list(folders))
        return True

    def _find_at_the_top(self, name: str) -> ModuleSpec | None:
        """Find a top-level module, first beside the named one and then as Python does. A library's gives None."""
        if name in _NEVER_THE_USERS or name in sys.stdlib_module_names:
            return None
        specs = (finder.find_spec(name, None) for finder in sys.meta_path if not isinstance(finder, UserCode))
        usual = next(filter(None, specs), None)
        is_named = self._place.partition(".")[0] == name  # The package that was named counts even if it is editable.
        if usual and not _is_the_users(usual, self._home, even_if_installed=is_named):
            return None
        beside = PathFinder.find_spec(name, [str(self._root)])
        if beside and beside.origin is None and usual and usual.origin:  # As in Python, a bare folder hides no module.
            return usual
        return beside or usual

    def _hold(self, name: str, file: str | None, folders: list[str] | None) -> None:
        """Keep a module's source, and that of the user's modules that it imports, even inside a function."""
        self._specs[name] = file, folders
        if file is None:
            return
        self._sources[file] = source = Path(file).read_bytes()
        package = name if folders else name.rpartition(".")[0]
        with suppress(SyntaxError, ValueError):  # Running it will tell.
            nodes = list(ast.walk(ast.parse(source)))
            self._add_weights([node.value for node in nodes if isinstance(node, ast.Constant)], Path(file).parent)
            for node in nodes:
                for imported in _imported_by(node, package):
                    self._hold_if_the_users(imported)

    def _add_weights(self, values: Any, folder: Path) -> None:
        """Note each of the values that names a file of weights, in the working folder or in `folder`."""
        for value in list(values):
            if isinstance(value, str | Path) and str(value).endswith(_WEIGHT_SUFFIXES):
                for start in self._home, folder:
                    self._add_data(Path(os.path.abspath(start / value)))

    def _add_data(self, path: Path) -> bool:
        """Note a file's digest, unless it has one. Returns whether the file is one of the user's data files."""
        if str(path) in self._sources or path.suffix in _CACHE_SUFFIXES or _in_a_library(path):
            return False
        if path not in self._data and os.path.isfile(path):
            self._data[path] = file_digest(path)
        return path in self._data

    # Standing in for Python's own modules, and the methods of a finder and a loader.

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        self._folder.__enter__()
        self._displaced = {name: sys.modules.pop(name) for name in self._specs if name in sys.modules}
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        sys.meta_path.remove(self)
        self._modules = {name: sys.modules.pop(name) for name in self._specs if name in sys.modules}
        sys.modules.update(self._displaced)
        self._folder.__exit__()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Tell the import system how to load one of the user's modules, or return None for any other."""
        held_before = set(self._specs)
        if not self._hold_if_the_users(name):
            return None
        self._displaced |= {new: sys.modules.pop(new) for new in self._specs.keys() - held_before if new in sys.modules}
        file, folders = self._specs[name]
        if file:
            return spec_from_file_location(name, file, loader=self, submodule_search_locations=folders)
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = folders
        return namespace

    def get_filename(self, fullname: str) -> str:
        """Return the file that a held module was read from."""
        return str(self._specs[fullname][0])

    def get_data(self, path: str) -> bytes:
        """Return a held module's source. `pkgutil.get_data` asks here for a package's other files too."""
        return self._sources[path] if path in self._sources else Path(path).read_bytes()

    def get_resource_reader(self, fullname: str) -> Any:
        """Return Python's own reader of a package's data files, for `importlib.resources`."""
        return SourceFileLoader(fullname, self.get_filename(fullname)).get_resource_reader(fullname)


def _restored(place: str, home: Path, specs: Any, sources: Any, data: Any) -> UserCode:
    """Unpickle code: take the same code if this process has run it, and otherwise run the source that was sent."""
    for code in _loaded:
        if (code._place, code._home, code._sources, code._data) == (place, home, sources, data):
            return code
    code = UserCode(place, home)
    code._specs, code._sources, code._data = specs, sources, data
    code.require_unchanged()
    return code._run()


def pickle_for_workers(thing: Any) -> bytes:
    """Pickle with the user's own functions and classes by value, as a worker's import might give another version.

    Raises an InputError if that cannot be done.
    """
    home, registered = Path.cwd(), cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as undo, Caught() as caught:
        for name, module in list(sys.modules.items()):
            if "." in name or name in _NEVER_THE_USERS or name in registered or type(module) is not ModuleType:
                continue
            if module.__spec__ and module.__name__ == name and _is_the_users(module.__spec__, home):
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        pickled: bytes = cloudpickle.dumps(thing)
        return pickled
    message = f"an agent cannot be pickled for another process ({caught}): give it as file.py:attribute"
    raise InputError(message) from caught.fault


def search_last_in(folder: Path) -> None:
    """Let imports find modules in this folder. It comes last, so that a user's random.py hides nothing installed."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _is_file(place: str) -> bool:
    return place.lower().endswith(".py")


def _is_the_users(spec: ModuleSpec, home: Path, even_if_installed: bool = False) -> bool:
    """Tell a top-level module of the user's from a library, which may also be an editable install outside `home`."""
    folders = list(spec.submodule_search_locations or ())
    places = [Path(place) for place in folders or ([str(spec.origin)] if spec.has_location else [])]
    if not places or any(_in_a_library(place) for place in places):
        return False
    return even_if_installed or places[0].parent == home or spec.name not in _installed_packages()


@cache
def _installed_packages() -> frozenset[str]:
    return frozenset(packages_distributions())


@cache
def _in_a_library(path: Path) -> bool:
    in_such_a_folder = any(part.endswith(_LIBRARY_FOLDERS) for part in path.parent.parts)
    return in_such_a_folder or any(path.is_relative_to(str(folder)) for folder in (*_SYSTEM_FOLDERS, *_OUR_FOLDERS))


def _imported_by(node: ast.AST, package: str) -> list[str]:
    """Return the names that an import statement could mean as modules, and none for any other node."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        with suppress(ImportError):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            return [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return []


@contextmanager
def _watching_open(note: Callable[[Path, bool], None]) -> Iterator[None]:
    """Call `note` with the path of each file that the block opens, and whether it may write to it."""
    listening = True

    def watched(opener: Callable[..., Any], first: int) -> Callable[..., Any]:
        def open_and_note(*arguments: Any, **keywords: Any) -> Any:
            nonlocal listening
            file, mode, *_ = *arguments[first:], keywords.get("mode", "r"), None
            if listening and len(arguments) > first and isinstance(file, str | bytes | os.PathLike):
                listening = False  # `note` opens the file too.
                try:
                    note(Path(os.path.abspath(os.fsdecode(file))), any(letter in mode for letter in "wax+"))
                finally:
                    listening = True
            return opener(*arguments, **keywords)

        return open_and_note

    with ExitStack() as undo:
        # numpy's text readers hold the real `open`. Their method takes the file after `self`.
        for owner, first in (builtins, 0), (io, 0), (np.lib.npyio.DataSource, 1):
            undo.callback(setattr, owner, "open", owner.open)
            setattr(owner, "open", watched(owner.open, first))  # noqa: B010
        try:
            yield
        finally:
            listening = False  # A library that was imported in the block may keep our `open`.
