"""Keeps FXC from merging stores to neighbouring words, since it loses some where a word is written twice.

    data.Store(0u, a); data.Store(4u, b);        data.Store(0u, a); data.Store(4u + data_zero * 4u, b);

Each store's address gets its own multiple of a zero that FXC cannot see through: no square has its bit 1 set.
"""

from collections import defaultdict

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Intrinsic, Node, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT
from shadercc.ir.values import Storage, Value, Variable, zero


def separate_stores(shader: Shader) -> None:
    stores: dict[Variable, list[Node]] = defaultdict(list)
    for node in shader.nodes():
        if isinstance(node, Intrinsic) and node.spelling.startswith(".Store"):
            stores[root(node.args[0])].append(node)
    multiples = {node: at for each in stores.values() for at, node in enumerate(each) if at}
    zeros: dict[Variable, Variable] = {}
    for buffer in (each for each in stores if len(stores[each]) > 1 and not each.is_descriptor_array):
        zeros[buffer] = shader.add(Variable(UINT, Storage.PRIVATE, name=f"{buffer.name or 'buffer'}_zero"))
        with at_start(shader) as builder:
            builder.store(zeros[buffer], _hidden_zero(builder, buffer))

    def move(builder: Builder, node: Node) -> None:
        if multiple := multiples.pop(node, 0):
            held = zeros.get(root(node.args[0]))
            nothing = builder.load(held) if held else _hidden_zero(builder, node.args[0])
            node.args[1] = builder.op(Op.ADD, node.args[1], builder.op(Op.MUL, nothing, 4 * multiple))

    for block in shader.blocks() if multiples else ():
        rewrite_block(shader, block, {Op.STORE: move}, intrinsics_too=True)


def _hidden_zero(builder: Builder, buffer: Value) -> Value:
    word = builder.intrinsic(Op.LOAD, ".Load", UINT, [buffer, zero(UINT)])
    return builder.op(Op.BIT_AND, builder.op(Op.MUL, word, word), 2)
