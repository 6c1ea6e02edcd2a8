"""Lets a variable keep its type in the code while its content is stored in another shape.

A view stands for a part of the old variable, and knows how to load and store it. `relocate` sends every
access through one, so a pass only has to say where each part went.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shadercc.ir.builder import Builder, Index, as_index, length_of
from shadercc.ir.nodes import Node, indices, root, unsupported
from shadercc.ir.ops import ATOMICS, INTERPOLATIONS, Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, Array, Type, Value
from shadercc.ir.values import Constant, Variable

_MOST_ELEMENTS_TO_UNROLL = 8
_MOST_SCALARS_TO_UNROLL = 512  # short arrays of short arrays multiply


class Location(NamedTuple):
    variable: Variable
    path: tuple[Index, ...] = ()
    nonuniform: bool = False

    def at(self, *path: Index) -> "Location":
        return Location(self.variable, (*self.path, *path), self.nonuniform)

    def place(self, builder: Builder) -> Value:
        return builder.access(self.variable, *self.path, nonuniform=self.nonuniform)


@dataclass(slots=True, eq=False, repr=False)
class View:
    """A part of the old variable. By default it is a composite, loaded and stored part by part."""

    type: Type

    def part(self, builder: Builder, index: Value) -> "View":
        raise unsupported(builder.origin, f"{self.type} cannot be indexed here")

    def place(self, builder: Builder) -> Value:
        """Returns the memory itself, which atomics and interpolation need."""
        raise unsupported(builder.origin, "this operand is stored in pieces, so it needs a constant index")

    def interpolate(self, builder: Builder, op: Op, operands: Sequence[Value]) -> Value:
        return builder.emit(op, self.type, self.place(builder), *operands)

    def length(self, builder: Builder) -> Value:
        return builder.emit(Op.ARRAY_LENGTH, UINT, self.place(builder))

    def load(self, builder: Builder) -> Value:
        if self._is_long():
            copy = builder.local(self.type)
            self._for_each(builder, lambda index, part: _store_at(builder, copy, index, part.load(builder)))
            return builder.load(copy)
        parts = (self.part(builder, as_index(index)) for index in range(self.type.count))
        return builder.construct(self.type, [part.load(builder) for part in parts])

    def store(self, builder: Builder, value: Value) -> None:
        self._for_each(builder, lambda index, part: part.store(builder, builder.extract(value, index)))

    def _is_long(self) -> bool:
        type = self.type
        is_long = type.count > _MOST_ELEMENTS_TO_UNROLL or type.scalars > _MOST_SCALARS_TO_UNROLL
        return isinstance(type, Array) and (is_long or bool(type.specialised))

    def _for_each(self, builder: Builder, visit: Callable[[Value, "View"], None]) -> None:
        if isinstance(self.type, Array) and self._is_long():
            with builder.count_up(length_of(self.type)) as index:
                visit(index, self.part(builder, index))
        else:
            for index in map(as_index, range(self.type.count)):
                visit(index, self.part(builder, index))


def _store_at(builder: Builder, variable: Variable, index: Value, value: Value) -> None:
    builder.store(builder.access(variable, index), value)


@dataclass(slots=True, eq=False, repr=False)
class Direct(View):
    """A view of a value that is stored whole, as the same type or as one with the same bits."""

    location: Location

    def part(self, builder: Builder, index: Value) -> View:
        return Direct(
            self.type.part(index.bits if isinstance(index, Constant) else 0), self.location.at(index)
        )

    def place(self, builder: Builder) -> Value:
        return self.location.place(builder)

    def load(self, builder: Builder) -> Value:
        return builder.bitcast(builder.load(self.place(builder)), self.type)

    def store(self, builder: Builder, value: Value) -> None:
        place = self.place(builder)
        builder.store(place, builder.bitcast(value, place.type))


@dataclass(slots=True, eq=False, repr=False)
class Elements(View):
    """A view of a value that is stored as an array. `element` gives the view of each element."""

    location: Location
    element: Callable[[Location], View]

    def part(self, builder: Builder, index: Value) -> View:
        return self.element(self.location.at(index))

    def length(self, builder: Builder) -> Value:
        return builder.emit(Op.ARRAY_LENGTH, UINT, self.location.place(builder))


@dataclass(slots=True, eq=False, repr=False)
class Scattered(View):
    """A view of a composite whose parts are each stored somewhere of their own."""

    find: Callable[[int], View]

    def part(self, builder: Builder, index: Value) -> View:
        if isinstance(index, Constant):
            return self.find(min(index.bits, self.type.count - 1))
        return _Chosen(self.type.element, index, [self.find(each) for each in range(self.type.count)])

    def _is_long(self) -> bool:
        return False


@dataclass(slots=True, eq=False, repr=False)
class _Chosen(View):
    """One of several views, picked at run time."""

    index: Value
    choices: Sequence[View]

    def part(self, builder: Builder, index: Value) -> View:
        parts = [choice.part(builder, index) for choice in self.choices]
        return _Chosen(parts[0].type, self.index, parts)

    def load(self, builder: Builder) -> Value:
        return self._pick(builder, lambda choice: choice.load(builder))

    def interpolate(self, builder: Builder, op: Op, operands: Sequence[Value]) -> Value:
        return self._pick(builder, lambda choice: choice.interpolate(builder, op, operands))

    def _pick(self, builder: Builder, read: Callable[[View], Value]) -> Value:
        value = read(self.choices[0])
        for number, choice in enumerate(self.choices[1:], 1):
            value = builder.select(builder.test(Op.EQ, self.index, number), read(choice), value)
        return value

    def store(self, builder: Builder, value: Value) -> None:
        for number, choice in enumerate(self.choices):
            with builder.when(builder.test(Op.EQ, self.index, number)):
                choice.store(builder, value)


Finder = Callable[[bool], View]  # takes whether the descriptor is non-uniform


def always(view: View) -> Finder:
    """Finds the same view whether or not the descriptor is non-uniform."""
    return lambda _: view


def relocate(shader: Shader, moved: Mapping[Variable, tuple[Sequence[Variable], Finder]]) -> None:
    """Replaces each global by its new variables."""

    def redirect(builder: Builder, node: Node) -> Value | None:
        place, *operands = node.args
        if root(place) not in moved:
            return None
        view = moved[root(place)][1](isinstance(place, Node) and place.nonuniform)
        for index in indices(place):
            view = view.part(builder, index)
        if node.op is Op.LOAD:
            return view.load(builder)
        if node.op is Op.STORE:
            view.store(builder, operands[0])
            return NOTHING
        if node.op is Op.ARRAY_LENGTH:
            return view.length(builder)
        if node.op in INTERPOLATIONS:
            return view.interpolate(builder, node.op, operands)
        return builder.emit(node.op, node.type, view.place(builder), *operands)

    def drop(_: Builder, access: Node) -> Value | None:
        """Takes an access out of its block. Its user still reads the path from it."""
        return access if root(access) in moved else None

    def take_part(builder: Builder, node: Node) -> Value | None:
        """A whole that was loaded only to be taken apart need not be put together."""
        whole, index = node.args
        is_constructed = isinstance(whole, Node) and whole.op is Op.CONSTRUCT and not whole.name
        return builder.extract(whole, index) if is_constructed and isinstance(index, Constant) else None

    if moved:
        users = {Op.LOAD, Op.STORE, Op.ARRAY_LENGTH, *ATOMICS, *INTERPOLATIONS}
        rewrite(
            shader, dict.fromkeys(users, redirect), {Op.ACCESS: drop, Op.EXTRACT: take_part}, users_of=moved
        )
        kept = (new for old in shader.globals for new in (moved[old][0] if old in moved else [old]))
        shader.globals = list(dict.fromkeys(kept))  # several may have moved into one
