"""HLSL's built-in functions, and the rules for operations that do not map directly to one."""

from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Barrier, Node, indices, root
from shadercc.ir.ops import INTERPOLATIONS, Op
from shadercc.ir.rewrite import NOTHING, Rule, Rules
from shadercc.ir.shader import WORKGROUP_STAGES
from shadercc.ir.types import (
    FLOAT,
    INT,
    MIN16_FLOAT,
    UINT,
    VOID,
    Array,
    Kind,
    Struct,
    Value,
    Vector,
    scalar,
    vector,
)
from shadercc.passes.arithmetic.bit_polyfills import BIT_POLYFILLS, PACK_2X16, PACK_4X8
from shadercc.passes.arithmetic.math_polyfills import CLASSIFY_BY_BITS, MATH_POLYFILLS, SCALAR_GEOMETRY
from shadercc.passes.arithmetic.polyfills import POLYFILLS, by_component, select_by_branch
from shadercc.targets.function_names import COMMON_FUNCTIONS, as_named
from shadercc.targets.hlsl.model import ShaderModel

FUNCTIONS = {
    **COMMON_FUNCTIONS,
    **as_named(Op.RADIANS, Op.DEGREES, Op.ATAN2, Op.MODF, Op.REFLECT, Op.ROUND, Op.DDX, Op.DDY, Op.DDX_FINE),
    **as_named(Op.DDY_FINE, Op.DDX_COARSE, Op.DDY_COARSE),
    Op.ROUND_EVEN: "round",
    Op.FRACT: "frac",
    Op.INVERSE_SQRT: "rsqrt",
    Op.MIX: "lerp",
    Op.FMA: "mad",
    Op.IS_NAN: "isnan",
    Op.IS_INF: "isinf",
    Op.FWIDTH_COARSE: "fwidth",
    Op.IS_HELPER: "IsHelperLane",
    Op.SET_MESH_OUTPUTS: "SetMeshOutputCounts",
}
# Given a double, any other function would quietly work on a float.
_FOR_DOUBLES = frozenset({Op.ABS, Op.MIN, Op.MAX, Op.CLAMP, Op.FMA, Op.TRANSPOSE})
_PREFERRING_NUMBERS = {Op.NAN_MIN: Op.MIN, Op.NAN_MAX: Op.MAX, Op.NAN_CLAMP: Op.CLAMP}  # as Direct3D's own do
_BIT_FUNCTIONS = {
    Op.BIT_COUNT: "countbits",
    Op.FIND_LSB: "firstbitlow",
    Op.FIND_MSB: "firstbithigh",
    Op.BIT_REVERSE: "reversebits",
}
_EVALUATIONS = {
    Op.INTERPOLATE_AT_CENTROID: "EvaluateAttributeCentroid",
    Op.INTERPOLATE_AT_SAMPLE: "EvaluateAttributeAtSample",
    Op.INTERPOLATE_AT_OFFSET: "EvaluateAttributeSnapped",
}
_ONLY_32_BITS = (*BIT_POLYFILLS, Op.FREXP, Op.LDEXP)
_DOUBLE = scalar(Kind.FLOAT, 64)


def function_rules(model: ShaderModel) -> list[Rules]:
    def check_width(_: Builder, node: Node) -> None:
        type = node.args[0].type
        is_double = type.scalar is _DOUBLE and node.op not in _FOR_DOUBLES
        if is_double or (node.op in _ONLY_32_BITS and type.width != 32):
            raise model.refuse(node.origin, f"{node.op.name.lower()} on {type}")

    checks: dict[Op, Rule] = dict.fromkeys({*FUNCTIONS, *_ONLY_32_BITS} - {Op.IS_HELPER}, check_width)
    checks[Op.IS_HELPER] = lambda _, node: model.require(66, "the test for helper invocations", node.origin)
    general = (Op.REM, Op.MOD, Op.QUANTIZE_F16, Op.LDEXP, Op.FREXP)
    polyfills = {op: POLYFILLS[op] for op in general} | PACK_4X8 | PACK_2X16
    polyfills |= {op: rule for op, rule in BIT_POLYFILLS.items() if op not in _BIT_FUNCTIONS}
    # HLSL 2018 has no `select`, `and` or `or`, and HLSL 2021 no operators for them on vectors.
    on_vectors = by_component(lambda _, node: isinstance(node.args[0].type, Vector))
    return [
        {Op.IS_NAN: _classify_double, Op.IS_INF: _classify_double},
        {Op.IS_NAN: CLASSIFY_BY_BITS[Op.IS_NAN]}
        if model.is_fxc
        else {},  # FXC folds `isnan` of an input to false
        checks,
        polyfills,
        SCALAR_GEOMETRY,  # FXC gives a float1 for some, which few functions take
        {op: rule for op, rule in MATH_POLYFILLS.items() if op is not Op.REFLECT},
        dict.fromkeys((Op.AND, Op.OR, Op.SELECT), on_vectors),
        {
            **dict.fromkeys(_BIT_FUNCTIONS, _bits),
            **dict.fromkeys(
                _PREFERRING_NUMBERS, lambda b, node: b.op(_PREFERRING_NUMBERS[node.op], *node.args)
            ),
            Op.SELECT: select_by_branch,
            Op.MATMUL: lambda b, node: b.intrinsic(Intrinsic("mul"), node.type, node.args[::-1]),
            Op.SIGN: _sign,
            **dict.fromkeys(INTERPOLATIONS, _interpolate),
            Op.FWIDTH_FINE: _fine_width,
            Op.PACK_HALF_2X16: _pack_halves,
            Op.UNPACK_HALF_2X16: _unpack_halves,
            Op.BITCAST: _bitcast,
            Op.BARRIER: partial(_barrier, model),
        },
    ]


