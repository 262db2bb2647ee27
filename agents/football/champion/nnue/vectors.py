"""SIMD vectors for compiled code, which processors have and numba lacks.

A vector is a short, fixed row of numbers, and a lane is one place in it. Vectors work like numpy's arrays, lane by
lane, and a number to the right of an operator stands for a vector that is full of it. A comparison gives a vector of
flags. Integers wrap round. Results are the same on every processor, except those of `multiply_add`.

Each function here emits LLVM code for one call, and so takes a `_Call`. Its docstring begins with the form in which
compiled code calls it. A table is a two-dimensional field of a record.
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
LANES = 16  # the length of a vector from `padded`
BLOCK = 64  # the length of a vector from `load_block`, whose flags fill one 64-bit word

_WORD, _LANE = ir.IntType(64), ir.IntType(32)
_SHUFFLES = "+ssse3"  # the feature of an x86 processor that has a shuffle


class _VectorType(types.Type):
    """numba's type for a vector."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"vector({dtype}, {lanes})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    """Tells numba to keep a vector as one of LLVM's."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), kind.lanes))


class _Call:
    """One call to emit code for: the arguments' LLVM `values` and numba `kinds`, and the `result` type."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.result = signature.args, signature.return_type

    def vector(self, place: int, like: Any = None) -> Any:
        """Return an argument as a vector. A number is broadcast to the type `like`, or to the first argument's."""
        if isinstance(self.kinds[place], _VectorType):
            return self.values[place]
        like = like or self.kinds[0]
        return self.joined([self.cast(self.values[place], self.kinds[place], like.dtype)] * like.lanes)

    def cast(self, value: Any, kind: Any, wanted: Any) -> Any:
        """Convert a number from one numba type to another."""
        return self.context.cast(self.builder, value, kind, wanted)

    def joined(self, numbers: list[Any]) -> Any:
        """Put numbers together as a vector."""
        vector = ir.VectorType(numbers[0].type, len(numbers))(None)
        for lane, number in enumerate(numbers):
            vector = self.builder.insert_element(vector, number, _LANE(lane))
        return vector

    def lanes(self, place: int) -> list[Any]:
        """Take an argument, which is a vector, apart into numbers."""
        vector = self.values[place]
        return [self.builder.extract_element(vector, _LANE(lane)) for lane in range(vector.type.count)]

    def array(self) -> Any:
        """Return the first argument, an array, as the structure in which numba keeps it."""
        return self.context.make_array(self.kinds[0])(self.context, self.builder, self.values[0])

    def item(self, index: Any) -> Any:
        """Load one item of the first argument, a one-dimensional array."""
        pointer = cgutils.get_item_pointer(self.context, self.builder, self.kinds[0], self.array(), [index])
        return self.builder.load(pointer)

    def row(self) -> Any:
        """Return a pointer to a row of the first argument, a table. The second argument is the row's number."""
        row_type = self.context.get_value_type(_row_type(self.kinds[0]))
        rows = self.builder.bitcast(self.array().data, row_type.as_pointer())
        return self.builder.gep(rows, [self.cast(self.values[1], self.kinds[1], types.int64)])

    def llvm(self, name: str, result: Any, *values: Any) -> Any:
        """Call one of LLVM's intrinsics on vectors of integers. "{sign}" in `name` becomes s or u, by their type."""
        first, kind = values[0].type, ir.FunctionType(result, [value.type for value in values])
        name = name.format(sign="s" if self.kinds[0].dtype.signed else "u")
        name = f"llvm.{name}.v{first.count}{first.element}"
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), values)


def _row_type(table: Any, *_: Any) -> Any:
    """Return the type of a table's rows as vectors. Their length must be a power of two."""
    lanes = table.shape[1]
    assert lanes.bit_count() == 1, "LLVM pads other vectors, so their rows would not lie end to end"
    return _VectorType(table.dtype, lanes)


