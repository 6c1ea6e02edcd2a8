"""MSL's built-in functions, and the rules for operations that do not map directly to one."""

from dataclasses import replace
from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import Barrier, Node, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import WORKGROUP_STAGES, Stage
from shadercc.ir.types import FLOAT, HALF, INT, UINT, VOID, Kind, Scalar, Value, Vector, scalar, vector
from shadercc.ir.values import Storage
from shadercc.passes.arithmetic.bit_polyfills import unsigned_field
from shadercc.passes.arithmetic.math_polyfills import (
    ANGLES,
    CLASSIFY_BY_BITS,
    MATH_POLYFILLS,
    SCALAR_GEOMETRY,
)
from shadercc.passes.arithmetic.polyfills import POLYFILLS, by_component, is_saturation, select_by_branch
from shadercc.targets.function_names import COMMON_FUNCTIONS, as_named
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect

FUNCTIONS = {
    **COMMON_FUNCTIONS,
    **as_named(Op.SIGN, Op.FRACT, Op.ASINH, Op.ACOSH, Op.ATANH, Op.ATAN2, Op.MIX, Op.FMA, Op.MODF, Op.FREXP),
    **as_named(Op.LDEXP),
    **dict.fromkeys((Op.ROUND, Op.ROUND_EVEN), "rint"),
    **dict.fromkeys((Op.DDX, Op.DDX_FINE, Op.DDX_COARSE), "dfdx"),
    **dict.fromkeys((Op.DDY, Op.DDY_FINE, Op.DDY_COARSE), "dfdy"),
    **dict.fromkeys((Op.FWIDTH_FINE, Op.FWIDTH_COARSE), "fwidth"),
    Op.INVERSE_SQRT: "rsqrt",
    Op.FACE_FORWARD: "faceforward",
    Op.BIT_REVERSE: "reverse_bits",
    Op.BIT_EXTRACT: "extract_bits",
    Op.BIT_INSERT: "insert_bits",
    Op.PACK_SNORM_4X8: "pack_float_to_snorm4x8",
    Op.PACK_UNORM_4X8: "pack_float_to_unorm4x8",
    Op.PACK_SNORM_2X16: "pack_float_to_snorm2x16",
    Op.PACK_UNORM_2X16: "pack_float_to_unorm2x16",
    Op.UNPACK_SNORM_4X8: "unpack_snorm4x8_to_float",
    Op.UNPACK_UNORM_4X8: "unpack_unorm4x8_to_float",
    Op.UNPACK_SNORM_2X16: "unpack_snorm2x16_to_float",
    Op.UNPACK_UNORM_2X16: "unpack_unorm2x16_to_float",
    Op.DEMOTE: "discard_fragment",
}
ATOMIC_FUNCTIONS = {
    Op.ATOMIC_LOAD: "atomic_load",
    Op.ATOMIC_STORE: "atomic_store",
    Op.ATOMIC_EXCHANGE: "atomic_exchange",
    **{
        op: f"atomic_fetch_{op.name.removeprefix('ATOMIC_').lower()}" for op in ATOMICS if op >= Op.ATOMIC_ADD
    },
}

_PREFERRING_NUMBERS = {Op.NAN_MIN: "fmin", Op.NAN_MAX: "fmax", Op.NAN_CLAMP: "clamp"}
_PROMOTING = (
    *(Op.NEG, Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM, Op.SHL, Op.SHR),
    *(Op.BIT_NOT, Op.BIT_AND, Op.BIT_OR, Op.BIT_XOR),
)


def function_rules(dialect: Dialect) -> list[Rules]:
    # `%` is undefined for negative numbers, and Metal's specification has `reflect` normalise its normal.
    general = {
        op: POLYFILLS[op] for op in (Op.REM, Op.MOD, Op.NAN_MIN, Op.NAN_MAX, Op.NAN_CLAMP, Op.QUANTIZE_F16)
    }
    in_constants = by_component(lambda builder, _: builder.block is builder.shader.definitions)
    return [
        {Op.REM: _float_remainder, Op.SELECT: in_constants, **dict.fromkeys((Op.SHL, Op.SHR), _shift)},
        dict.fromkeys(_PROMOTING, _promote),
        dict.fromkeys(_PREFERRING_NUMBERS, _prefer_numbers),
        general,
        {op: MATH_POLYFILLS[op] for op in (Op.MOD, Op.OUTER_PRODUCT, Op.INVERSE, Op.REFLECT)},
        SCALAR_GEOMETRY | ANGLES | CLASSIFY_BY_BITS,  # fast math would fold `isnan` to false
        {
            **dict.fromkeys(ATOMICS, partial(_atomic, dialect)),
            **dict.fromkeys((Op.TANH, Op.ATAN2), _precise),
            **dict.fromkeys((Op.BIT_EXTRACT, Op.BIT_INSERT), unsigned_field),
            Op.SELECT: _select,
            Op.SIGN: lambda b, node: b.op(Op.CLAMP, *node.args, -1, 1) if node.type.is_integer else None,
            Op.BIT_COUNT: lambda b, node: _count(b, "popcount", *node.args),
            Op.FIND_LSB: lambda b, node: b.helper("lowest_bit", partial(_lowest_bit, b), *node.args),
            Op.FIND_MSB: lambda b, node: b.helper("highest_bit", partial(_highest_bit, b), *node.args),
            Op.MUL_EXTENDED: _multiply_extended,
            Op.PACK_HALF_2X16: lambda b, node: b.bitcast(b.convert(node.args[0], HALF), UINT),
            Op.UNPACK_HALF_2X16: lambda b, node: b.convert(b.bitcast(node.args[0], vector(HALF, 2)), FLOAT),
            Op.BARRIER: partial(_barrier, dialect),
        },
    ]


