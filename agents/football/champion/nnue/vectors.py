"""Short vectors of numbers, which processors have (SIMD) and numba lacks. They exist only in compiled code.

They work like numpy's arrays, lane by lane, and a number stands for a vector that is full of it. Whole numbers wrap
round. Nothing is fused or reordered, so results are the same on every processor.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

Vector: TypeAlias = Any
LANES = 16  # of those that `padded` makes
RUN = 64  # of those that `run_of` makes: their flags fill one word

_WORD, _LANE = ir.IntType(64), ir.IntType(32)
_SHUFFLES = "+ssse3"  # the feature of an x86 processor that has a shuffle


class _VectorType(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"vector({dtype}, {lanes})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), kind.lanes))


class _Call:
    """One use of an operator or function, for which code is being made."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.result = signature.args, signature.return_type

    def vector(self, place: int, like: Any = None) -> Any:
        """An argument as a vector: a number becomes one of the first argument's type, or of `like`."""
        if isinstance(self.kinds[place], _VectorType):
            return self.values[place]
        like = like or self.kinds[0]
        return self.joined([self.cast(self.values[place], self.kinds[place], like.dtype)] * like.lanes)

    def cast(self, value: Any, kind: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, value, kind, wanted)

    def joined(self, numbers: list[Any]) -> Any:
        vector = ir.VectorType(numbers[0].type, len(numbers))(None)
        for lane, number in enumerate(numbers):
            vector = self.builder.insert_element(vector, number, _LANE(lane))
        return vector

    def lanes(self, place: int) -> list[Any]:
        return [
            self.builder.extract_element(self.values[place], _LANE(lane)) for lane in range(self.kinds[place].lanes)
        ]

    def array(self) -> Any:
        """The first argument."""
        return self.context.make_array(self.kinds[0])(self.context, self.builder, self.values[0])

    def item(self, index: Any) -> Any:
        return self.builder.load(
            cgutils.get_item_pointer(self.context, self.builder, self.kinds[0], self.array(), [index])
        )

    def row(self) -> Any:
        """A pointer to a row of the first argument, a table. The second argument is the row's number."""
        rows = self.builder.bitcast(
            self.array().data, self.context.get_value_type(_row_type(self.kinds[0])).as_pointer()
        )
        return self.builder.gep(rows, [self.cast(self.values[1], self.kinds[1], types.int64)])

    def llvm(self, name: str, result: Any, *values: Any) -> Any:
        """One of LLVM's own functions, on vectors of whole numbers."""
        first, kind = values[0].type, ir.FunctionType(result, [value.type for value in values])
        name = name.format(sign="s" if self.kinds[0].dtype.signed else "u")
        function = cgutils.get_or_insert_function(
            self.builder.module, kind, f"llvm.{name}.v{first.count}{first.element}"
        )
        return self.builder.call(function, values)


def _row_type(table: Any, *_: Any) -> Any:
    lanes = table.shape[1]
    assert not lanes & lanes - 1, "LLVM pads other vectors, so their rows would not lie end to end"
    return _VectorType(table.dtype, lanes)


def _operator(operation: Any, emit: Callable[[_Call], Any], result: Callable[[Any], Any] = lambda same: same) -> None:
    class Typing(AbstractTemplate):
        key = operation

        def generic(self, given: Any, keywords: Any) -> Any:
            return result(given[0])(*given) if isinstance(given[0], _VectorType) else None

    infer_global(operation)(Typing)
    for others in (), (types.Any,):
        lower_builtin(operation, _VectorType, *others)(lambda *call: emit(_Call(*call)))


def _arithmetic(name: str, call: _Call) -> Any:
    return getattr(call.builder, "f" * isinstance(call.result.dtype, types.Float) + name)(
        call.values[0], call.vector(1)
    )


def _comparison(symbol: str, call: _Call) -> Any:
    compare = call.builder.icmp_signed if call.kinds[0].dtype.signed else call.builder.icmp_unsigned
    return compare(symbol, call.values[0], call.vector(1))


for _name in "add", "sub", "mul", "and_", "or_":
    _operator(getattr(operator, _name), partial(_arithmetic, _name))
    _operator(getattr(operator, f"i{_name.strip('_')}"), partial(_arithmetic, _name))
_operator(operator.lshift, partial(_arithmetic, "shl"))
_operator(operator.rshift, partial(_arithmetic, "lshr"))
_operator(operator.invert, lambda call: call.builder.not_(call.values[0]))
for _operation, _symbol in (operator.eq, "=="), (operator.ne, "!="), (operator.gt, ">"):  # of whole numbers
    _operator(_operation, partial(_comparison, _symbol), lambda vector: _VectorType(types.boolean, vector.lanes))


def _function(result: Callable[..., Any], arity: int) -> Callable[[Callable[[_Call], Any]], Callable[..., Any]]:
    """Makes a function for compiled code out of what emits it. `result` gives its type from the arguments' types."""

    def made(emit: Callable[[_Call], Any]) -> Callable[..., Any]:
        def typed(*given: Any) -> Any:
            return result(*given)(*given), lambda *call: emit(_Call(*call))

        forms = (lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c))
        return cast(Callable[..., Any], intrinsic(forms[arity - 1]))  # numba counts a function's parameters

    return made


