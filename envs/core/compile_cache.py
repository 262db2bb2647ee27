"""The machine code of kernels (the compiled functions that Python calls), kept on disk so that each is compiled once.

The cache only ever saves time. A file's name is a hash of all that decides its code, so one release can never load
another's. A file that is damaged, or that cannot be read or written, costs a compile and nothing else.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from filelock import FileLock
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.runtime.nrt import rtsys
from platformdirs import user_cache_path

from .fingerprint import fingerprint

_CHECKSUM_BYTES = 32
_DAYS_KEPT_UNUSED = 30


def cache_folder() -> Path:
    """Return the folder for machine code: under NUMBA_CACHE_DIR if that is set, and else in the user's cache."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "bordsport") if chosen else user_cache_path("bordsport") / "compiled"


class KernelCache:
    """The cache of one kernel. numba's dispatcher calls `load_overload` before it compiles, and `save_overload` after.

    numba's own cache does not serve: it misses changes in the files that a kernel draws on, and it trusts an index
    that a failed write can leave pointing at older code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._name = function.__module__, function.__qualname__
        self._fingerprint = fingerprint(self._module)
        self.cache_path = cache_folder().absolute()

    @contextmanager
    def one_process_at_a_time(self) -> Iterator[None]:
        """Hold this kernel's lock, so that one of several workers compiles and the others then load its code."""
        with ExitStack() as stack:
            with suppress(OSError, NotImplementedError):  # Older filelocks raise the second if locks are unsupported.
                stack.enter_context(FileLock(self.cache_path / f"{self._name}-{self._fingerprint}.lock"))
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return numba's compile result for these argument types, or None if the cache has no whole copy of it."""
        rtsys.initialize(context)  # The code needs numba's runtime, but not its compiler, which is slow to load.
        if self._fingerprint is None:
            _announce(f"Compiling {self._module} to machine code, as its source has changed since it was imported.")
            return None
        path, stored = self._path(signature, context.codegen()), b""
        with suppress(OSError):
            stored = path.read_bytes()
            os.utime(path)  # This marks it as still in use.
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != sha256(code).digest():
            _announce(f"Compiling {self._module} to machine code. This is done once.")
            return None
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        """Store a compile result, unless its code holds addresses that are valid in this process alone."""
        if self._fingerprint is None or result.library.has_dynamic_globals:
            return
        code = serialize.dumps(result._reduce())
        try:
            self._remove_unused()
            self._path(signature, result.codegen).write_bytes(sha256(code).digest() + code)
        except OSError as error:
            _announce(
                f"The machine code cannot be kept in {self.cache_path} ({error.strerror}). It will be compiled at "
                "every start, until NUMBA_CACHE_DIR names a folder that can be written."
            )

    def _path(self, signature: Any, codegen: Any) -> Path:
        """Return the file for this kernel's code, named by a hash of all that decides that code."""
        libraries = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        processor, checks_bounds = codegen.magic_tuple(), os.environ.get("NUMBA_BOUNDSCHECK")
        decisive = self._module, self._name, self._fingerprint, str(signature), libraries, processor, checks_bounds
        return self.cache_path / f"{self._name}-{sha256(repr(decisive).encode()).hexdigest()[:32]}.nbc"

    def _remove_unused(self) -> None:
        """Delete the files of any kernel that have not been used for `_DAYS_KEPT_UNUSED` days."""
        oldest = time.time() - _DAYS_KEPT_UNUSED * 24 * 3600
        for path in self.cache_path.iterdir():
            with suppress(OSError):
                if path.suffix in (".nbc", ".lock") and path.stat().st_mtime < oldest:
                    path.unlink()


@cache
def _announce(message: str) -> None:
    """Print each message once. A full disk may hold the standard error stream too."""
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)
