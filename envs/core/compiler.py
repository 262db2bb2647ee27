"""The one place where numba is told how to compile. Import it only from modules that are loaded on first use.

Nothing here changes numba's settings, so a user's own compiled code is not affected.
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

_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """A compiled function that Python calls. Its machine code is cached on disk, and it releases the GIL.

    It can make no arrays, and so counts no references and is quick to call.
    """
    return cast(F, _Kernel(function, _nrt=False))


def inlined(function: F) -> F:
    """A function that only kernels and other rules call. Whole numbers arrive as int64, but for 64 random bits."""
    return _inner(function, inline=True)


def subroutine(function: F) -> F:
    """A `inlined` function that is too long to be copied into each of its callers."""
    return _inner(function, inline=False)


def _inner(function: F, inline: bool) -> F:
    options = {"nopython": True, "_nrt": False, "error_model": "numpy", "forceinline": inline, **_INNER}
    return cast(F, _Rule(function, targetoptions=options, pipeline_class=_RuleCompiler))


def unchecked(function: F, *arguments: Any) -> F:
    """A kernel for arguments of just these types. It is half a microsecond quicker, as it never looks at them."""
    return cast(F, cast(_Kernel, function).compile(tuple(map(numba.typeof, arguments))))


def _on_the_stack(typing_context: Any, dtype: Any) -> Any:
    def allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        record = cgutils.alloca_once(builder, context.get_data_type(signature.return_type))
        record.align = 8
        cgutils.memset(builder, record, context.get_constant(types.intp, signature.return_type.size), 0)
        return record

    return dtype.dtype(dtype), allocate


# `local(dtype)` in compiled code: a record of zeros on the stack, which lasts until the function returns.
local = cast(Callable[[Any], Any], intrinsic(_on_the_stack))


class _Rule(CPUDispatcher):
    """numba would compile a function anew for each constant and each width of integer that it is called with.

    It would also make machine code for it and all that it calls. A rule gets that only as part of a kernel.
    """

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widened, args)), kws)

    def add_overload(self, cres: Any) -> None:
        name = cres.fndesc.mangled_name  # callers find it by this, in place of an address
        cres.target_context.insert_user_function(name, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres._replace(entry_point=name)


class _RuleCompiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _RuleLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _RuleLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _widened(given: Any) -> Any:
    given = types.unliteral(given)
    return types.int64 if isinstance(given, types.Integer | types.IntEnumMember) and given != types.uint64 else given


class _Kernel(CPUDispatcher):
    """Of several processes that need it at once, one compiles, and the others wait and then load its code."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions={"nopython": True, "nogil": True, "no_cfunc_wrapper": True, **options})
        self._cache: KernelCache = KernelCache(function)

    def compile(self, sig: Any) -> Any:
        with global_compiler_lock, self._cache.one_process_at_a_time():
            return super().compile(sig)
