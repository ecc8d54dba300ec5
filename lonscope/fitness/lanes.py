"""32 floats as one value in compiled code, which LLVM keeps in the processor's vector registers.

Numba unrolls a loop over so few items into scalar code, or spends longer setting it up than in it.
These functions can be called from a kernel only.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

#: Untyped, since callers leave out the first parameter of what it decorates.
_builtin: Callable[..., Any] = intrinsic

LANES = 32
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _access(stride: int) -> tuple[Any, Any]:
    def address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        offset = builder.mul(values[1], values[1].type(stride))
        return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())

    def load(_: Any, array: Any, place: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(address(context, builder, signature, values), align=8)

        return _lanes(array, types.intp), emit

    def store(_: Any, array: Any, place: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            builder.store(values[2], address(context, builder, signature, values), align=8)

        return types.void(array, types.intp, _lanes), emit

    return _builtin(load), _builtin(store)


#: The n-th run of 32 items of a C-ordered array, and the 32 items from its n-th on.
load, store = _access(LANES)
load_from, store_from = _access(1)


@_builtin
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    return _lanes(types.float64), lambda _, builder, __, values: _repeat(builder, values[0], LANES)


@_builtin
def sums(_: Any, start: Any, terms: Any) -> Any:
    """``start`` plus each subset of five terms, added in order. Bit i of a lane is for term i."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        totals = _repeat(builder, values[0], 1)
        for term in cgutils.unpack_tuple(builder, values[1]):
            width = totals.type.count
            with_term = builder.fadd(totals, _repeat(builder, term, width))
            totals = builder.shuffle_vector(totals, with_term, _positions([*range(2 * width)]))
        return totals

    return _lanes(types.float64, types.UniTuple(types.float64, 5)), emit


def _repeat(builder: Any, value: Any, width: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, 1)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(single, single, _positions([0] * width))


def _positions(lanes: list[int]) -> Any:
    return ir.VectorType(cgutils.int32_t, len(lanes))(lanes)


def _binary(operation: Callable[[Any, Any, Any], Any], result: Any = _lanes) -> Any:
    def typed(_: Any, first: Any, second: Any) -> Any:
        return result(_lanes, _lanes), lambda _, builder, __, values: operation(builder, *values)

    return _builtin(typed)


def _extreme(name: str) -> Any:
    # Written as a comparison, this would become a masked store, which is very slow on AMD.
    def operation(builder: Any, first: Any, second: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, [first, second], fastmath=["nnan"])

    return _binary(operation)


def _any_at_most(builder: Any, first: Any, second: Any) -> Any:
    flags = builder.bitcast(builder.fcmp_ordered("<=", first, second), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", flags, flags.type(0))


add = _binary(ir.IRBuilder.fadd)
times = _binary(ir.IRBuilder.fmul)
smaller = _extreme("minnum")
larger = _extreme("maxnum")
#: 1 in the lanes where the first is at most the second, else 0.
at_most = _binary(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("<=", a, b), _VECTOR))
any_at_most = _binary(_any_at_most, types.boolean)
