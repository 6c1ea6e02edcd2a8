"""Removes the nodes, functions and globals that nothing needs.

Stores to local variables stay even when never read, and so do named values: they are what a person
looks for in a debugger.
"""

from shadercc.ir.effects import EffectsOf
from shadercc.ir.nodes import Block, Call, Construct, Function, Node
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import INTERFACE_STORAGES


def prune(shader: Shader) -> dict[Value, int]:
    """Prunes a shader, and returns how often each value is used. Leaves callees before their callers."""
    shader.require_ssa("prune")
    pruner = _Pruner()
    for entry in filter(None, (shader.second_entry, shader.entry)):
        pruner.function(entry)
    pruner.block(shader.definitions)
    shader.functions = pruner.functions
    kept = {each for each in shader.globals if each in pruner.uses or each.storage in INTERFACE_STORAGES}
    holders = {each.holder for each in kept}
    shader.globals = [each for each in shader.globals if each in kept or each in holders]
    return pruner.uses


class _Pruner:
    def __init__(self) -> None:
        self.uses: dict[Value, int] = {}
        self.functions: list[Function] = []
        self._callees: list[Function] = []
        self._seen: set[Function] = set()
        self._effects = EffectsOf()

    def function(self, function: Function) -> None:
        if function not in self._seen:
            self._seen.add(function)
            callees = self._callees = []
            self.block(function.body)
            for callee in reversed(callees):
                self.function(callee)
            self.functions.append(function)

    def block(self, block: Block) -> None:
        uses, kept = self.uses, []
        for node in reversed(block):
            if not (node in uses or node.type is VOID or node.name or self._effects(node).writes):
                continue
            if type(node) is not Node:
                if isinstance(node, Construct):
                    for inner in reversed(node.blocks):
                        self.block(inner)
                    if node.op is Op.IF and not any(node.blocks):
                        continue
                elif isinstance(node, Call):
                    self._callees.append(node.function)
            for arg in node.args:
                uses[arg] = uses[arg] + 1 if arg in uses else 1
            kept.append(node)
        block[:] = reversed(kept)
