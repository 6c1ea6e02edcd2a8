"""WGSL's built-in functions, and the rules for operations that do not map directly to one."""

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import Node
from shadercc.ir.ops import INTERPOLATIONS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import FLOAT, INT, Kind, Value
from shadercc.passes.arithmetic.bit_polyfills import BIT_POLYFILLS, unsigned_field
from shadercc.passes.arithmetic.math_polyfills import CLASSIFY_BY_BITS, MATH_POLYFILLS, SCALAR_GEOMETRY
from shadercc.passes.arithmetic.polyfills import POLYFILLS, select_by_branch
from shadercc.targets.function_names import COMMON_FUNCTIONS, as_named
from shadercc.targets.wgsl.dialect import refuse

FUNCTIONS = {
    **COMMON_FUNCTIONS,
    **as_named(Op.ROUND, Op.SIGN, Op.FRACT, Op.RADIANS, Op.DEGREES, Op.ASINH, Op.ACOSH, Op.ATANH, Op.ATAN2),
    **as_named(Op.MIX, Op.FMA, Op.LDEXP, Op.REFLECT),
    Op.ARRAY_LENGTH: "arrayLength",
    Op.ROUND_EVEN: "round",
    Op.INVERSE_SQRT: "inverseSqrt",
    Op.FACE_FORWARD: "faceForward",
    Op.BIT_REVERSE: "reverseBits",
    Op.BIT_EXTRACT: "extractBits",
    Op.BIT_INSERT: "insertBits",
    Op.DDX: "dpdx",
    Op.DDY: "dpdy",
    Op.DDX_FINE: "dpdxFine",
    Op.DDY_FINE: "dpdyFine",
    Op.FWIDTH_FINE: "fwidthFine",
    Op.DDX_COARSE: "dpdxCoarse",
    Op.DDY_COARSE: "dpdyCoarse",
    Op.FWIDTH_COARSE: "fwidthCoarse",
    Op.PACK_SNORM_4X8: "pack4x8snorm",
    Op.PACK_UNORM_4X8: "pack4x8unorm",
    Op.PACK_SNORM_2X16: "pack2x16snorm",
    Op.PACK_UNORM_2X16: "pack2x16unorm",
    Op.PACK_HALF_2X16: "pack2x16float",
    Op.UNPACK_SNORM_4X8: "unpack4x8snorm",
    Op.UNPACK_UNORM_4X8: "unpack4x8unorm",
    Op.UNPACK_SNORM_2X16: "unpack2x16snorm",
    Op.UNPACK_UNORM_2X16: "unpack2x16unorm",
    Op.UNPACK_HALF_2X16: "unpack2x16float",
}
_BIT_SEARCHES = {
    Op.BIT_COUNT: "countOneBits",
    Op.FIND_LSB: "firstTrailingBit",
    Op.FIND_MSB: "firstLeadingBit",
}


def _search_bits(b: Builder, node: Node) -> Value:
    return b.convert(b.intrinsic(Intrinsic(_BIT_SEARCHES[node.op]), node.args[0].type, node.args), INT)


def _shift(b: Builder, node: Node) -> None:
    count = b.unsigned(node.args[1])
    node.args[1] = count if count.type.count == node.type.count else b.splat(count, node.type.count)


def _modf(b: Builder, node: Node) -> Value:
    x, output = node.args
    whole = b.op(Op.TRUNC, x)
    b.store(output, whole)
    return b.op(Op.SUB, x, whole)


def _frexp(b: Builder, node: Node) -> Value | None:
    if node.type.scalar is FLOAT:
        return POLYFILLS[Op.FREXP](b, node)
    return b.convert(b.op(Op.FREXP, b.convert(node.args[0], FLOAT), node.args[1]), node.type.scalar)


def _multiply_extended(b: Builder, node: Node) -> Value | None:
    if node.args[0].type.width != 32:
        raise refuse(node.origin, f"the type {node.args[0].type.scalar}")
    return BIT_POLYFILLS[node.op](b, node)


def _refuse_operation(_: Builder, node: Node) -> None:
    what = (
        "the test for helper invocations" if node.op is Op.IS_HELPER else "interpolating an input explicitly"
    )
    raise refuse(node.origin, what)


FUNCTION_RULES: tuple[Rules, ...] = (
    {op: POLYFILLS[op] for op in (Op.MOD, Op.NAN_MIN, Op.NAN_MAX, Op.NAN_CLAMP, Op.QUANTIZE_F16)},
    {op: MATH_POLYFILLS[op] for op in (Op.MOD, Op.OUTER_PRODUCT, Op.INVERSE)},
    SCALAR_GEOMETRY | CLASSIFY_BY_BITS,
    {
        **dict.fromkeys(_BIT_SEARCHES, _search_bits),
        **dict.fromkeys((Op.SHL, Op.SHR), _shift),
        **dict.fromkeys((Op.BIT_EXTRACT, Op.BIT_INSERT), unsigned_field),
        **dict.fromkeys((Op.IS_HELPER, *INTERPOLATIONS), _refuse_operation),
        Op.MUL_EXTENDED: _multiply_extended,
        Op.NEG: lambda b, node: b.op(Op.SUB, 0, *node.args) if node.type.kind is Kind.UINT else None,
        Op.SELECT: select_by_branch,
        Op.MODF: _modf,
        Op.FREXP: _frexp,
    },
)
