"""Fits operations to the functions that a GLSL version has."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Barrier, Node, Reduction
from shadercc.ir.ops import ATOMICS, SUBGROUP_OPS, Op
from shadercc.ir.rewrite import NOTHING, Rules
from shadercc.ir.shader import WORKGROUP_STAGES, Stage
from shadercc.ir.types import (
    BOOL,
    FLOAT,
    INT,
    UINT,
    VOID,
    Kind,
    Type,
    Vector,
    scalar,
    vector,
)
from shadercc.ir.values import Constant, Value, zero
from shadercc.passes.bit_polyfills import BIT_POLYFILLS, PACK_2X16, PACK_4X8
from shadercc.passes.polyfills import POLYFILLS, by_component, select_by_branch
from shadercc.passes.subgroup_polyfills import VARIABLE_LANES_AS_SHUFFLES
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.functions import FUNCTIONS, VECTOR_OPERATORS

_UVEC2 = vector(UINT, 2)
_PACKED = {
    (_UVEC2, scalar(Kind.FLOAT, 64)): "Double2x32",
    (_UVEC2, scalar(Kind.UINT, 64)): "Uint2x32",
    (vector(scalar(Kind.FLOAT, 16), 2), UINT): "Float2x16",
}
_FLOAT_NAMES = {16: ("Float16", "16"), 32: ("Float", ""), 64: ("Double", "64")}
_COMBINERS = {
    Op.ADD: "Add",
    Op.MUL: "Mul",
    Op.MIN: "Min",
    Op.MAX: "Max",
    **dict.fromkeys((Op.BIT_AND, Op.AND), "And"),
    **dict.fromkeys((Op.BIT_OR, Op.OR), "Or"),
    **dict.fromkeys((Op.BIT_XOR, Op.NE), "Xor"),
}
_MEMORY_NAMES = {"workgroup": "Shared", "buffer": "Buffer", "image": "Image"}
_BIT_OPS = (
    Op.BIT_COUNT,
    Op.BIT_REVERSE,
    Op.BIT_EXTRACT,
    Op.BIT_INSERT,
    Op.FIND_LSB,
    Op.FIND_MSB,
    Op.MUL_EXTENDED,
)


def lowering_rules(dialect: Dialect) -> list[Rules]:
    lowering = _Lowering(dialect)
    return [lowering.checks(), _polyfills(dialect), lowering.spellings()]


def _polyfills(dialect: Dialect) -> Rules:
    available = {**POLYFILLS, **BIT_POLYFILLS, **PACK_4X8, **PACK_2X16}
    lacking = [op for op, (_, feature) in FUNCTIONS.items() if feature and not dialect.has(feature)]
    # GLSL leaves `%` undefined for negative numbers, and `min` for NaN.
    lacking += (Op.REM, Op.MOD, Op.NAN_MIN, Op.NAN_MAX, Op.QUANTIZE_F16)
    lacking += [] if dialect.has(needs.BIT_FUNCTIONS) else [Op.MUL_EXTENDED]
    lacking += PACK_4X8 if dialect.is_es else []  # there, they work at medium precision
    return {op: available[op] for op in lacking if op in available}


class _Lowering:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def checks(self) -> Rules:
        return {
            Op.FMA: self._check_fused,
            **dict.fromkeys(_BIT_OPS, self._check_32_bits),
            **dict.fromkeys(SUBGROUP_OPS, self._check_subgroup_type),
        }

    def spellings(self) -> Rules:
        by_components = by_component(lambda _, __: True)
        in_constants = by_component(lambda builder, _: builder.block is builder.shader.definitions)
        return {
            **dict.fromkeys(VECTOR_OPERATORS, in_constants),
            **dict.fromkeys(ATOMICS, self._atomic),
            Op.AND: by_components,
            Op.OR: by_components,
            Op.SELECT: self._select,
            Op.BITCAST: self._bitcast,
            Op.BIT_EXTRACT: _signed_field,
            Op.BIT_INSERT: _signed_field,
            Op.MUL_EXTENDED: _multiply_extended,
            Op.SWITCH: self._switch,
            Op.BARRIER: self._barrier,
            Op.REDUCE: self._reduce,
            **{op: VARIABLE_LANES_AS_SHUFFLES[op] for op in (Op.BROADCAST, Op.QUAD_BROADCAST)},
        }

    def _check_fused(self, _: Builder, node: Node) -> None:
        if node.precise:
            self._dialect.require(needs.FMA, node.origin)

    def _check_32_bits(self, _: Builder, node: Node) -> None:
        if node.args[0].type.width != 32:
            raise self._dialect.refuse(node.origin, f"this bit operation on {node.args[0].type}")

    def _check_subgroup_type(self, _: Builder, node: Node) -> None:
        type = node.args[0].type if node.args else BOOL
        if type.width in (8, 16) or (type.width == 64 and type.is_integer):
            name = f"{'int' if type.is_integer else 'float'}{type.width}"
            self._dialect.require(needs.subgroup_types(name), node.origin)

    def _select(self, builder: Builder, node: Node) -> Value | None:
        condition, if_true, if_false = node.args
        if not isinstance(condition.type, Vector):
            return select_by_branch(builder, node)
        can_mix = node.type.kind is Kind.FLOAT or self._dialect.has(needs.INTEGER_MIX)
        if can_mix and builder.block is not builder.shader.definitions:
            return builder.intrinsic(node.op, "mix", node.type, [if_false, if_true, condition])
        return builder.by_component(node.type, builder.select, *node.args)

    def _bitcast(self, builder: Builder, node: Node) -> Value | None:
        (value,), source, type = node.args, node.args[0].type, node.type
        if source.count == type.count:
            if source.is_integer and type.is_integer:
                return None
            if source.width == 16:  # its functions need the 16-bit integers as well
                self._dialect.require(needs.INT16, node.origin)
            elif source.width == 64:
                self._dialect.require(needs.INT64, node.origin)
            return builder.intrinsic(node.op, _bitcast_name(source, type), type, node.args)
        wide, narrow = (type, source) if type.count == 1 else (source, type)
        for (parts, whole), name in _PACKED.items():
            fits_parts = parts is narrow or (parts is _UVEC2 and narrow.width == 32)
            if fits_parts and (whole is wide or (whole.is_integer and whole.width == wide.width)):
                if type is wide:
                    return builder.bitcast(
                        builder.intrinsic(node.op, f"pack{name}", whole, [builder.bitcast(value, parts)]),
                        type,
                    )
                return builder.bitcast(
                    builder.intrinsic(node.op, f"unpack{name}", parts, [builder.bitcast(value, whole)]), type
                )
        return POLYFILLS[Op.BITCAST](builder, node)

    def _atomic(self, builder: Builder, node: Node) -> Value | None:
        place, *values = node.args
        is_texel = isinstance(place, Node) and place.op is Op.TEXEL
        if place.type.kind is Kind.FLOAT and (
            place.type.width == 16 or node.op in (Op.ATOMIC_MIN, Op.ATOMIC_MAX)
        ):
            self._dialect.require(needs.ATOMIC_FLOAT_2, node.origin)
        elif place.type.width == 64 and not is_texel:
            self._dialect.require(
                needs.ATOMIC_INT64 if place.type.is_integer else needs.ATOMIC_FLOAT, node.origin
            )
        elif place.type.width < 32:
            raise self._dialect.refuse(node.origin, f"atomics on {place.type}")
        if place.type is FLOAT and (not is_texel or node.op is Op.ATOMIC_LOAD):
            self._dialect.require(needs.ATOMIC_FLOAT, node.origin)
        if node.op is Op.ATOMIC_LOAD:
            return builder.emit(Op.ATOMIC_ADD, node.type, place, zero(node.type))
        return (
            builder.emit(Op.ATOMIC_EXCHANGE, place.type, place, *values)
            if node.op is Op.ATOMIC_STORE
            else None
        )

    def _switch(self, builder: Builder, node: Node) -> None:
        (selector,) = node.args
        if selector.type.width == 64:
            raise self._dialect.refuse(node.origin, "a switch on a 64-bit integer")
        if selector.type.width != 32:  # the labels are bits, so they widen with zeros
            node.args = [builder.unsigned(builder.as_kind(selector, Kind.UINT))]

    def _barrier(self, builder: Builder, node: Node) -> Value:
        assert isinstance(node, Barrier)
        in_compute = builder.shader.stage in WORKGROUP_STAGES
        memories = node.memories if in_compute else node.memories - {"workgroup"}
        if self._dialect.is_vulkan and node.waits_for == "workgroup":
            memories -= {"workgroup"}  # barrier() covers it; some OpenGL versions do not promise that
        if node.waits_for == "subgroup" == node.visible_to:
            memories = frozenset()  # subgroupBarrier() covers them all
        prefix = "subgroupMemoryBarrier" if node.visible_to == "subgroup" else "memoryBarrier"
        calls = [prefix + _MEMORY_NAMES[memory] for memory in sorted(memories)]
        if len(calls) > 1 and node.visible_to == "workgroup" and in_compute:
            calls = ["groupMemoryBarrier"]
        elif len(calls) == len(_MEMORY_NAMES):
            calls = [prefix]
        in_patch = builder.shader.stage is Stage.TESSELLATION_CONTROL
        if node.waits_for == "device" or (node.waits_for == "workgroup" and not in_compute and not in_patch):
            raise self._dialect.refuse(node.origin, f"a barrier for the whole {node.waits_for} here")
        calls += {"workgroup": ["barrier"], "subgroup": ["subgroupBarrier"]}.get(node.waits_for, [])
        for name in calls:
            feature = needs.subgroup("basic") if name.startswith("subgroup") else needs.MEMORY_BARRIERS
            self._dialect.require(
                needs.TESSELLATION if in_patch and name == "barrier" else feature, node.origin
            )
            builder.intrinsic(node.op, name, VOID, [])
        return NOTHING

    def _reduce(self, builder: Builder, node: Node) -> Value:
        assert isinstance(node, Reduction)
        is_clustered = node.extent == "clustered"
        self._dialect.require(needs.subgroup("clustered" if is_clustered else "arithmetic"), node.origin)
        if is_clustered and not isinstance(node.args[-1], Constant):
            raise self._dialect.refuse(
                node.origin, "a cluster size that may change", "the option 'constants' to fix it"
            )
        name = f"subgroup{node.extent.removeprefix('reduce').title()}{_COMBINERS[node.combine]}"
        return builder.intrinsic(node.op, name, node.type, node.args)


def _bitcast_name(source: Type, type: Type) -> str:
    def noun(each: Type) -> str:
        float_name, suffix = _FLOAT_NAMES[each.width]
        return float_name if each.kind is Kind.FLOAT else f"{each.kind.title()}{suffix}"

    return f"{noun(source).lower()}BitsTo{noun(type)}"


def _signed_field(builder: Builder, node: Node) -> None:
    node.args[-2:] = [builder.convert(each, INT) for each in node.args[-2:]]


def _multiply_extended(builder: Builder, node: Node) -> Value:
    name = "imulExtended" if node.args[0].type.kind is Kind.SINT else "umulExtended"
    return builder.intrinsic(node.op, name, VOID, node.args)
