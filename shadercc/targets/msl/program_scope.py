"""Keeps out of program scope what would need a global constructor, since Metal has none.

Matrices have no constexpr constructors there, and float conversions are not evaluated in constants.

    constant Array<float2x2, 2> table = ...;        constant Array<Array<float2, 2>, 2> table = ...;
    constant float2x2 m = FLIP ? a : b;             void f() { float2x2 m = FLIP ? a : b; ...
"""

from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Function, Node, unsupported, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Matrix, Struct, Type, Value, contained
from shadercc.ir.values import Constant, SpecConstant, Storage, Variable
from shadercc.passes.memory.array_lengths import types_in_code
from shadercc.passes.memory.stored_types import matrices_as_arrays


def _has_matrix(type: Type) -> bool:
    return any(isinstance(each, Matrix) for each in contained(type))


def compute_constants_in_functions(shader: Shader) -> None:
    """Moves what derives from specialisation constants into its users, if program scope cannot have it."""
    if not shader.spec_constants:
        return
    moved = _MovedConstants(shader)
    for type in types_in_code(shader) | {each.type for each in shader.globals} if moved.sources else ():
        for each in contained(type):
            if isinstance(each, Array) and each.specialised in moved.sources:
                cause = "an array's length derives from a matrix of specialisation constants"
                raise unsupported(shader.entry.origin, f"{cause}; fix them with the option 'constants'")
    for function in shader.functions:
        moved.compute_in(function)


class _MovedConstants:
    """Takes definitions out of program scope, and computes them again at the start of a function."""

    def __init__(self, shader: Shader) -> None:
        self._shader = shader
        self.sources: dict[Value, Value] = {}  # the node that computes each moved value
        kept = []
        for node in shader.definitions:
            if node.op is Op.DEFINE and self._is_moved(node.args[1]):
                self.sources[node.args[0]] = node.args[1]
            elif node.op is Op.QUANTIZE_F16 or any(
                self._is_moved(each) or _has_matrix(each.type) for each in (node, *node.args)
            ):
                self.sources[node] = node
            else:
                kept.append(node)
        shader.definitions[:] = kept

    def _is_moved(self, value: Value) -> bool:
        if isinstance(value, SpecConstant) and value.parts:
            return _has_matrix(value.type) or any(map(self._is_moved, value.parts))
        return value in self.sources

    def compute_in(self, function: Function) -> None:
        builder = Builder(self._shader, [], function.origin)
        copies: dict[Value, Value] = {}

        def local(value: Value) -> Value:
            if value not in copies:
                copies[value] = computed(value)
            return copies[value]

        def computed(value: Value) -> Value:
            if isinstance(value, Node):  # one that stays in program scope has no name there
                return builder.keep(value.with_args([*map(operand, value.args)]))
            if isinstance(value, SpecConstant) and value.parts:
                return builder.keep(
                    Node(value.type, Op.CONSTRUCT, [*map(operand, value.parts)], value.origin)
                )
            return local(self.sources[value])

        def operand(value: Value) -> Value:
            return local(value) if isinstance(value, Node) or self._is_moved(value) else value

        for node in walk(function.body):
            node.args[:] = [local(arg) if self._is_moved(arg) else arg for arg in node.args]
        function.body[:0] = builder.block


def store_matrix_tables_by_column(shader: Shader) -> None:
    """Stores each constant that holds matrices as columns. A lone matrix is a literal, and stays one."""
    tables: dict[Value, Variable] = {}
    ops = set()
    has_tables = any(isinstance(each.type, Array | Struct) for each in shader.source_constants)
    for node in shader.nodes() if has_tables or any(each.initializer for each in shader.globals) else ():
        for arg in node.args:
            if isinstance(arg, Constant) and arg.parts and isinstance(arg.type, Array | Struct):
                if arg not in tables and _has_matrix(arg.type):
                    table = Variable(arg.type, Storage.PRIVATE, node.origin, arg, name="table")
                    tables[arg] = shader.add(replace(table, qualifiers=frozenset({"readonly"})))
                ops |= {node.op} if arg in tables else set()

    def load_tables(builder: Builder, node: Node) -> Value | None:
        if node.op is Op.EXTRACT and node.args[0] in tables:
            return builder.load(builder.access(tables[node.args[0]], *node.args[1:]))
        node.args[:] = [builder.load(tables[arg]) if arg in tables else arg for arg in node.args]
        return None

    rewrite(shader, dict.fromkeys(ops, load_tables))
    constants = [each for each in shader.variables(Storage.PRIVATE) if "readonly" in each.qualifiers]
    matrices_as_arrays(shader, constants)
