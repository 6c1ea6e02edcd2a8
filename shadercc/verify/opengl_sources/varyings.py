"""Gives a lone OpenGL stage its partner: a vertex shader that feeds it, or the names that record it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shadercc.frontends.opengl_versions import Version, version_of
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array as ArrayType
from shadercc.ir.types import Struct, Type, Varying, contained, innermost
from shadercc.ir.values import Storage, Variable
from shadercc.reflect.layout import data_type
from shadercc.reflect.model import DataType, Reflection
from shadercc.verify.companions import CORNERS, MIDDLE, shape
from shadercc.verify.inputs import Inputs
from shadercc.verify.scenario import WIDTH, Array

_SCALARS = {"float32": ("float", ""), "int32": ("int", "i"), "uint32": ("uint", "u")}
_CORNER = "shadercc_corner"  # an attribute, since old versions have no gl_VertexID


def with_recorded_names(reflection: Reflection, shader: Shader) -> Reflection:
    """Gives each output of a vertex shader the name by which transform feedback finds it in the source."""
    names = iter(
        path
        for each in shader.variables(Storage.OUTPUT)
        for path, _, own in _parts(_linked_name(each, shader), each.type, each.varying, splits_arrays=False)
        if not own.builtin
    )
    outputs = (
        replace(each, emitted_name=f"gl_{each.builtin}" if each.builtin else next(names))
        for each in reflection.outputs
    )
    return replace(reflection, outputs=tuple(outputs))


def corner_attribute(is_reversed: bool) -> Array:
    """The values of the feeder's one attribute, which say which corner a vertex is."""
    return np.eye(4, dtype="f4")[[0, 2, 1] if is_reversed else [0, 1, 2]]


def feeder_text(source: str, fragment: Shader, inputs: Inputs, is_point: bool) -> str:
    """Writes a vertex shader, in the source's version, that gives each of its inputs seeded values."""
    version = version_of(source.encode(), "")
    is_old = version.number < 130
    variables = [each for each in fragment.variables(Storage.INPUT) if not each.varying.builtin]
    blocks = {innermost(each.type) for each in variables if _is_block(each, fragment)}
    structs = (e for each in variables for e in reversed(list(contained(each.type))) if isinstance(e, Struct))
    corners = np.array([MIDDLE] * 3, "f4") if is_point else CORNERS.copy()
    corners[:, 2] = 2 * corners[:, 2] - corners[:, 3]
    statements = [_assignment("gl_Position", DataType("float32", 4), corners)]
    statements += [f"gl_PointSize = {WIDTH}.0;"] * is_point
    for variable in variables:
        for path, type, varying in _parts(variable.name, variable.type, variable.varying, splits_arrays=True):
            values = inputs.varyings(type.scalar, (3, *shape(type)))
            if varying.interpolation == "flat":
                values[1:] = values[0]  # the APIs disagree on which vertex provides it
            statements.append(_assignment(path, type, values))
    if clip := fragment.find_builtin("ClipDistance", Storage.INPUT):
        for path, type, _ in _parts("gl_ClipDistance", clip.type, clip.varying, splits_arrays=True):
            statements.append(_assignment(path, type, np.abs(inputs.varyings("f4", (3,)))))
    lines = [
        f"#version {version.number} {version.profile}",
        *_extensions(source),
        f"{'attribute' if is_old else 'in'} vec4 {_CORNER};",
        *(f"struct {each.name} {_members(each)};" for each in dict.fromkeys(structs) if each not in blocks),
        *(_output(each, fragment, version) for each in variables),
        "void main() {",
        *statements,
        "}",
    ]
    return "\n".join(lines)


def _extensions(source: str) -> Iterator[str]:
    """Enables those of the source's extensions that its varyings may need."""
    words = ("separate_shader_objects", "io_blocks", "enhanced_layouts", "gpu_shader5", "_interpolation")
    for line in source.splitlines():
        if line.strip().startswith("#extension") and any(each in line for each in words):
            yield f"{line.partition(':')[0]}: enable"


def _is_block(variable: Variable, shader: Shader) -> bool:
    assert shader.opengl
    interface, inner = shader.opengl.interface, innermost(variable.type)
    names = {each.name for each in (*interface.inputs, *interface.outputs)}
    return isinstance(inner, Struct) and inner.name in names and variable.name != inner.name


def _linked_name(variable: Variable, shader: Shader) -> str:
    return str(innermost(variable.type)) if variable.name and _is_block(variable, shader) else variable.name


def _parts(
    path: str, type: Type, varying: Varying, splits_arrays: bool
) -> Iterator[tuple[str, DataType, Varying]]:
    if isinstance(type, Struct):
        for member in type.members:
            own = varying if varying.interpolation == "flat" else member.varying
            yield from _parts(f"{path}.{member.name}".removeprefix("."), member.type, own, splits_arrays)
    elif isinstance(type, ArrayType) and (splits_arrays or isinstance(innermost(type), Struct)):
        for at in range(type.count):
            yield from _parts(f"{path}[{at}]", type.element, varying, splits_arrays)
    else:
        yield path, data_type(type), varying


def _output(variable: Variable, fragment: Shader, version: Version) -> str:
    assert fragment.opengl
    inner, varying = innermost(variable.type), variable.varying
    is_located = variable.origin and variable.origin.id not in fragment.opengl.unlocated
    layout = f"location = {varying.location}" + f", component = {varying.component}" * bool(varying.component)
    start = f"layout({layout}) " if is_located and varying.location is not None else ""
    start += _qualifiers(varying) + ("varying" if version.number < 130 else "out")
    if isinstance(inner, Struct) and _is_block(variable, fragment):
        members = _members(inner, with_locations=bool(is_located))
        return f"{start} {inner.name} {members} {variable.name}{_lengths(variable.type)};"
    return f"{start} {_declared(variable.name, variable.type)};"


def _members(struct: Struct, with_locations: bool = False) -> str:
    def layout(varying: Varying) -> str:
        return f"layout(location = {varying.location}) " * (with_locations and varying.location is not None)

    lines = (
        f"{layout(e.varying)}{_qualifiers(e.varying)}{_declared(e.name, e.type)};" for e in struct.members
    )
    return f"{{ {' '.join(lines)} }}"


def _qualifiers(varying: Varying) -> str:
    words = (varying.interpolation, varying.sampling)
    return "".join(f"{each} " for each in words if each not in ("smooth", "center"))


def _declared(name: str, type: Type) -> str:
    inner = innermost(type)
    return (
        f"{inner.name if isinstance(inner, Struct) else _type_name(data_type(inner))} {name}{_lengths(type)}"
    )


def _lengths(type: Type) -> str:
    return "".join(f"[{each}]" for each in data_type(type).array)


def _type_name(type: DataType) -> str:
    scalar, prefix = _SCALARS[type.scalar]
    if type.columns > 1:
        return f"mat{type.columns}" + f"x{type.components}" * (type.components != type.columns)
    return f"{prefix}vec{type.components}" if type.components > 1 else scalar


def _assignment(path: str, type: DataType, corners: Array) -> str:
    suffix = "u" * (type.scalar == "uint32")
    first, second, third = (
        f"{_type_name(type)}({', '.join(f'{number}{suffix}' for number in np.ravel(each))})"
        for each in corners
    )
    return f"{path} = {_CORNER}.x > 0.5 ? {first} : {_CORNER}.y > 0.5 ? {second} : {third};"
