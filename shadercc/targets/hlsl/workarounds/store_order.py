"""Keeps FXC's optimiser from reordering the accesses to a raw buffer, which it does wrongly in two ways.

It merges stores to neighbouring words, and loses some where a word is written twice. So each address gets its
own multiple of a zero that FXC cannot fold: no square has its bit 1 set.

    data.Store(0u, a); data.Store(4u, b);        data.Store(0u, a); data.Store(4u + data_zero * 4u, b);

It moves a load into the branch that uses it, past stores to the same word. So the zero depends on the load.

    x = data.Load(0u);                           x = data.Load(0u); data_zero |= (x * x) & 2u;
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect
from shadercc.ir.nodes import Block, Construct, IntrinsicCall, Node, is_store, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, Value, Vector
from shadercc.ir.values import Storage, Variable, zero
from shadercc.targets.hlsl.operations.buffers import LOAD_WORD, RawAccess


def keep_store_order(shader: Shader) -> None:
    nodes, writes = list(shader.nodes()), defaultdict[Variable, list[Node]](list)
    for node in filter(_is_write, nodes):
        writes[root(node.args[0])].append(node)
    blocks = [*shader.blocks(), *(e for each in nodes if isinstance(each, Construct) for e in each.blocks)]
    loads = {each for block in blocks for each in _movable_loads(block) if root(each.args[0]) in writes}
    loaded = {root(each.args[0]) for each in loads}
    multiples: dict[Node, int] = {}
    zeros: dict[Variable, Variable] = {}
    for buffer, own in writes.items():
        moved = own if buffer in loaded else [each for each in own if is_store(each)][1:]
        multiples |= {node: at for at, node in enumerate(moved, 1)}
        if moved:
            zeros[buffer] = shader.add(Variable(UINT, Storage.PRIVATE, name=f"{buffer.name or 'data'}_zero"))
            with at_start(shader) as builder:
                first = (
                    zero(UINT) if buffer.is_descriptor_array else _zero_from(builder, _load(builder, buffer))
                )
                builder.store(zeros[buffer], first)

    def make_zero_depend_on(builder: Builder, node: Node) -> Value | None:
        if node not in loads:
            return None
        loads.remove(node)
        accumulator, words = zeros[root(node.args[0])], builder.keep(node)
        builder.store(
            accumulator, builder.op(Op.BIT_OR, builder.load(accumulator), _zero_from(builder, words))
        )
        return words

    def offset_address(builder: Builder, node: Node) -> None:
        if multiple := multiples.pop(node, 0):
            buffer = root(node.args[0])
            opaque_zero = builder.load(zeros[buffer])
            if buffer.is_descriptor_array:  # no element is sure to be bound at the start
                word = _load(builder, builder.copy_of(node).args[0])
                opaque_zero = builder.op(Op.BIT_OR, opaque_zero, _zero_from(builder, word))
            node.args[1] = builder.op(Op.ADD, node.args[1], builder.op(Op.MUL, opaque_zero, 4 * multiple))

    for block in shader.blocks() if multiples else ():
        rewrite_block(shader, block, {Op.INTRINSIC: make_zero_depend_on}, {Op.INTRINSIC: offset_address})


def _raw_effect(node: Node) -> Effect | None:
    if isinstance(node, IntrinsicCall) and isinstance(node.intrinsic, RawAccess):
        return node.intrinsic.effect
    return None


def _is_write(node: Node) -> bool:
    return _raw_effect(node) in (Effect.STORE, Effect.WRITE)


def _movable_loads(block: Block) -> Iterator[Node]:
    """Yields the loads that no write in the same block depends on."""
    needed: set[Value] = set()
    for node in reversed(block):
        if node in needed or _is_write(node):
            needed.update(node.args if node.op is not Op.CALL else ())
        elif _raw_effect(node) is Effect.READ:
            yield node


def _load(builder: Builder, buffer: Value) -> Value:
    return builder.intrinsic(LOAD_WORD, UINT, [buffer, zero(UINT)])


def _zero_from(builder: Builder, words: Value) -> Value:
    word = words
    if isinstance(words.type, Vector):
        parts = (builder.extract(words, at) for at in range(words.type.count))
        word = reduce(partial(builder.op, Op.BIT_OR), parts)
    return builder.op(Op.BIT_AND, builder.op(Op.MUL, word, word), 2)
