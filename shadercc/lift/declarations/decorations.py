"""Reads the decorations that give a type or a variable its layout and its memory qualifiers."""

from shadercc.ir import types
from shadercc.ir.types import Strides, Type
from shadercc.lift.declarations.varyings import number
from shadercc.lift.index import Decorations, Index
from shadercc.spirv.module import Instruction

_QUALIFIERS = {
    "NonWritable": "readonly",
    "NonReadable": "writeonly",
    "Coherent": "coherent",
    "Volatile": "volatile",
    "Restrict": "restrict",
}


def arrays_of(index: Index, id: int) -> list[Instruction]:
    """Lists a type's arrays, outermost first, and last what they hold."""
    found = [index.definitions[id]]
    while found[-1].name in ("OpTypeArray", "OpTypeRuntimeArray"):
        found.append(index.definitions[found[-1].words[0]])
    return found


def strides_of(index: Index, id: int, decorations: Decorations) -> Strides:
    *arrays, inner = arrays_of(index, id)
    strides = tuple(number(index.decorations(each.id), "ArrayStride") or 0 for each in arrays)
    if inner.name != "OpTypeMatrix":
        return Strides(strides)
    return Strides(strides, number(decorations, "MatrixStride") or 0, "RowMajor" in decorations)


def qualifiers_of(decorations: Decorations) -> frozenset[str]:
    return frozenset(_QUALIFIERS[name] for name in decorations if name in _QUALIFIERS)


def shared_qualifiers(type: Type) -> frozenset[str]:
    """Returns a block's qualifiers.

    A promise such as `readonly` holds if every member makes it; a demand such as `coherent`, if any does.
    """
    each = [member.qualifiers for member in type.members] if isinstance(type, types.Struct) else []
    demands = {name for name in ("coherent", "volatile") if any(name in names for names in each)}
    return frozenset.intersection(*each) | demands if each else frozenset()