def _float_remainder(b: Builder, node: Node) -> Value | None:
    return None if node.type.is_integer else b.intrinsic(Intrinsic("fmod"), node.type, node.args)


def _shift(b: Builder, node: Node) -> None:
    if isinstance(node.type, Vector):
        node.args[1] = b.convert(node.args[1], node.type.scalar)


def _promote(b: Builder, node: Node) -> Value | None:
    """Computes on narrow integers in 32 bits. C++'s own promotion gives a signed int, and leaves it wide."""
    if not (isinstance(node.type, Scalar) and node.type.is_integer and node.type.width < 32):
        return None
    wide = scalar(node.type.kind, 32)
    return b.convert(b.op(node.op, *(b.convert(arg, wide) for arg in node.args)), node.type)


def _precise(b: Builder, node: Node) -> Value:
    """Calls the `precise::` function, since the fast one gives NaN for large arguments or at the origin."""
    args = [b.convert(arg, FLOAT) for arg in node.args]
    function = Intrinsic(f"precise::{FUNCTIONS[node.op]}")
    return b.convert(b.intrinsic(function, args[0].type, args), node.type.scalar)


def _prefer_numbers(b: Builder, node: Node) -> Value | None:
    """Calls a float's `precise::` function, whose result for a NaN holds under fast math too."""
    if node.type.scalar is not FLOAT:
        return None
    if node.op is Op.NAN_CLAMP and is_saturation(node):
        return b.intrinsic(Intrinsic("precise::saturate"), node.type, node.args[:1])
    return b.intrinsic(Intrinsic(f"precise::{_PREFERRING_NUMBERS[node.op]}"), node.type, node.args)


def _select(b: Builder, node: Node) -> Value | None:
    if isinstance(node.args[0].type, Vector):
        return b.intrinsic(Intrinsic("select"), node.type, node.args[::-1])
    return select_by_branch(b, node)


def _count(b: Builder, function: str, value: Value) -> Value:
    return b.convert(b.intrinsic(Intrinsic(function), value.type, [value]), INT)


def _lowest_bit(b: Builder, x: Value) -> Value:
    return b.select(b.test(Op.EQ, x, 0), -1, _count(b, "ctz", x))


def _highest_bit(b: Builder, x: Value) -> Value:
    top = x.type.width - 1
    if x.type.kind is Kind.SINT:  # the highest bit that differs from the sign
        x = b.op(Op.BIT_XOR, x, b.op(Op.SHR, x, top))
    return b.op(Op.SUB, top, _count(b, "clz", x))


def _multiply_extended(b: Builder, node: Node) -> Value:
    x, y, high, low = node.args
    b.store(high, b.intrinsic(Intrinsic("mulhi"), x.type, [x, y]))
    return b.store(low, b.op(Op.MUL, x, y))


def lacks_float_atomic(dialect: Dialect, node: Node) -> bool:
    in_device = root(node.args[0]).storage in (Storage.STORAGE_BUFFER, Storage.DEVICE_MEMORY)
    return not (node.op is Op.ATOMIC_ADD and in_device and dialect.has(needs.FLOAT_SUMS))


def _atomic(dialect: Dialect, b: Builder, node: Node) -> Value | None:
    """The printer casts the place to the type of the operation, so only floats need care."""
    place, *values = node.args
    if place.type.width != 32:
        raise dialect.refuse(node.origin, f"atomics on {place.type}")
    if node.op is Op.ATOMIC_ADD or all(each.type is not FLOAT for each in (node, *values)):
        return None
    result = b.emit(
        node.op, VOID if node.type is VOID else UINT, place, *(b.bitcast(each, UINT) for each in values)
    )
    return result if node.type is VOID else b.bitcast(result, FLOAT)


def _barrier(dialect: Dialect, b: Builder, node: Node) -> None:
    assert isinstance(node, Barrier)
    in_compute = b.shader.stage in (*WORKGROUP_STAGES, Stage.TESSELLATION_CONTROL)
    dialect.check_barrier(node, has_workgroup=in_compute)
    node.memories -= set() if in_compute else {"workgroup"}
    reaches_device = node.visible_to == "device" and node.memories - {"workgroup"}
    if node.waits_for and reaches_device and dialect.has(needs.FENCES):  # a barrier only covers its own group
        b.keep(replace(node, waits_for=""))
