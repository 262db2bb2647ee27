"""The one place where numba is told how to compile. Import it only from modules that are loaded on first use.

A kernel is a compiled function that Python calls. An inner function, marked `inlined` or `subroutine`, is one that only
compiled code calls. Nothing here changes numba's settings, so a user's own compiled code is not affected.

The classes at the end extend numba's internal ones, so pyproject.toml allows only the versions that have been tried.
Each class says what it saves, in CPU seconds of compiling Football's `champion` from an empty cache.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from .compile_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# `_nrt` is numba's runtime, which allocates arrays and counts references to them. A wrapper is the code through which
# Python or C would call a function. numpy's error model leaves out the check for division by zero.
_COMMON_OPTIONS: dict[str, Any] = {"nopython": True, "_nrt": False, "no_cfunc_wrapper": True}
_KERNEL_OPTIONS = _COMMON_OPTIONS | {"nogil": True}
_INNER_OPTIONS = _COMMON_OPTIONS | {"no_cpython_wrapper": True, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Mark a function as a kernel. It is compiled on its first call, is cached on disk, and releases the GIL.

    It cannot create arrays. In return it counts no references, and so is quick to call.
    """
    return cast(F, _Kernel(function))


def inlined(function: F) -> F:
    """Mark an inner function whose code is copied into each of its callers.

    Its integer arguments arrive as int64, except for uint64, which is kept for random bits.
    """
    return _inner(function, inline=True)


def subroutine(function: F) -> F:
    """Mark an inner function as `inlined` does, for one that is too long to be copied into each caller."""
    return _inner(function, inline=False)


def _inner(function: F, inline: bool) -> F:
    options = _INNER_OPTIONS | {"forceinline": inline}
    return cast(F, _InnerFunction(function, targetoptions=options, pipeline_class=_InnerCompiler))


def unchecked(function: F, *arguments: Any) -> F:
    """Return the kernel `function`, compiled for the types of these `arguments`, as a call that checks no types.

    That saves half a microsecond a call. Arguments of any other type can crash the process.
    """
    return cast(F, cast(_Kernel, function).compile(tuple(map(numba.typeof, arguments))))


def _on_the_stack(typing_context: Any, dtype: Any) -> Any:
    """Return the signature and the code generator of `local`, as numba's `intrinsic` wants them."""

    def allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        record = cgutils.alloca_once(builder, context.get_data_type(signature.return_type))
        record.align = 8
        cgutils.memset(builder, record, context.get_constant(types.intp, signature.return_type.size), 0)
        return record

    return dtype.dtype(dtype), allocate


# In compiled code, `local(dtype)` returns a record of zeros on the stack, which lasts until the calling function ends.
local = cast(Callable[[Any], Any], intrinsic(_on_the_stack))


class _InnerFunction(CPUDispatcher):
    """An inner function, which is compiled once for all constants and widths of integer that it is called with.

    With plain `numba.njit`, which compiles it anew for each, `champion` takes about 90 s instead of 55.
    """

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Resolve a call from compiled code as if its integer arguments were int64."""
        return super().get_call_template(tuple(map(_widened, args)), kws)

    def add_overload(self, cres: Any) -> None:
        """Register a compile result under its name, since it has no machine code and so no address."""
        name = cres.fndesc.mangled_name
        cres.target_context.insert_user_function(name, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres._replace(entry_point=name)


class _InnerCompiler(Compiler):
    """Compiles an inner function only as far as LLVM's intermediate code, which the kernels then take in.

    numba would optimise each inner function, with all that it calls, and make machine code that nothing runs. Leaving
    that out, here and in `_InnerLibrary`, brings `champion` from about 55 s down to 20.
    """

    def define_pipelines(self) -> Any:
        """Return numba's usual passes, set to write into an `_InnerLibrary`."""
        self.state.flags.no_compile = True
        self.state.library = _InnerLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _InnerLibrary(JITCodeLibrary):
    """Holds an inner function's intermediate code, and neither optimises it nor turns it into machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _widened(given: Any) -> Any:
    """Return int64 for numba's type of any integer but uint64. Any other type only loses its constant value."""
    given = types.unliteral(given)
    return types.int64 if isinstance(given, types.Integer | types.IntEnumMember) and given != types.uint64 else given


class _Kernel(CPUDispatcher):
    """A kernel that uses `KernelCache`, so that it loads in a fraction of a second once it has been compiled.

    Of several processes that need it at once, one compiles, and the others wait and then load its code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=dict(_KERNEL_OPTIONS))
        self._cache: KernelCache = KernelCache(function)

    def compile(self, sig: Any) -> Any:
        """Load or compile the kernel for the argument types `sig`, while holding its lock."""
        with global_compiler_lock, self._cache.one_process_at_a_time():
            return super().compile(sig)