def _operator(operation: Any, emit: Callable[[_Call], Any], result: Callable[[Any], Any] = lambda same: same) -> None:
    """Define a Python operator for vectors. `emit` makes its code, and `result` maps the left type to the result's."""

    class Typing(AbstractTemplate):
        key = operation

        def generic(self, given: Any, keywords: Any) -> Any:
            return result(given[0])(*given) if isinstance(given[0], _VectorType) else None

    infer_global(operation)(Typing)
    for others in (), (types.Any,):
        lower_builtin(operation, _VectorType, *others)(lambda *call: emit(_Call(*call)))


def _arithmetic(name: str, call: _Call) -> Any:
    """Emit the LLVM instruction `name`, or its form for floats."""
    prefix = "f" if isinstance(call.result.dtype, types.Float) else ""
    return getattr(call.builder, prefix + name)(call.values[0], call.vector(1))


def _comparison(symbol: str, call: _Call) -> Any:
    """Emit a comparison of integers."""
    compare = call.builder.icmp_signed if call.kinds[0].dtype.signed else call.builder.icmp_unsigned
    return compare(symbol, call.values[0], call.vector(1))


for _name in "add", "sub", "mul", "and_", "or_":
    _operator(getattr(operator, _name), partial(_arithmetic, _name))
    _operator(getattr(operator, f"i{_name.strip('_')}"), partial(_arithmetic, _name))
