"""Lays very deep branches end to end, since WebGL limits nesting and counts each `else if` as a level.

if (a) { x(); } else { y(); if (b) ... }

bool rest = false; if (a) { x(); } else { rest = true; } if (rest) { y(); if (b) ... }
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, terminates
from shadercc.ir.ops import Op
from shadercc.ir.scopes import hoist_escaping_values
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, VOID
from shadercc.ir.values import Variable, constant, zero
from shadercc.targets.glsl.webgl.limits import levels_of

# Both count levels of the syntax tree, and leave room for expressions and for what later passes add.
_HIGHEST_FUNCTION = 160
_HIGHEST_KEPT = 64


def flatten_deep_branches(shader: Shader) -> None:
    for function in shader.functions:
        flattener, body = _Flattener(shader), function.body
        if flattener.measure(body) > _HIGHEST_FUNCTION:
            flattener.block(body)
            if not terminates(body):
                Builder(shader, body, function.origin).emit(Op.UNREACHABLE, VOID)
            hoist_escaping_values(shader, body)


class _Flattener:
    def __init__(self, shader: Shader) -> None:
        self._builder = Builder(shader, [])
        self._deep: dict[Construct, list[Block]] = {}  # with those of its blocks that are too high

    def measure(self, block: Block) -> int:
        highest = 0
        for node in block:
            if isinstance(node, Construct):
                for inner in node.blocks:
                    height = self.measure(inner)
                    highest = max(highest, height + levels_of(node))
                    if height > _HIGHEST_KEPT:
                        self._deep.setdefault(node, []).append(inner)
        return highest

    def block(self, block: Block) -> None:
        with self._builder.inside(block):
            self._lay_out(_emptied(block), None)

    def _lay_out(self, nodes: Block, guard: Variable | None) -> None:
        """Appends nodes that are to run only if `guard` is set."""
        run = Block()
        for node in nodes:
            run.append(node)
            if not isinstance(node, Construct) or node not in self._deep:
                continue
            if node.op is not Op.IF:
                for inner in self._deep[node]:
                    self.block(inner)
                continue
            self._builder.origin = node.origin
            moved = [self._replace_by_flag(arm) for arm in self._deep[node]]
            self._append(_emptied(run), guard)
            for content, flag in moved:
                self._lay_out(content, flag)
        self._append(run, guard)

    def _replace_by_flag(self, arm: Block) -> tuple[Block, Variable]:
        builder, content = self._builder, _emptied(arm)
        flag = builder.local(BOOL, "rest")
        builder.store(flag, zero(BOOL))
        with builder.inside(arm):
            builder.store(flag, constant(BOOL, 1))
        return content, flag

    def _append(self, run: Block, guard: Variable | None) -> None:
        if run and guard:
            self._builder.branch(self._builder.load(guard)).blocks[0] += run
        else:
            self._builder.block += run


def _emptied(block: Block) -> Block:
    nodes = block[:]
    block.clear()
    return nodes
