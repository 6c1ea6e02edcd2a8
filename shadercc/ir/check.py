"""Checks the rules of both forms of the IR, on which passes rely. Tests run it after each pass."""

from shadercc.ir.builder import part_type
from shadercc.ir.nodes import (
    Block,
    Call,
    Construct,
    Exit,
    Function,
    IntrinsicCall,
    InvalidIRError,
    Loop,
    Node,
    is_place,
)
from shadercc.ir.ops import COMPARISONS, PLACES, STATEMENT_FORM_OPS, TERMINATORS, Op
from shadercc.ir.shader import Form, Shader
from shadercc.ir.types import BOOL, VOID, Value, Vector
from shadercc.ir.values import Parameter, Storage, Variable

_SAME_TYPES = frozenset(
    {Op.NEG, Op.ADD, Op.SUB, Op.DIV, Op.REM, Op.MOD, Op.BIT_NOT, Op.BIT_AND, Op.BIT_OR, Op.BIT_XOR}
    | {Op.NOT, Op.AND, Op.OR, Op.AND_THEN, Op.OR_ELSE, Op.MIN, Op.MAX, Op.CLAMP, Op.ABS, Op.COPY}
)


def check(shader: Shader) -> None:
    _Checker(shader, Function("definitions")).block(shader.definitions)
    for function in shader.functions:
        _Checker(shader, function).block(function.body)


class _Checker:
    def __init__(self, shader: Shader, function: Function) -> None:
        self._shader = shader
        self._function = function
        self._in_scope: set[Value] = {*shader.globals, *function.parameters}
        self._is_ssa = shader.form is Form.SSA
        self._enclosing: list[Construct] = []
        self._used_places: set[Value] = set()

    def block(self, block: Block) -> None:
        for node in block:
            self._require(node is block[-1] or node.op not in TERMINATORS, node, "is not last in its block")
            self._require(node not in self._in_scope, node, "occurs twice")
            self._require(node.is_statement != self._is_ssa and not node.inline, node, self._in_wrong_form)
            start = [node.start] if isinstance(node, Loop) and node.start else []
            self._in_scope.update(map(self._declared, start))
            self._node(node)
            if isinstance(node, Construct):
                self._enclosing.append(node)
                for inner in node.blocks:
                    self.block(inner)
                self._enclosing.pop()
            self._in_scope.difference_update(each.args[0] for each in start)
            self._in_scope.add(node.args[0] if node.op is Op.DECLARE else node)
        self._in_scope.difference_update(each.args[0] if each.op is Op.DECLARE else each for each in block)

    def _declared(self, start: Node) -> Value:
        """Checks the statement that a loop starts with, and returns the variable that it declares."""
        self._require(not self._is_ssa and start.op is Op.DECLARE, start, "cannot start a loop")
        self._node(start)
        return start.args[0]

    @property
    def _in_wrong_form(self) -> str:
        return f"does not belong in the {self._shader.form} form"

    def _node(self, node: Node) -> None:
        for arg in node.args[node.op is Op.DECLARE :]:
            self._operand(node, arg)
        if self._is_ssa:
            has_condition = node.op is Op.LOOP and bool(node.args)
            self._require(node.op not in STATEMENT_FORM_OPS and not has_condition, node, self._in_wrong_form)
        is_intrinsic = node.op in (Op.INTRINSIC, Op.INTRINSIC_PLACE)
        self._require(is_intrinsic == isinstance(node, IntrinsicCall), node, "has the wrong class")
        self._require(node.op in self._shader.ops or node.inline, node, "is missing from Shader.ops")
        self._require(self._types_fit(node), node, "has wrong types")
        if isinstance(node, Exit):
            self._require(node.target in self._enclosing, node, "leaves a construct that it is not in")
            self._require(node.op is Op.BREAK or isinstance(node.target, Loop), node, "continues no loop")
        elif isinstance(node, Call):
            self._require(node.function in self._shader.functions, node, "calls an unlisted function")

    def _operand(self, node: Node, arg: Value) -> None:
        if isinstance(arg, Node) and arg.inline:
            self._require(not self._is_ssa and not arg.is_statement, arg, self._in_wrong_form)
            self._node(arg)
        elif isinstance(arg, Node | Parameter) or (isinstance(arg, Variable) and self._is_declared(arg)):
            self._require(arg in self._in_scope, node, "uses a value that is out of scope")
        if isinstance(arg, Node) and arg.op in PLACES:
            self._require(arg not in self._used_places, node, "shares its place with another node")
            self._used_places.add(arg)

    def _is_declared(self, variable: Variable) -> bool:
        """A local variable is in scope everywhere, until `declare_locals` has run."""
        return variable.storage is not Storage.LOCAL or Op.DECLARE in self._shader.ops

    def _types_fit(self, node: Node) -> bool:
        types = [arg.type for arg in node.args]
        if node.op in _SAME_TYPES:
            return all(type is node.type for type in types)
        if node.op in COMPARISONS:
            return types[0] is types[1] and node.type is types[0].with_scalar(BOOL)
        if isinstance(node, Call):
            expected = [(each.type, is_place(each)) for each in node.function.parameters]
            return [(arg.type, is_place(arg)) for arg in node.args] == expected
        match node.op:
            case Op.LOAD:
                return is_place(node.args[0]) and node.type is types[0]
            case Op.STORE:
                return is_place(node.args[0]) and not is_place(node.args[1]) and types[0] is types[1]
            case Op.ACCESS | Op.EXTRACT:
                type = types[0]
                for index in node.args[1:]:
                    type = part_type(type, index)
                return type is node.type and isinstance(node.args[0], Variable) == (node.op is Op.ACCESS)
            case Op.CONSTRUCT if isinstance(node.type, Vector):
                count = sum(type.count for type in types)
                return count in (1, node.type.count) and all(
                    type.scalar is node.type.scalar for type in types
                )
            case Op.CONSTRUCT:
                return types == [node.type.part(index) for index in range(node.type.count)]
            case Op.SELECT:
                return types[0].scalar is BOOL and types[1] is types[2] is node.type
            case Op.MUL | Op.SHL | Op.SHR:
                return types[0] is node.type
            case Op.BITCAST:
                return types[0].width * types[0].count == node.type.width * node.type.count
            case Op.LOOP:
                return types in ([], [BOOL])
            case Op.DECLARE:
                return isinstance(node.args[0], Variable) and types[0] is types[-1]
            case Op.IF:
                return types == [BOOL]
            case Op.RETURN:
                return (types or [VOID]) == [self._function.result]
        return True

    def _require(self, holds: bool, node: Node, complaint: str) -> None:
        if not holds:
            source = f" (from {node.origin.name})" if node.origin else ""
            raise InvalidIRError(f"in {self._function.name}: {node.op.name}{source} {complaint}")