_operator(operator.lshift, partial(_arithmetic, "shl"))
_operator(operator.rshift, partial(_arithmetic, "lshr"))
_operator(operator.invert, lambda call: call.builder.not_(call.values[0]))
for _name, _symbol in {"eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "le": "<="}.items():
    _operator(getattr(operator, _name), partial(_comparison, _symbol), lambda v: _VectorType(types.boolean, v.lanes))


def _function(result: Callable[..., Any], arity: int) -> Callable[[Callable[[_Call], Any]], Callable[..., Any]]:
    """Return a decorator that turns an emitter into a function of `arity` arguments, which compiled code can call.

    `result` gives the type of its result from the types of its arguments.
    """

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
    """load(table, row): return one row of a table as a vector."""
    return call.builder.load(call.row(), align=1)


@_function(lambda table, _: _VectorType(table.dtype, BLOCK), 2)
def load_block(call: _Call) -> Any:
    """load_block(table, start): return `BLOCK` numbers from the index `start` of the flattened table."""
    first = call.builder.gep(call.array().data, [call.values[1]])
    pointer = call.builder.bitcast(first, call.context.get_value_type(call.result).as_pointer())
    return call.builder.load(pointer, align=1)


@_function(lambda *_: types.none, 3)
def store(call: _Call) -> None:
    """store(table, row, vector): overwrite one row of a table."""
    call.builder.store(call.values[2], call.row(), align=1)


@_function(lambda array, *_: _VectorType(array.dtype, LANES), 3)
def padded(call: _Call) -> Any:
    """padded(array, count, filler): return the first `count` items, and then `filler`. A constant count is quickest."""
    builder, (_, count, filler) = call.builder, call.values
    filler, items = call.cast(filler, call.kinds[2], call.result.dtype), []
    for lane in map(_WORD, range(LANES)):
        inside = builder.icmp_signed("<", lane, count)
        items.append(builder.select(inside, call.item(builder.select(inside, lane, _WORD(0))), filler))
    return call.joined(items)


@_function(lambda array, indices: _VectorType(array.dtype, indices.lanes), 2)
def take(call: _Call) -> Any:
    """take(array, indices): return the array's item at each of a vector of indices."""
    return call.joined([call.item(call.builder.zext(index, _WORD)) for index in call.lanes(1)])


@_function(_same, 2)
def shuffled(call: _Call) -> Any:
    """shuffled(vector, indices): `take` from a vector of 16 bytes. LLVM would not find x86's instruction by itself."""
    builder, vector = call.builder, call.values[0]
    if _SHUFFLES in call.context.codegen().magic_tuple()[2]:
        kind = ir.FunctionType(vector.type, [vector.type] * 2)
        shuffle = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.ssse3.pshuf.b.128")
        return builder.call(shuffle, call.values)
    return call.joined([builder.extract_element(vector, index) for index in call.lanes(1)])


@_function(lambda vector, dtype: _VectorType(dtype.dtype, vector.lanes), 2)
def astype(call: _Call) -> Any:
    """astype(vector, dtype): convert integers to a wider type."""
    wider = call.builder.sext if call.kinds[0].dtype.signed else call.builder.zext
    return wider(call.values[0], call.context.get_value_type(call.result))


@_function(lambda _, vector, other: vector, 3)
def where(call: _Call) -> Any:
    """where(flags, vector, other): take each lane from `vector` where its flag is set, and else from `other`."""
    return call.builder.select(call.values[0], call.values[1], call.vector(2, call.result))


@_function(_same, 2)
def maximum(call: _Call) -> Any:
    """maximum(vector, other): return the greater of the two in each lane."""
    first, second = call.values[0], call.vector(1)
    if isinstance(call.result.dtype, types.Float):
        return call.builder.select(call.builder.fcmp_ordered(">", first, second), first, second)
    return call.llvm("{sign}max", first.type, first, second)


@_function(_same, 3)
def multiply_add(call: _Call) -> Any:
    """multiply_add(vector, factor, addend): one float32 instruction if the processor has it, so the rounding varies."""
    values = [call.vector(place) for place in range(3)]
    kind, name = ir.FunctionType(values[0].type, [values[0].type] * 3), f"llvm.fmuladd.v{call.result.lanes}f32"
    return call.builder.call(cgutils.get_or_insert_function(call.builder.module, kind, name), values)


@_function(_same, 2)
def minimum(call: _Call) -> Any:
    """minimum(vector, other): return the lesser of two integers in each lane."""
    return call.llvm("{sign}min", call.values[0].type, call.values[0], call.vector(1))


def _reduced(name: str, call: _Call) -> Any:
    """Emit LLVM's reduction `name` over all lanes."""
    number = call.llvm(f"vector.reduce.{name}", call.values[0].type.element, call.values[0])
    return call.cast(number, call.kinds[0].dtype, types.int64)


# highest(vector), lowest(vector) and total(vector) reduce a vector of integers to one number.
highest, lowest, total = (_function(_number, 1)(partial(_reduced, name)) for name in ("{sign}max", "{sign}min", "add"))


def _slid(by: int, call: _Call) -> Any:
    """Emit a shuffle that moves each number `by` lanes. The index `lanes` picks a zero from the second vector."""
    vector, lanes = call.values[0], call.result.lanes
    sources = [lane - by if 0 <= lane - by < lanes else lanes for lane in range(lanes)]
    return call.builder.shuffle_vector(vector, vector.type(None), ir.VectorType(_LANE, lanes)(sources))


# up(vector) moves each number to the next lane, and down(vector) to the one before. A zero fills the free lane.
up, down = (_function(_same, 1)(partial(_slid, by)) for by in (1, -1))


@_function(_number, 1)
def as_bits(call: _Call) -> Any:
    """as_bits(flags): pack up to 64 flags into one integer, with the first lane in the lowest bit."""
    bits = call.builder.bitcast(call.values[0], ir.IntType(call.kinds[0].lanes))
    return bits if bits.type == _WORD else call.builder.zext(bits, _WORD)


# bit_count(integer) counts its set bits, and lowest_bit(integer) gives the place of the lowest, if it has any.
bit_count = _function(_number, 1)(lambda call: call.builder.ctpop(call.values[0]))
lowest_bit = _function(_number, 1)(lambda call: call.builder.cttz(call.values[0], cgutils.true_bit))
