"""Bit casts as GLSL's functions, each of which takes one pair of types."""

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.types import HALF, UINT, UVEC2, Kind, Type, Value, scalar, vector
from shadercc.passes.arithmetic.polyfills import POLYFILLS
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect

_PACKED = {
    (UVEC2, scalar(Kind.FLOAT, 64)): "Double2x32",
    (UVEC2, scalar(Kind.UINT, 64)): "Uint2x32",
    (vector(HALF, 2), UINT): "Float2x16",
}
_FLOAT_NAMES = {16: ("Float16", "16"), 32: ("Float", ""), 64: ("Double", "64")}


def bitcast(dialect: Dialect, builder: Builder, node: Node) -> Value | None:
    source, type = node.args[0].type, node.type
    if source.count != type.count:
        return _pack_or_unpack(builder, node) or POLYFILLS[Op.BITCAST](builder, node)
    if source.is_integer and type.is_integer:
        return None  # a constructor keeps the bits
    # The functions need the integers of their width as well.
    dialect.require({16: needs.INT16, 64: needs.INT64}.get(source.width), node.origin)
    function = Intrinsic(f"{_name_in_function(source).lower()}BitsTo{_name_in_function(type)}")
    return builder.intrinsic(function, type, node.args)


def _name_in_function(type: Type) -> str:
    float_name, suffix = _FLOAT_NAMES[type.width]
    return float_name if type.kind is Kind.FLOAT else f"{type.kind.title()}{suffix}"


def _pack_or_unpack(builder: Builder, node: Node) -> Value | None:
    """Casts between a vector and a wider scalar, if GLSL has a function for that pair."""
    (value,), type = node.args, node.type
    wide, narrow = (type, value.type) if type.count == 1 else (value.type, type)
    for (parts, whole), name in _PACKED.items():
        fits_parts = parts is narrow or (parts is UVEC2 and narrow.width == 32)
        if fits_parts and (whole is wide or (whole.is_integer and whole.width == wide.width)):
            verb, given, result = ("pack", parts, whole) if type is wide else ("unpack", whole, parts)
            function = Intrinsic(verb + name)
            return builder.bitcast(builder.intrinsic(function, result, [builder.bitcast(value, given)]), type)
    return None
