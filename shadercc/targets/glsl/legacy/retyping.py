"""Replaces the types that the old versions lack, once no operation depends on the difference.

uvec2 u; mat4x3 m;        ivec2 u; vec3 m[4];
"""

from collections.abc import Callable
from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import INT, Array, Kind, Matrix, Struct, Type, Value, array
from shadercc.ir.values import Constant, Parameter, Variable, composite, from_bits


def is_oblong(type: Type) -> bool:
    return isinstance(type, Matrix) and type.count != type.element.count


def make_integers_signed(shader: Shader) -> None:
    _Retyper(lambda type: type.with_scalar(INT) if type.kind is Kind.UINT else type).apply(shader)
    rewrite(shader, {Op.BITCAST: _without_cast})


def _without_cast(_: Builder, node: Node) -> Value | None:
    return node.args[0] if node.args[0].type is node.type else None


def hold_matrices_as_arrays(shader: Shader) -> None:
    _Retyper(lambda type: array(type.element, type.count) if is_oblong(type) else type).apply(shader)


class _Retyper:
    def __init__(self, replacement: Callable[[Type], Type]) -> None:
        self._replacement = replacement
        self._types: dict[Type, Type] = {}
        self._values: dict[Value, Value] = {}

    def apply(self, shader: Shader) -> None:
        for variable in shader.globals:
            self._value(variable)
        for function in shader.functions:
            function.parameters = [self._value(each) for each in function.parameters]
            function.result = self._type(function.result)
        for node in shader.nodes():
            node.type = self._type(node.type)
            node.args = [each if isinstance(each, Node) else self._value(each) for each in node.args]

    def _type(self, type: Type) -> Type:
        if type not in self._types:
            new = self._replacement(type)
            if isinstance(type, Array):
                new = type.with_element(self._type(type.element))
            elif isinstance(type, Struct) and any(self._type(e.type) is not e.type for e in type.members):
                new = Struct(type.name, tuple(replace(e, type=self._type(e.type)) for e in type.members))
            self._types[type] = new
        return self._types[type]

    def _value(self, value: Value) -> Value:
        """Other targets share constants and parameters, so those are copied."""
        if value not in self._values:
            type, new = self._type(value.type), value
            if isinstance(value, Constant):
                new = self._constant(value)
            elif isinstance(value, Parameter):
                new = Parameter(type, name=value.name, relaxed=value.relaxed)
            elif isinstance(value, Variable):
                value.type = type
                value.initializer = value.initializer and self._value(value.initializer)
                value.member = value.member and replace(value.member, type=self._type(value.member.type))
            self._values[value] = new
        return self._values[value]

    def _constant(self, value: Constant) -> Constant:
        type = self._type(value.type)
        if type is value.type:
            return value
        return (
            composite(type, [self._constant(e) for e in value.parts])
            if value.parts
            else from_bits(type, value.bits)
        )