def needs_initializer_list(node: Node) -> bool:
    """Arrays and structs have no constructors, so only a declaration can build one."""
    return isinstance(node.type, (Array, Struct)) and node.op is Op.CONSTRUCT


def _bits(b: Builder, node: Node) -> Value:
    (value,) = node.args
    # Always on unsigned values: for signed ones, compilers differ on whether the result is signed.
    if node.op is Op.FIND_MSB and value.type.kind is Kind.SINT:
        value = b.op(Op.BIT_XOR, value, b.op(Op.SHR, value, 31))
    value = b.unsigned(value)
    result = b.intrinsic(Intrinsic(_BIT_FUNCTIONS[node.op]), value.type.with_scalar(UINT), [value])
    return b.bitcast(result, node.type)


def _sign(b: Builder, node: Node) -> Value:
    return b.convert(b.intrinsic(Intrinsic("sign"), node.type.with_scalar(INT), node.args), node.type.scalar)


def _classify_double(b: Builder, node: Node) -> Value | None:
    def classify(value: Value) -> Value:
        low, high = b.components(b.bitcast(value, vector(UINT, 2)))
        # The low word only distinguishes a NaN from an infinity, so one bit can stand for it.
        magnitude = b.op(Op.BIT_OR, b.op(Op.BIT_AND, high, 0x7FFFFFFF), b.op(Op.MIN, low, 1))
        return b.test(Op.GT if node.op is Op.IS_NAN else Op.EQ, magnitude, 0x7FF00000)

    return b.by_component(node.type, classify, *node.args) if node.args[0].type.scalar is _DOUBLE else None


def _interpolate(b: Builder, node: Node) -> Value:
    """Both compilers follow the variable back to the input that it is a copy of."""
    place, *operands = node.args
    variable = root(place)
    if variable.varying.interpolation == "flat":
        return b.load(place)
    if node.op is Op.INTERPOLATE_AT_OFFSET:  # on a grid of sixteenths, which is as fine as Vulkan promises
        steps = b.op(Op.FLOOR, b.op(Op.MUL, operands[0], 16))
        operands = [b.op(Op.CLAMP, b.convert(steps, INT), -8, 7)]
    elif node.op is Op.INTERPOLATE_AT_SAMPLE:
        operands = [b.unsigned(operands[0])]
    evaluate = Intrinsic(_EVALUATIONS[node.op], Effect.CONVERGENT)
    whole = b.intrinsic(evaluate, variable.type, [variable, *operands])
    return reduce(b.extract, indices(place), whole)


def _fine_width(b: Builder, node: Node) -> Value:
    return b.op(Op.ADD, *(b.op(Op.ABS, b.op(op, *node.args)) for op in (Op.DDX_FINE, Op.DDY_FINE)))


def _pack_halves(b: Builder, node: Node) -> Value:
    low, high = b.components(b.intrinsic(Intrinsic("f32tof16"), vector(UINT, 2), node.args))
    return b.op(Op.BIT_OR, low, b.op(Op.SHL, high, 16))


def _unpack_halves(b: Builder, node: Node) -> Value:
    halves = b.vector([b.op(Op.BIT_AND, node.args[0], 0xFFFF), b.op(Op.SHR, node.args[0], 16)])
    return b.intrinsic(Intrinsic("f16tof32"), vector(FLOAT, 2), [halves])


def _bitcast(b: Builder, node: Node) -> Value | None:
    (value,), source, type = node.args, node.args[0].type, node.type
    if MIN16_FLOAT in (source.scalar, type.scalar):  # which has no bits of its own
        if source.scalar is MIN16_FLOAT:
            return b.bitcast(b.convert(value, FLOAT), type)
        return b.convert(b.bitcast(value, type.with_scalar(FLOAT)), MIN16_FLOAT)
    if _DOUBLE in (source.scalar, type.scalar):
        if source.count == type.count > 1:
            return b.by_component(type, lambda each: b.bitcast(each, type.scalar), value)
        if type is _DOUBLE:
            return b.intrinsic(Intrinsic("asdouble"), type, b.components(b.bitcast(value, vector(UINT, 2))))
        low, high = b.local(UINT, "low"), b.local(UINT, "high")
        b.intrinsic(Intrinsic("asuint"), VOID, [value, low, high])
        return b.bitcast(b.vector([b.load(low), b.load(high)]), type)
    if source.count != type.count:
        return POLYFILLS[Op.BITCAST](b, node)
    if source.is_integer and type.is_integer:
        return None
    return b.intrinsic(Intrinsic(f"as{type.kind}{'16' * (type.width == 16)}"), type, node.args)


def _barrier(model: ShaderModel, b: Builder, node: Node) -> Value:
    """The lanes of a wave run in lockstep, so a subgroup barrier only has to order memory."""
    assert isinstance(node, Barrier)
    in_compute = b.shader.stage in WORKGROUP_STAGES
    model.check_barrier(node, has_workgroup=in_compute)
    shared, device = "workgroup" in node.memories and in_compute, bool(node.memories - {"workgroup"})
    waits = "WithGroupSync" * (node.waits_for == "workgroup")
    if shared or device or waits:
        memory = ("All" if shared else "Device") if device else "Group"
        b.intrinsic(Intrinsic(f"{memory}MemoryBarrier{waits}", Effect.BARRIER), VOID, [])
    return NOTHING
