"""Removes the nodes, functions and globals that nothing needs.

Stores to local variables stay even when never read, and so do named values: they are what a person
looks for in a debugger.
"""

from collections import Counter

from shadercc.ir.effects import EffectsOf
from shadercc.ir.nodes import Block, Call, Construct, Function, Node
from shadercc.ir.ops import CONSTRUCTS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import INTERFACE_STORAGES

_HOLDING_CODE = CONSTRUCTS | {Op.CALL}


def prune(shader: Shader) -> set[Value]:
    """Prunes a shader, and returns the values that are used. Leaves callees before their callers."""
    return _Pruner().prune(shader).used


def prune_and_count_uses(shader: Shader) -> dict[Value, int]:
    """Prunes a shader, and returns how often each value is used."""
    return dict(Counter(_Pruner().prune(shader).operands))


class _Pruner:
    def __init__(self) -> None:
        self.used: set[Value] = set()
        self.operands: list[Value] = []
        self._functions: list[Function] = []
        self._callees: list[Function] = []
        self._seen: set[Function] = set()
        self._effects = EffectsOf()

    def prune(self, shader: Shader) -> "_Pruner":
        shader.require_ssa("prune")
        for entry in filter(None, (shader.second_entry, shader.entry)):
            self._function(entry)
        self._block(shader.definitions)
        shader.functions = self._functions
        kept = {each for each in shader.globals if each in self.used or each.storage in INTERFACE_STORAGES}
        holders = {each.holder for each in kept}
        shader.globals = [each for each in shader.globals if each in kept or each in holders]
        return self

    def _function(self, function: Function) -> None:
        if function not in self._seen:
            self._seen.add(function)
            callees = self._callees = []
            self._block(function.body)
            for callee in reversed(callees):
                self._function(callee)
            self._functions.append(function)

    def _block(self, block: Block) -> None:
        used, operands, dead = self.used, self.operands, set()
        for node in reversed(block):
            is_needed = node in used or node.type is VOID or node.name or self._effects.of(node).writes
            if is_needed and (node.op not in _HOLDING_CODE or self._prune_inside(node)):
                used.update(node.args)
                operands += node.args
            else:
                dead.add(node)
        if dead:
            block[:] = [node for node in block if node not in dead]

    def _prune_inside(self, node: Node) -> bool:
        """Prunes a construct's blocks, or notes a callee. Returns whether the node is still needed."""
        if isinstance(node, Call):
            self._callees.append(node.function)
        elif isinstance(node, Construct):
            for inner in reversed(node.blocks):
                self._block(inner)
            return any(node.blocks) or node.op is not Op.IF
        return True
