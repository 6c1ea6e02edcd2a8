"""Handles arrays one element at a time, since ES 1.00 cannot construct, assign or return one.

    float[](0.7, 0.3)[i]        float table[2];  table[0] = 0.7; table[1] = 0.3;  table[i]
    b = a;                      b[0] = a[0]; b[1] = a[1];

The same goes for a struct that holds an array. A function that takes or returns one is written out.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.effects import EffectsOf
from shadercc.ir.nodes import Block, Call, Construct, Loop, Node, indices, root, unsupported, walk
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import NOTHING, Rules, at_start, rewrite, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Struct, Type, Value
from shadercc.ir.values import READ_ONLY_STORAGES, Constant, Storage, Variable
from shadercc.passes.control.inline_calls import splice
from shadercc.passes.memory.views import Location
from shadercc.spirv.limits import MAX_COPIED
from shadercc.targets.glsl.legacy.for_loops import counting

_MOST_ELEMENTS_TO_UNROLL = 4


def holds_array(type: Type) -> bool:
    return isinstance(type, Array) or (
        isinstance(type, Struct) and any(holds_array(e.type) for e in type.members)
    )


def split_array_values(shader: Shader) -> None:
    _inline_array_functions(shader)
    with at_start(shader) as builder:
        for variable in shader.variables(Storage.PRIVATE):
            if variable.initializer and holds_array(variable.type):
                builder.store(variable, variable.initializer)
                variable.initializer = None
    splitter = _Splitter(shader)
    rewrite(shader, splitter.rules())
    with at_start(shader) as builder:
        for value, table in splitter.tables.items():
            splitter.write(builder, Location(table), value)
    prune(shader)


def _inline_array_functions(shader: Shader) -> None:
    copied = 0

    def inline(builder: Builder, node: Node) -> Value | None:
        nonlocal copied
        assert isinstance(node, Call)
        if not any(holds_array(each.type) for each in (node, *node.args)):
            return None
        copied += sum(1 for _ in walk(node.function.body))
        if copied > MAX_COPIED:
            cause = f"this target needs these calls written out, which takes over {MAX_COPIED:,} instructions"
            raise unsupported(node.origin, cause)
        return splice(builder, node.function, node.args)

    prune(shader)
    for function in shader.functions:
        rewrite_block(shader, function.body, {Op.CALL: inline})
    prune(shader)


class _Splitter:
    """Gives each value that holds an array a place, from which its users read the elements."""

    def __init__(self, shader: Shader) -> None:
        self.tables: dict[Constant, Variable] = {}
        self._homes: dict[Value, Location] = {}
        self._effects = EffectsOf()
        self._overwritten: set[Value] = set()  # loads whose variable may change before their last use
        for function in shader.functions:
            self._find_overwritten(function.body, {}, set())

    def _find_overwritten(self, block: Block, loads: dict[Value, Node], stale: set[Node]) -> None:
        for node in block:
            self._overwritten.update(
                loads[each] for each in node.args if each in loads and loads[each] in stale
            )
            if holds_array(node.type) and node.op is Op.LOAD:
                if root(node.args[0]).storage not in READ_ONLY_STORAGES:
                    loads[node] = node
            elif holds_array(node.type) and node.op in (Op.EXTRACT, Op.COPY) and node.args[0] in loads:
                loads[node] = loads[node.args[0]]
            for writer in () if not loads else walk([node]) if isinstance(node, Loop) else [node]:
                if written := self._effects.of(writer).writes:
                    stale.update(each for each in loads.values() if root(each.args[0]) in written)
            for inner in node.blocks if isinstance(node, Construct) else ():
                self._find_overwritten(inner, loads, stale)

    def rules(self) -> Rules:
        return {
            Op.LOAD: self._load,
            Op.STORE: self._store,
            Op.CONSTRUCT: self._construct,
            Op.EXTRACT: self._extract,
            Op.COPY: self._copy,
        }

    def _load(self, builder: Builder, node: Node) -> Value | None:
        if not holds_array(node.type):
            return None
        home = _location(node.args[0])
        if node in self._overwritten:
            source, home = home, Location(builder.local(node.type, node.name or "copy"))
            _copy(builder, node.type, home, source)
        self._homes[node] = home
        return node

    def _store(self, builder: Builder, node: Node) -> Value | None:
        if not holds_array(node.args[1].type):
            return None
        self.write(builder, _location(node.args[0]), node.args[1])
        return NOTHING

    def _construct(self, builder: Builder, node: Node) -> Value | None:
        if not holds_array(node.type):
            return None
        home = self._homes[node] = Location(builder.local(node.type, node.name))
        for at, part in enumerate(node.args):
            self.write(builder, home.at(at), part)
        return node

    def _extract(self, builder: Builder, node: Node) -> Value | None:
        whole, index = node.args
        if not holds_array(whole.type):
            return None
        if isinstance(whole, Constant) and isinstance(index, Constant):
            return whole.part(index.bits)
        home = self._home(builder, whole).at(index)
        if not holds_array(node.type):
            return builder.load(home.place(builder))
        self._homes[node] = home
        return node

    def _copy(self, _: Builder, node: Node) -> Value | None:
        return node.args[0] if holds_array(node.type) else None

    def _home(self, builder: Builder, value: Value) -> Location:
        if not isinstance(value, Constant):
            return self._homes[value]
        if value not in self.tables:
            self.tables[value] = builder.shader.add(
                Variable(value.type, Storage.PRIVATE, builder.origin, name="table")
            )
        return Location(self.tables[value])

    def write(self, builder: Builder, target: Location, value: Value) -> None:
        type = value.type
        if not holds_array(type):
            builder.store(target.place(builder), value)
        elif not isinstance(value, Constant):
            _copy(builder, type, target, self._homes[value])
        elif value.is_zero and isinstance(type, Array) and type.count > _MOST_ELEMENTS_TO_UNROLL:
            with counting(builder, type.count) as (_, index):
                self.write(builder, target.at(builder.load(index)), value.part(0))
        else:
            for at, part in enumerate(value.components()):
                self.write(builder, target.at(at), part)


def _location(place: Value) -> Location:
    return Location(root(place), tuple(indices(place)))


def _copy(builder: Builder, type: Type, target: Location, source: Location) -> None:
    if not holds_array(type):
        value = builder.load(source.place(builder))
        builder.store(target.place(builder), value)
    elif isinstance(type, Array) and type.count > _MOST_ELEMENTS_TO_UNROLL:
        with counting(builder, type.count) as (_, index):
            element = builder.load(index)
            _copy(builder, type.element, target.at(element), source.at(element))
    else:
        for at in range(type.count):
            _copy(builder, type.part(at), target.at(at), source.at(at))
