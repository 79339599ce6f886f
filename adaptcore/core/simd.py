"""How kernels are compiled, and eight float64 lanes as one numba value.

The filters work on short rows, where numba's own vectoriser loses to its loop overhead. Use lanes only where
they measure twice as fast as plain loops; for the other two algorithms they do not.
`Lanes` is an LLVM vector, which LLVM maps to whatever the processor has.
Arrays are C-contiguous, indexed flat, and padded to a multiple of WIDTH. Nothing is bounds-checked.
Under NUMBA_DISABLE_JIT=1 they are NumPy arrays: the end of this file says what each operation means.

numba's cache does not see changes to this file: run `make clean` after editing it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8

# Not fastmath=True: that makes isfinite(nan) true.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}
inlined = njit(inline="always", **_OPTIONS)

_intrinsic: Callable[..., Any] = intrinsic  # callers do not pass the first argument

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_INDEX = ir.IntType(32)
_SHIFTER = 1.5 * 2.0**52  # adding it rounds to an integer, left in the low bits


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = Lanes()
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def kernel(function: Callable[..., Any]) -> Any:
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no folder that it can write to, so each run compiles afresh
        return njit(nogil=True, **_OPTIONS)(function)


@kernel
def start_numba() -> None:
    """The first call of any kernel loads the rest of numba, which takes half a second."""


def padded(size: int) -> int:
    return -(-size // WIDTH) * WIDTH


def zeros(*shape: int) -> np.ndarray:
    """Zeros whose rows are padded, and start on cache lines."""
    shape = (*shape[:-1], padded(shape[-1]))
    size = math.prod(shape)
    memory = np.zeros(size + WIDTH)
    start = -memory.__array_interface__["data"][0] % 64 // 8
    return memory[start : start + size].reshape(shape)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float64), _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _llvm(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(args))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64"), args)


def _lanewise(emit: Callable[..., Any]) -> Any:
    """An operation on lanes, in which a plain number stands for eight copies of itself."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *(_spread(context, builder, *pair) for pair in zip(args, signature.args, strict=True)))

    if emit.__code__.co_argcount == 2:
        return intrinsic(lambda _, a: (_lanes(a), generate))
    return intrinsic(lambda _, a, b: (_lanes(a, b), generate))


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    return _lanes(array, types.intp), lambda c, builder, s, args: builder.load(_address(c, builder, s, args), align=8)


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, value), generate


@_intrinsic
def total(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        for half in (4, 2, 1):
            upper = ir.VectorType(_INDEX, WIDTH)([lane ^ half for lane in range(WIDTH)])
            value = builder.fadd(value, builder.shuffle_vector(value, value, upper))
        return builder.extract_element(value, _INDEX(0))

    return types.float64(value), generate


def _emit_exp(builder: Any, x: Any) -> Any:
    """exp(x) for x ≤ 0, to 1e-14: 2^k times a Taylor polynomial of the remainder."""

    def constant(value: float) -> Any:
        return _VECTOR([value] * WIDTH)

    floor = constant(-600.0)  # above the subnormal numbers, which are slow
    x = builder.select(builder.fcmp_ordered("<", x, floor), floor, x)
    shifted = _llvm(builder, "fmuladd", x, constant(1 / math.log(2)), constant(_SHIFTER))
    k = builder.fsub(shifted, constant(_SHIFTER))
    remainder = _llvm(builder, "fmuladd", k, constant(-math.log(2)), x)
    terms, power = [constant(1 / math.factorial(degree)) for degree in range(12)], remainder
    while len(terms) > 1:  # Estrin's scheme: short chains keep the processor busy
        pairs = [
            _llvm(builder, "fmuladd", odd, power, even) for even, odd in zip(terms[::2], terms[1::2], strict=False)
        ]
        terms, power = pairs + terms[2 * len(pairs) :], builder.fmul(power, power)
    value = terms[0]
    exponent = builder.shl(builder.bitcast(shifted, _BITS), _BITS([52] * WIDTH))
    return builder.bitcast(builder.add(builder.bitcast(value, _BITS), exponent), _VECTOR)


splat = _lanewise(lambda builder, a: a)
exp = _lanewise(_emit_exp)


def _define(symbols: list[Any], instruction: str) -> None:
    operation = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    for symbol in symbols:
        overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if _lanes in (a, b) else None)


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub, operator.isub], "fsub")
_define([operator.mul, operator.imul], "fmul")


if config.DISABLE_JIT:  # type: ignore[attr-defined]

    class _Array(np.ndarray):
        """Lanes are values, so `a += b` must not change another name for a."""

        __iadd__, __isub__, __imul__ = np.ndarray.__add__, np.ndarray.__sub__, np.ndarray.__mul__  # type: ignore[assignment]

    def splat(number: float) -> Any:
        return np.full(WIDTH, number).view(_Array)

    def load(array: np.ndarray, index: int) -> Any:
        return array.flat[index : index + WIDTH].view(_Array)

    def store(array: np.ndarray, index: int, value: Any) -> None:
        array.flat[index : index + WIDTH] = value

    def total(value: Any) -> float:
        return np.asarray(value).sum()

    exp = np.exp
