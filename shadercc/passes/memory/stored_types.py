"""Stores chosen parts of a variable as another type, where a target cannot use the source's.

shared uint n; atomicAdd(n, 1); x = n;        var<workgroup> n: atomic<u32>; ... x = atomicLoad(&n);
shared vec4 v; v[lane] = x;                   var<workgroup> v: array<f32, 4>;
shared mat2 m;                                threadgroup Array<float2, 2> m;
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import (
    VOID,
    Array,
    Kind,
    Matrix,
    Strides,
    Struct,
    Type,
    Value,
    Vector,
    array,
    atomic,
    innermost,
)
from shadercc.ir.values import Constant, Storage, Variable, composite, from_bits
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, View, relocate

_Path = tuple[int, ...]  # members by their position; any element of an array is 0
_Stored = tuple[Type, Callable[[Location], View]]
_SHARED = (Storage.STORAGE_BUFFER, Storage.WORKGROUP)


def declare_atomics(shader: Shader) -> None:
    """Gives an atomic type to whatever an atomic touches. Expects no atomics on the components of vectors."""

    def as_atomic(type: Type) -> _Stored:
        return atomic(Kind.SINT if type.kind is Kind.SINT else Kind.UINT), partial(_Cell, type)

    paths: dict[Variable, set[_Path]] = defaultdict(set)
    for node in shader.find(*ATOMICS):
        if root(node.args[0]).storage in _SHARED:
            paths[root(node.args[0])].add(_follow(root(node.args[0]).type, indices(node.args[0])))
    _store_as(shader, paths, as_atomic)


def contended_vectors_as_arrays(shader: Shader) -> None:
    """Stores shared vectors as arrays.

    A store to one component may rewrite the whole vector, and undo another invocation's. That is harmless
    only if all of them store to the same component.
    """
    picked: dict[tuple[Variable, _Path], set[Value]] = defaultdict(set)
    for node in shader.nodes() if shader.variables(*_SHARED) else ():
        if (node.op is Op.STORE or node.op in ATOMICS) and root(node.args[0]).storage in _SHARED:
            for path, component in _picked_component(node):
                picked[root(node.args[0]), path].add(node if node.op in ATOMICS else component)
    paths: dict[Variable, set[_Path]] = defaultdict(set)
    for (variable, path), components in picked.items():
        if len(components) > 1 or not all(isinstance(each, Constant) for each in components):
            paths[variable].add(path)
    _store_as(shader, paths, _as_scalars)


def _picked_component(node: Node) -> Iterator[tuple[_Path, Value]]:
    """Yields the vector or matrix of which a store writes only a component, with that one's index."""
    type, steps, is_row_major = root(node.args[0]).type, indices(node.args[0]), False
    for at, step in enumerate(steps):
        if isinstance(type, Vector | Matrix):
            for index in steps[at + (isinstance(type, Matrix) and not is_row_major) :][:1]:
                yield _follow(root(node.args[0]).type, steps[:at]), index
            return
        if isinstance(type, Struct) and isinstance(step, Constant):
            is_row_major = type.members[step.bits].strides.row_major
        type = part_type(type, step)


def shared_matrices_as_arrays(shader: Shader) -> None:
    matrices_as_arrays(shader, shader.variables(Storage.WORKGROUP))


def matrices_as_arrays(shader: Shader, variables: Sequence[Variable]) -> None:
    found = {each: set(_matrices(each.type, ())) for each in variables}
    _store_as(shader, {variable: paths for variable, paths in found.items() if paths}, _as_array)


def _matrices(type: Type, path: _Path) -> Iterator[_Path]:
    if isinstance(type, Matrix):
        yield path
    for at in range(type.count if isinstance(type, Struct) else isinstance(type, Array)):
        yield from _matrices(type.part(at), (*path, at))


def _as_array(type: Type) -> _Stored:
    return array(type.element, type.count), lambda at: Elements(type, at, partial(Direct, type.element))


def _as_scalars(type: Type) -> _Stored:
    if not isinstance(type, Matrix):
        return _as_array(type)
    column, view = _as_array(type.element)
    return array(column, type.count), lambda at: Elements(type, at, view)


@dataclass(slots=True, eq=False, repr=False)
class _Cell(Direct):
    def load(self, builder: Builder) -> Value:
        return builder.emit(Op.ATOMIC_LOAD, self.type, self.place(builder))

    def store(self, builder: Builder, value: Value) -> None:
        builder.emit(Op.ATOMIC_STORE, VOID, self.place(builder), value)


def _follow(type: Type, steps: Sequence[Value]) -> _Path:
    path = []
    for step in steps:
        path.append(step.bits if isinstance(type, Struct) and isinstance(step, Constant) else 0)
        type = part_type(type, step)
    return tuple(path)


def _store_as(shader: Shader, paths: Mapping[Variable, set[_Path]], leaf: Callable[[Type], _Stored]) -> None:
    def moved(variable: Variable) -> tuple[list[Variable], Finder]:
        type, view = _stored(variable.type, paths[variable], leaf)
        new = replace(variable, type=type)
        if isinstance(variable.initializer, Constant):
            new.initializer = _retyped(variable.initializer, type)
        return [new], lambda nonuniform: view(Location(new, (), nonuniform))

    relocate(shader, {each: moved(each) for each in paths})


def _retyped(value: Constant, type: Type) -> Constant:
    """Returns a constant as the type that stores it, which has the same parts."""
    if not value.parts:
        return from_bits(type, value.bits)
    return composite(type, [_retyped(part, type.part(at)) for at, part in enumerate(value.parts)])


def _stored(type: Type, paths: set[_Path], leaf: Callable[[Type], _Stored]) -> _Stored:
    if not paths:
        return type, partial(Direct, type)
    if not isinstance(type, Array | Struct):
        return leaf(type)
    count = type.count if isinstance(type, Struct) else 1
    parts = [
        _stored(type.part(at), {each[1:] for each in paths if each[0] == at}, leaf) for at in range(count)
    ]
    if isinstance(type, Array):
        return type.with_element(parts[0][0]), lambda location: Elements(type, location, parts[0][1])
    members = []
    for member, (stored, _) in zip(type.members, parts, strict=True):
        old, strides = innermost(member.type), member.strides
        if isinstance(old, Vector | Matrix) and stored is not member.type:
            inner = (strides.matrix, old.width // 8)[isinstance(old, Vector) :]
            strides = Strides((*strides.arrays, *(inner[::-1] if strides.row_major else inner)))
        members.append(replace(member, type=stored, strides=strides))
    return Struct(type.name, tuple(members)), lambda where: Scattered(
        type, lambda at: parts[at][1](where.at(at))
    )
