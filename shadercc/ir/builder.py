"""Appends nodes to a block, simplifying composites and casts on the way."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from shadercc.ir.fold import fold
from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import (
    Block,
    Call,
    Construct,
    Exit,
    Function,
    ImageOp,
    IntrinsicCall,
    Loop,
    Node,
    Role,
    Switch,
    Swizzle,
    indices,
    root,
)
from shadercc.ir.ops import ACCESS, LOAD, PLACES, STORE, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, INT, UINT, VOID, Array, Kind, Scalar, Struct, Type, Value, Vector, vector
from shadercc.ir.values import Constant, Parameter, SpecConstant, Variable, composite, constant, from_bits
from shadercc.spirv.module import Instruction

Operand = Value | float  # a number stands for a constant of the other operands' type
Index = Value | int
_Node = TypeVar("_Node", bound=Node)

_OPPOSITES = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.GE: Op.LT, Op.GT: Op.LE, Op.LE: Op.GT}


def opposite(node: Node) -> Op | None:
    """Returns the opposite of a comparison of integers.

    With floats, `!(a < b)` and `a >= b` differ on NaN.
    """
    return _OPPOSITES[node.op] if node.op in _OPPOSITES and node.args[0].type.is_integer else None


def as_index(index: Index) -> Value:
    return from_bits(INT, index & 0xFFFFFFFF) if isinstance(index, int) else index


def part_type(type: Type, index: Value) -> Type:
    return type.part(index.bits) if isinstance(index, Constant) else type.element


def length_of(type: Array) -> Value:
    return type.specialised or constant(INT, type.count)


class Builder:
    def __init__(self, shader: Shader, block: Block, origin: Instruction | None = None) -> None:
        self.shader = shader
        self.block = block
        self.origin = origin
        self.folding = False

    def keep(self, node: Node) -> Node:
        """Appends a node as it is."""
        self.block.append(node)
        self.shader.ops.add(node.op)
        return node

    def add(self, node: Node) -> Value:
        """Appends a node, or whatever a subclass would have in its place."""
        return self.keep(node)

    def copy_of(self, node: _Node) -> _Node:
        """Copies a node and the places among its operands. The copy itself is not yet appended."""
        args = (
            self.keep(self.copy_of(arg)) if isinstance(arg, Node) and arg.op in PLACES else arg
            for arg in node.args
        )
        return replace(node, args=list(args), name="")

    def emit(self, op: Op, type: Type, *args: Value) -> Value:
        if self.folding:
            known = [arg for arg in args if isinstance(arg, Constant)]
            if len(known) == len(args) and (folded := fold(op, type, known)):
                return folded
        return self.add(Node(type, op, list(args), self.origin))

    def op(self, op: Op, first: Operand, *others: Operand) -> Value:
        """Builds an operation whose result has the type of its operands."""
        args = _typed(first, *others)
        return self.emit(op, args[0].type, *args)

    def test(self, op: Op, first: Operand, *others: Operand) -> Value:
        """Builds an operation that gives one boolean for each component."""
        args = _typed(first, *others)
        return self.emit(op, args[0].type.with_scalar(BOOL), *args)

    def select(self, condition: Value, if_true: Operand, if_false: Operand) -> Value:
        args = _typed(if_true, if_false)
        return self.emit(Op.SELECT, args[0].type, condition, *args)

    def negate(self, condition: Value) -> Value:
        if isinstance(condition, Node) and not condition.name:
            if condition.op is Op.NOT:
                return condition.args[0]
            if op := opposite(condition):
                return self.test(op, *condition.args)
        return self.op(Op.NOT, condition)

    def intrinsic(self, intrinsic: Intrinsic, type: Type, args: Sequence[Value]) -> Value:
        return self.keep(IntrinsicCall(type, Op.INTRINSIC, list(args), self.origin, intrinsic=intrinsic))

    def intrinsic_place(self, intrinsic: Intrinsic, type: Type, args: Sequence[Value]) -> Value:
        """Names a place that derives from the first operand. Like any place, it is for one use."""
        return self.keep(
            IntrinsicCall(type, Op.INTRINSIC_PLACE, list(args), self.origin, intrinsic=intrinsic)
        )

    def image(self, op: Op, type: Type, operands: Mapping[Role, Value]) -> Value:
        return self.add(ImageOp(type, op, list(operands.values()), self.origin, roles=tuple(operands)))

    # Conversions

    def bitcast(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        if isinstance(value, Constant) and (folded := fold(Op.BITCAST, type, [value])):
            return folded
        if type.is_integer and value.type.is_integer and isinstance(value, Node) and value.op is Op.BITCAST:
            inner = value.args[0]
            if inner.type is type and not value.name:
                return inner
        return self.emit(Op.BITCAST, type, value)

    def as_kind(self, value: Value, kind: Kind) -> Value:
        return self.bitcast(value, value.type.with_kind(kind))

    def convert(self, value: Value, component: Type) -> Value:
        type = value.type.with_scalar(component)
        if type is value.type or (
            type.is_integer and value.type.is_integer and type.width == value.type.width
        ):
            return self.bitcast(value, type)
        if isinstance(value, Constant) and (folded := fold(Op.CONVERT, type, [value])):
            return folded
        return self.emit(Op.CONVERT, type, value)

    # Composites

    def extract(self, value: Value, index: Index) -> Value:
        index = as_index(index)
        if isinstance(value.type, Scalar):
            return value
        if isinstance(index, Constant):
            if isinstance(value, Constant):
                return value.part(index.bits)
            if isinstance(value, SpecConstant) and value.parts:
                return value.parts[index.bits]
            if isinstance(value, Node) and not value.name and (part := self._known_part(value, index.bits)):
                return part
        return self.add(Node(part_type(value.type, index), Op.EXTRACT, [value, index], self.origin))

    def _known_part(self, node: Node, index: int) -> Value | None:
        if isinstance(node, Swizzle):
            return self.extract(node.args[0], node.components[index])
        if node.op is not Op.CONSTRUCT:
            return None
        if not isinstance(node.type, Vector):
            return node.args[index]
        for arg in node.args[:-1]:
            if index < arg.type.count:
                return self.extract(arg, index)
            index -= arg.type.count
        return self.extract(node.args[-1], index)

    def components(self, value: Value) -> list[Value]:
        return [self.extract(value, index) for index in range(value.type.count)]

    def swizzle(self, value: Value, components: Sequence[int]) -> Value:
        return self.vector([self.extract(value, index) for index in components])

    def leading(self, value: Value, count: int) -> Value:
        return value if value.type.count == count else self.swizzle(value, range(count))

    def widened(self, texel: Value) -> Value:
        """Pads a texel to four channels."""
        return self.vector(
            [texel, *(constant(texel.type.scalar, e) for e in (0, 0, 1)[texel.type.count - 1 :])]
        )

    def splat(self, value: Value, count: int) -> Value:
        return self.vector([value] * count)

    def vector(self, parts: Sequence[Value]) -> Value:
        """Joins scalars and vectors. Neighbours from one vector become a swizzle of it."""
        if len(parts) == 1:
            return parts[0]
        type = vector(parts[0].type.scalar, sum(part.type.count for part in parts))
        known = [each for part in parts if isinstance(part, Constant) for each in part.components()]
        if len(known) == type.count:
            return composite(type, known)
        if len(parts) == type.count and all(part is parts[0] for part in parts):
            return self.emit(Op.CONSTRUCT, type, parts[0])
        runs: list[tuple[Value, Value, list[int]]] = []
        for part in parts:
            source, components = _components_of(part)
            if runs and components and runs[-1][1] is source and runs[-1][2]:
                runs[-1][2].extend(components)
            else:
                runs.append((part, source, components))
        args = [self._run(*run) for run in runs]
        return args[0] if len(args) == 1 else self.add(Node(type, Op.CONSTRUCT, args, self.origin))

    def _run(self, first: Value, source: Value, components: list[int]) -> Value:
        if len(components) <= first.type.count:
            return first
        if components == list(range(source.type.count)):
            return source
        type = vector(source.type.scalar, len(components))
        return self.add(Swizzle(type, Op.SWIZZLE, [source], self.origin, components=tuple(components)))

    def construct(self, type: Type, parts: Sequence[Value]) -> Value:
        if isinstance(type, Vector | Scalar):
            return self.vector(parts)
        known = [part for part in parts if isinstance(part, Constant)]
        if len(known) == len(parts):
            return composite(type, known)
        return self.add(Node(type, Op.CONSTRUCT, list(parts), self.origin))

    def by_component(self, type: Type, compute: Callable[..., Value], *args: Value) -> Value:
        parts = [compute(*(self.extract(arg, index) for arg in args)) for index in range(type.count)]
        return self.construct(type, parts)

    # Memory

    def access(self, place: Value, *path: Index, nonuniform: bool = False) -> Value:
        """Builds a fresh place, for one use."""
        args = [place]
        if isinstance(place, Node):
            args, nonuniform = [root(place), *indices(place)], nonuniform or place.nonuniform
        for each in path:
            args.append(each if isinstance(each, Value) else as_index(each))
        if len(args) == 1:
            return place
        type, relaxed = args[0].type, args[0].relaxed
        for index in args[1:]:
            if isinstance(type, Struct) and isinstance(index, Constant):
                member = type.members[index.bits]
                type, relaxed = member.type, member.relaxed
            else:
                type = type.element
        node = Node(type, ACCESS, args, self.origin)
        node.nonuniform, node.relaxed = nonuniform, relaxed
        return self.keep(node)

    def rebased(self, place: Value, variable: Variable) -> Value:
        """Builds a place for the same part of another variable."""
        return self.access(variable, *indices(place), nonuniform=isinstance(place, Node) and place.nonuniform)

    def load(self, place: Value) -> Value:
        node = Node(place.type, LOAD, [place], self.origin)
        node.relaxed = place.relaxed
        return self.add(node)

    def store(self, place: Value, value: Value) -> Value:
        return self.add(Node(VOID, STORE, [place, value], self.origin))

    def local(self, type: Type, name: str = "") -> Variable:
        return Variable(type, origin=self.origin, name=name)

    # Control

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, self.block = self.block, block
        yield
        self.block = outer

    def branch(self, condition: Value) -> Construct:
        node = Construct(VOID, Op.IF, [condition], self.origin, blocks=[[], []])
        self.keep(node)
        return node

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        with self.inside(self.branch(condition).blocks[0]):
            yield

    @contextmanager
    def loop(self) -> Iterator[Loop]:
        loop = Loop(VOID, Op.LOOP, [], self.origin, blocks=[[], []])
        self.keep(loop)
        with self.inside(loop.body):
            yield loop

    @contextmanager
    def count_up(self, limit: Value) -> Iterator[Value]:
        counter = self.local(limit.type, "i")
        self.store(counter, constant(limit.type, 0))
        with self.loop() as loop:
            with self.when(self.negate(self.test(Op.LT, self.load(counter), limit))):
                self.exit(Op.BREAK, loop)
            yield self.load(counter)
            self.store(counter, self.op(Op.ADD, self.load(counter), 1))

    def choose(self, selector: Value, count: int, type: Type, case: Callable[[int], Value]) -> Value:
        """Builds a switch on 0, 1 and so on, whose last case is the default.

        Returns its case's value, if any.
        """
        labels: list[tuple[int | None, ...]] = [*((number,) for number in range(count - 1)), (None,)]
        switch = Switch(VOID, Op.SWITCH, [selector], self.origin, blocks=[[] for _ in labels], labels=labels)
        result = self.local(type)
        self.keep(switch)
        for number, block in enumerate(switch.blocks):
            with self.inside(block):
                value = case(number)
                if type is not VOID:
                    self.store(result, value)
                self.exit(Op.BREAK, switch)
        return switch if type is VOID else self.load(result)

    def exit(self, op: Op, target: Construct) -> Exit:
        node = Exit(VOID, op, [], self.origin, target=target)
        self.keep(node)
        return node

    def call(self, function: Function, args: Sequence[Value]) -> Value:
        node = Call(function.result, Op.CALL, list(args), self.origin, function=function)
        node.relaxed = function.relaxed
        return self.add(node)

    def helper(self, name: str, compute: Callable[..., Value], *args: Value, key: Hashable = None) -> Value:
        """Calls a support function, made from `compute` once for each name, key and operand types."""
        if self.block is self.shader.definitions:
            return compute(*args)
        signature = (name, key, *(arg.type for arg in args))
        if signature not in self.shader.helpers:
            parameters: list[Value] = [
                Parameter(arg.type, name=n) for arg, n in zip(args, "xyzw", strict=False)
            ]
            function = Function(name, parameters, origin=self.origin)
            with self.inside(function.body):
                result = compute(*parameters)
                self.emit(Op.RETURN, VOID, result)
            function.result = result.type
            self.shader.functions.append(function)
            self.shader.helpers[signature] = function
        return self.call(self.shader.helpers[signature], args)

    def unsigned(self, value: Value) -> Value:
        return self.convert(value, UINT)


def _typed(*operands: Operand) -> list[Value]:
    type = next(each.type for each in operands if isinstance(each, Value))
    return [each if isinstance(each, Value) else constant(type, each) for each in operands]


def _components_of(value: Value) -> tuple[Value, list[int]]:
    """Returns the vector that a value was taken from, and which components; none if it is no such part."""
    if isinstance(value, Node) and not value.name:
        if isinstance(value, Swizzle):
            return value.args[0], list(value.components)
        if value.op is Op.EXTRACT and isinstance(value.args[0].type, Vector):
            source, index = value.args
            return source, [index.bits] if isinstance(index, Constant) else []
    return value, []
