"""Adapts debug printf's format to Metal's logging, which needs the width of each vector's components.

"%v3f %lu"        "%v3hlf %lu"
"""

import re

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, Printf
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, Rules
from shadercc.ir.types import BOOL, UINT, Kind, Scalar, Type, Value, Vector

# Vulkan also takes "%ul", for "%lu".
_CONVERSION = re.compile(r"%(?:%|([-+ #0]*\d*(?:\.\d+)?)(?:v([234]))?l?(ul|.|$))", re.DOTALL)
_LENGTHS = {8: "hh", 16: "h", 32: "hl", 64: "l"}


def _adapt_conversion(conversion: re.Match[str], type: Type) -> str | None:
    """Returns a conversion in Metal's form, or None if it does not match the value's type."""
    flags, count, letter = conversion[1], int(conversion[2] or 1), conversion[3][:1]
    letters = "aAeEfFgG" if type.kind is Kind.FLOAT else "diouxX"
    if not isinstance(type, Scalar | Vector) or count != type.count or not letter or letter not in letters:
        return None
    return f"%{flags}{f'v{count}{_LENGTHS[type.width]}' if count > 1 else 'l' * (type.width == 64)}{letter}"


def _adapt_format(builder: Builder, node: Node) -> Value | None:
    assert isinstance(node, Printf)
    args = [builder.convert(each, UINT) if each.type.scalar is BOOL else each for each in node.args]
    conversions = [each for each in _CONVERSION.finditer(node.format) if each[0] != "%%"]
    adapted = {
        each.start(): _adapt_conversion(each, arg.type) for each, arg in zip(conversions, args, strict=False)
    }
    if len(conversions) > len(args) or not all(adapted.values()):
        builder.shader.warn(node.origin, "a debug printf whose format does not fit its values is left out")
        return NOTHING
    node.format = _CONVERSION.sub(lambda each: adapted.get(each.start()) or each[0], node.format)
    node.args = args[: len(conversions)]
    return None


PRINTF_RULES: Rules = {Op.PRINTF: _adapt_format}