def _same(first: Any, *_: Any) -> Any:
    return first


def _number(*_: Any) -> Any:
    return types.int64


@_function(_row_type, 2)
def load(call: _Call) -> Any:
    """(table, row): a row of a record's two-dimensional field."""
    return call.builder.load(call.row(), align=1)


@_function(lambda table, _: _VectorType(table.dtype, RUN), 2)
def run_of(call: _Call) -> Any:
    """(table, start): numbers that follow each other in such a field, across its rows."""
    first = call.builder.gep(call.array().data, [call.values[1]])
    return call.builder.load(
        call.builder.bitcast(first, call.context.get_value_type(call.result).as_pointer()), align=1
    )


@_function(lambda *_: types.none, 3)
def store(call: _Call) -> None:
    """(table, row, vector)"""
    call.builder.store(call.values[2], call.row(), align=1)


@_function(lambda array, *_: _VectorType(array.dtype, LANES), 3)
def padded(call: _Call) -> Any:
    """(array, count, filler): the first `count` items, and then `filler`. It is quick if `count` is a constant."""
    builder, (_, count, filler) = call.builder, call.values
    filler, items = call.cast(filler, call.kinds[2], call.result.dtype), []
    for lane in map(_WORD, range(LANES)):
        inside = builder.icmp_signed("<", lane, count)
        items.append(builder.select(inside, call.item(builder.select(inside, lane, _WORD(0))), filler))
    return call.joined(items)


@_function(lambda array, indices: _VectorType(array.dtype, indices.lanes), 2)
def take(call: _Call) -> Any:
    """(array, indices), as numpy's."""
    return call.joined([call.item(call.builder.zext(index, _WORD)) for index in call.lanes(1)])


@_function(_same, 2)
def shuffled(call: _Call) -> Any:
    """(16 bytes, indices): `take` from a vector. LLVM would not find x86's instruction for that by itself."""
    builder, vector = call.builder, call.values[0]
    if _SHUFFLES in call.context.codegen().magic_tuple()[2]:
        kind = ir.FunctionType(vector.type, [vector.type] * 2)
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.ssse3.pshuf.b.128"), call.values
        )
    return call.joined([builder.extract_element(vector, index) for index in call.lanes(1)])


@_function(lambda vector, dtype: _VectorType(dtype.dtype, vector.lanes), 2)
def astype(call: _Call) -> Any:
    """(whole numbers, dtype), to a wider one."""
    wider = call.builder.sext if call.kinds[0].dtype.signed else call.builder.zext
    return wider(call.values[0], call.context.get_value_type(call.result))


@_function(lambda _, vector, other: vector, 3)
def where(call: _Call) -> Any:
    """(flags, vector, other), as numpy's."""
    return call.builder.select(call.values[0], call.values[1], call.vector(2, call.result))


@_function(_same, 2)
def maximum(call: _Call) -> Any:
    first, second = call.values[0], call.vector(1)
    if isinstance(call.result.dtype, types.Float):
        return call.builder.select(call.builder.fcmp_ordered(">", first, second), first, second)
    return call.llvm("{sign}max", first.type, first, second)


@_function(_same, 2)
def minimum(call: _Call) -> Any:
    """Of whole numbers."""
    return call.llvm("{sign}min", call.values[0].type, call.values[0], call.vector(1))


def _reduced(name: str, call: _Call) -> Any:
    number = call.llvm(f"vector.reduce.{name}", call.values[0].type.element, call.values[0])
    return call.cast(number, call.kinds[0].dtype, types.int64)


# Of a vector's whole numbers.
most, least, total = (_function(_number, 1)(partial(_reduced, name)) for name in ("{sign}max", "{sign}min", "add"))


def _slid(by: int, call: _Call) -> Any:
    vector, lanes = call.values[0], call.result.lanes
    sources = [lane - by if 0 <= lane - by < lanes else lanes for lane in range(lanes)]
    return call.builder.shuffle_vector(vector, vector.type(None), ir.VectorType(_LANE, lanes)(sources))


# Each number moves to the next lane, or to the one before, and a 0 comes in.
up, down = (_function(_same, 1)(partial(_slid, by)) for by in (1, -1))


@_function(_number, 1)
def as_bits(call: _Call) -> Any:
    """Up to 64 flags as the bits of one number."""
    bits = call.builder.bitcast(call.values[0], ir.IntType(call.kinds[0].lanes))
    return bits if bits.type == _WORD else call.builder.zext(bits, _WORD)


# Of one number's bits: how many are 1, and the place of the lowest of those.
ones = _function(_number, 1)(lambda call: call.builder.ctpop(call.values[0]))
lowest = _function(_number, 1)(lambda call: call.builder.cttz(call.values[0], cgutils.true_bit))
