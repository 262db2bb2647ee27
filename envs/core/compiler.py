"""The one place where numba is told how to compile. Import it only from modules that are loaded on first use."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """A compiled function that Python calls. Its machine code is cached on disk, and it releases the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True)(function))


def compiled(function: F) -> F:
    """A function that only kernels and other compiled functions call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))
