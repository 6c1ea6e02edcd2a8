"""Moves the members of inner structs outwards, where a variable nests more structs than WebGL allows.

uniform U { D d; } u;  u.d.c.b.a.x        uniform U { B d_c_b; } u;  u.d_c_b.a.x

Members keep their offsets, so the host fills a buffer as before.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Member, Struct, Type
from shadercc.ir.values import BLOCK_STORAGES, Variable
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, View, relocate
from shadercc.targets.glsl.webgl.large_types import expose_values
from shadercc.targets.glsl.webgl.limits import DEEPEST_STRUCT, struct_depth

_Viewer = Callable[[Location], View]


def flatten_deep_structs(shader: Shader, keeps_uniforms: bool) -> None:
    """With `keeps_uniforms`, the host finds members by the source's names, so no uniform may change."""
    own = (each for each in expose_values(shader, _is_too_deep) if isinstance(each, Variable))
    blocks = [] if keeps_uniforms else shader.variables(*BLOCK_STORAGES)
    flattener = _Flattener()
    relocate(shader, {each: flattener.moved(each) for each in (*own, *blocks) if _is_too_deep(each.type)})


def _is_too_deep(type: Type) -> bool:
    return struct_depth(type) > DEEPEST_STRUCT


class _Flattener:
    def __init__(self) -> None:
        self._known: dict[tuple[Type, int], tuple[Type, _Viewer]] = {}

    def moved(self, variable: Variable) -> tuple[list[Variable], Finder]:
        type, viewer = self._stored(variable.type, DEEPEST_STRUCT)
        new = replace(variable, type=type)
        return [new], lambda nonuniform: viewer(Location(new, (), nonuniform))

    def _stored(self, type: Type, levels: int) -> tuple[Type, _Viewer]:
        """Returns a type of at most so many levels. Only arrays of structs may keep it deeper."""
        if struct_depth(type) <= levels or not levels:
            return type, partial(Direct, type)
        if isinstance(type, Array):
            element, viewer = self._stored(type.element, levels)
            return type.with_element(element), lambda location: Elements(type, location, viewer)
        assert isinstance(type, Struct)
        if (type, levels) not in self._known:
            members: list[Member] = []
            viewer = self._splice(Member("", type), levels - 1, members)
            name = type.name if levels == DEEPEST_STRUCT else type.name and f"{type.name}_flat"
            self._known[type, levels] = Struct(name, tuple(members)), viewer
        return self._known[type, levels]

    def _splice(self, whole: Member, levels: int, members: list[Member]) -> _Viewer:
        """Appends a struct's members to those of another. The viewer takes the location of that other."""
        assert isinstance(whole.type, Struct)
        viewers = []
        for own in whole.type.members:
            name = "_".join(filter(None, (whole.name, own.name)))
            offset = None if own.offset is None else own.offset + (whole.offset or 0)
            member = replace(own, name=name, offset=offset)
            if isinstance(own.type, Struct) and struct_depth(own.type) > levels:
                viewers.append(self._splice(member, levels, members))
            else:
                type, viewer = self._stored(own.type, levels)
                viewers.append(partial(_view_member, viewer, len(members)))
                members.append(replace(member, type=type))
        return lambda location: Scattered(whole.type, lambda at: viewers[at](location))


def _view_member(viewer: _Viewer, index: int, struct: Location) -> View:
    return viewer(struct.at(index))
