"""Declares an OpenGL source's interface as the source does, so that its host finds everything by name.

    layout(binding = 0) uniform Uniforms { vec4 tint; uint lit; };        uniform vec4 tint; uniform bool lit;
    layout(location = 1) in vec2 uv;                                      in vec2 uv;

A location or binding that the source does not give is left out, or it would override the host's choice.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import BOOL, Array, Member, Scalar, Struct, Type, Value, array, innermost
from shadercc.ir.values import (
    RESOURCE_STORAGES,
    Constant,
    Storage,
    Variable,
    composite,
    constant,
    zero,
)
from shadercc.passes.memory.views import Direct, Location, Scattered, View, relocate
from shadercc.reflect.varyings import type_at_vertex
from shadercc.spirv.opengl_notes import Number, OpenGlNotes, Uniform, UniformType
from shadercc.targets.glsl.dialect import Dialect

BY_NAME = "by_name"  # a qualifier: the variable is declared with no location or binding


def link_by_name(shader: Shader, notes: OpenGlNotes, dialect: Dialect) -> None:
    """Marks what OpenGL finds by name."""
    uses, numbered = prune(shader), []
    for variable in list(shader.globals):
        id = variable.origin.id if variable.origin else None
        is_colour = shader.stage is Stage.FRAGMENT and variable.storage is Storage.OUTPUT
        if id == notes.default_block:
            variable.packing = "plain"
        elif variable.storage is Storage.INPUT and variable not in uses and shader.stage is not Stage.VERTEX:
            shader.globals.remove(variable)
        elif id in notes.unlocated and not (is_colour and dialect.is_es):
            if id not in notes.structs and not _is_split_array(type_at_vertex(variable), dialect):
                variable.qualifiers |= {BY_NAME}
            else:
                numbered.append(variable)
    for variable in () if notes.numbering.is_in_program else numbered:
        cause = f"'{variable.name or variable.type}' is split into varyings that link by location"
        shader.warn(
            variable.origin, f"{cause}, so its partner must declare the same ones; build them as a program"
        )


def _is_split_array(type: Type, dialect: Dialect) -> bool:
    return isinstance(type, Array) and (dialect.is_es or isinstance(type.element, Array))


def loosen_uniforms(shader: Shader, notes: OpenGlNotes, dialect: Dialect) -> None:
    """Makes a variable of each member of the default block again, and puts samplers back in their structs."""
    prune(shader)
    block = next(
        (
            e
            for e in shader.globals
            if e.resource and e.resource.id == notes.default_block and e.packing == "plain"
        ),
        None,
    )
    for variable in shader.variables(*RESOURCE_STORAGES):
        if variable.resource and variable.resource.id in notes.unbound and not variable.resource.is_pinned:
            variable.qualifiers |= {BY_NAME}
    types, loose = _SourceTypes(), {}
    members = block.type.members if block and isinstance(block.type, Struct) else ()
    for member, uniform in zip(members, notes.numbering.uniforms, strict=False):
        assert block
        type = types.with_booleans(member.type, uniform.type)
        loose[uniform.name] = Variable(
            type, Storage.UNIFORM, block.origin, name=uniform.name, relaxed=member.relaxed
        )
        _describe(loose[uniform.name], uniform, dialect)
        loose[uniform.name].resource, loose[uniform.name].member = block.resource, member
    if block:
        views = [_Uniform(member.type, Location(loose[member.name])) for member in members]
        relocate(shader, {block: (list(loose.values()), lambda _: Scattered(block.type, views.__getitem__))})
        rewrite(shader, {Op.NE: _as_boolean})
    _declare_samplers_in_structs(shader, loose)


def _describe(variable: Variable, uniform: Uniform, dialect: Dialect) -> None:
    if uniform.initial_value and not dialect.is_es:  # ES has no initialisers, so there the host sets them
        variable.initializer = _constant(variable.type, iter(uniform.initial_value))
    variable.varying = replace(variable.varying, location=uniform.location)


def _constant(type: Type, numbers: Iterator[Number]) -> Constant:
    if isinstance(type, Scalar):
        return constant(type, next(numbers))
    return composite(type, [_constant(type.part(at), numbers) for at in range(type.count)])


class _SourceTypes:
    """Makes each struct once, since OpenGL links a uniform only if both stages give its struct one name."""

    def __init__(self) -> None:
        self._structs: dict[UniformType, Struct] = {}

    def with_booleans(self, type: Type, source: UniformType) -> Type:
        if source.element:
            return array(self.with_booleans(type.element, source.element), type.count)
        if not isinstance(type, Struct):
            return type.with_scalar(BOOL) if source.scalar == "bool" else type
        members = zip(type.members, source.members, strict=True)
        own = tuple(
            Member(e.name, self.with_booleans(e.type, kind), relaxed=e.relaxed) for e, (_, kind) in members
        )
        return self._structs.setdefault(source, Struct(type.name, own))


@dataclass(slots=True, eq=False, repr=False)
class _Uniform(Direct):
    """A part of the block, now stored as the source's type. The code loads no array or struct whole."""

    def part(self, builder: Builder, index: Value) -> View:
        return _Uniform(
            self.type.part(index.bits if isinstance(index, Constant) else 0), self.location.at(index)
        )

    def load(self, builder: Builder) -> Value:
        value = builder.load(self.place(builder))
        return builder.select(value, constant(self.type, 1), 0) if value.type.scalar is BOOL else value


def _as_boolean(_: Builder, node: Node) -> Value | None:
    """Folds `(b ? 1u : 0u) != 0u` to `b`."""
    chosen, other = node.args
    if not isinstance(chosen, Node) or chosen.op is not Op.SELECT or chosen.args[0].type is not node.type:
        return None
    is_bit = other.type.is_integer and chosen.args[1:] == [constant(other.type, 1), other]
    return chosen.args[0] if is_bit and other is zero(other.type) else None


def _declare_samplers_in_structs(shader: Shader, loose: dict[str, Variable]) -> None:
    """Each sampler stays a variable, whose name is its path. Its struct gets it as a further member.

    The unused ones are members too, since every stage must declare the struct alike.
    """
    used = {each.resource: each for each in shader.variables(Storage.HANDLE)}
    for resource in (each for each in shader.resources if "." in each.name):
        first, *steps = resource.name.split(".")
        name, type = first.removesuffix("[]"), (used.get(resource) or resource).type
        if name not in loose:
            struct = Struct(f"{name}_type", ())
            held = struct if name == first else array(struct, type.count)
            loose[name] = shader.add(Variable(held, Storage.UNIFORM, shader.origin_of(resource), name=name))
        _add_member(innermost(loose[name].type), steps, type, is_in_array="[]" in resource.name)
        if resource in used:
            used[resource].holder = loose[name]


def _add_member(struct: Type, steps: list[str], samplers: Type, is_in_array: bool) -> None:
    """`samplers` is the type of their variable, which is an array if any struct around them is in one."""
    assert isinstance(struct, Struct)
    name = steps[0].removesuffix("[]")
    if all(each.name != name for each in struct.members):
        type = Struct(f"{name}_type", ()) if steps[1:] else samplers.element if is_in_array else samplers
        struct.members += (Member(name, type if name == steps[0] else array(type, samplers.count)),)
        struct.count += 1
    if steps[1:]:
        inner = next(each.type for each in struct.members if each.name == name)
        _add_member(innermost(inner), steps[1:], samplers, is_in_array)
