"""Replaces calls by the callee's body, for what a target allows only in the entry point itself.

int f(int x) { if (x < 0) { return 0; } out[0] = x; return 1; }  y = f(a);
do { if (a < 0) { result = 0; break; } out[0] = a; result = 1; } while (false);  y = result;
"""

from collections.abc import Callable, Sequence

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Call, Construct, Exit, Function, Node, unsupported, walk
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import NOTHING, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import Storage, Variable, copied
from shadercc.spirv.limits import MAX_COPIED


def inline_calls(shader: Shader, needs_entry_point: Callable[[Node], bool]) -> None:
    """Inlines calls until only the entry point has the nodes that `needs_entry_point` finds."""
    prune(shader)
    inlined: dict[Function, int] = {}  # with their sizes
    copied_nodes = 0

    def call(builder: Builder, node: Node) -> Value | None:
        nonlocal copied_nodes
        assert isinstance(node, Call)
        if node.function not in inlined:
            return None
        copied_nodes += inlined[node.function]
        if copied_nodes > MAX_COPIED:
            cause = f"this target needs these calls written out, which takes over {MAX_COPIED:,} instructions"
            raise unsupported(node.origin, cause)
        return splice(builder, node.function, node.args)

    for function in shader.functions:
        rewrite_block(shader, function.body, {Op.CALL: call})
        nodes = list(walk(function.body))
        if any(map(needs_entry_point, nodes)):
            inlined[function] = len(nodes)
    prune(shader)


def splice(builder: Builder, function: Function, args: Sequence[Value]) -> Value:
    """Appends a copy of a function's body, with local variables of its own. Returns its result."""
    body, copier = function.body, _Copier(builder, function, args)
    if [each for each in walk(body) if each.op is Op.RETURN] == body[-1:]:
        copier.block(body[:-1])
        return copier.value(body[-1].args[0]) if function.result is not VOID else NOTHING
    builder.keep(copier.scope)
    with builder.inside(copier.scope.blocks[0]):
        copier.block(body)
    return builder.load(copier.result) if function.result is not VOID else NOTHING


class _Copier:
    def __init__(self, builder: Builder, function: Function, args: Sequence[Value]) -> None:
        self.scope = Construct(VOID, Op.SCOPE, [], builder.origin, blocks=[[]])
        self.result = builder.local(function.result, "result")
        self._builder = builder
        self._copies: dict[Value, Value] = dict(zip(function.parameters, args, strict=True))

    def value(self, value: Value) -> Value:
        if isinstance(value, Variable) and value.storage is Storage.REFERENCE:
            return self._builder.access(self._copies[value])
        if isinstance(value, Variable) and value.storage is Storage.LOCAL and value not in self._copies:
            self._copies[value] = copied(value)
        return self._copies.get(value, value)

    def block(self, block: Block) -> None:
        builder = self._builder
        for node in block:
            args = [*map(self.value, node.args)]
            if node.op is Op.RETURN:
                for value in args:
                    builder.store(self.result, value)
                builder.exit(Op.BREAK, self.scope)
                continue
            if node.op is Op.ACCESS and isinstance(args[0], Node):  # a part of a part
                args[:1] = args[0].args
            copy = self._copies[node] = builder.keep(node.with_args(args))
            if isinstance(copy, Exit):
                target = self._copies[copy.target]
                assert isinstance(target, Construct)
                copy.target = target
            elif isinstance(copy, Construct):
                originals, copy.blocks = copy.blocks, [[] for _ in copy.blocks]
                for original, inner in zip(originals, copy.blocks, strict=True):
                    with builder.inside(inner):
                        self.block(original)
