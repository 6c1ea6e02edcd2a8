"""Wraps the inner arrays of an array of arrays in a struct, for versions that have only one dimension.

    float a[2][3]; a[i][j]        struct Array3 { float elements[3]; }; Array3 a[2]; a[i].elements[j]

An inner array can still be copied and passed whole, and std140 lays out both forms alike.
"""

from dataclasses import replace
from functools import cache

from shadercc.ir.builder import Builder, as_index, part_type
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Member, Struct, Type, Value, contained
from shadercc.ir.values import Constant, Parameter, SpecConstant, Storage, composite, zero

# Other stages or the host know these by their types, so they cannot change.
_FIXED = (Storage.INPUT, Storage.OUTPUT, Storage.HANDLE, Storage.UNIFORM, Storage.HOST)


def wrap_nested_arrays(shader: Shader) -> None:
    nodes = list(shader.nodes())
    values = {*shader.globals, *nodes, *(arg for node in nodes for arg in node.args)}
    values.update(each for function in shader.functions for each in function.parameters)
    nested = set(filter(_holds_nested_arrays, {each.type for each in values}))
    fixed = (*shader.variables(*_FIXED), *(each for each in values if isinstance(each, SpecConstant)))
    if not nested or any(each.type in nested for each in fixed):  # the printer refuses those
        return
    wrapper = _Wrapper()
    replaced = {each: wrapper.value(each) for each in values if each.type in nested}
    for node in nodes:
        node.args = [replaced.get(arg, arg) for arg in node.args]
    for function in shader.functions:
        function.parameters = [replaced.get(each, each) for each in function.parameters]
        function.result = wrapper.type(function.result)
    for variable in shader.globals:
        if isinstance(variable.initializer, Constant):
            variable.initializer = wrapper.constant(variable.initializer)
    rewrite(shader, {Op.ACCESS: wrapper.access, Op.EXTRACT: wrapper.extract, Op.CONSTRUCT: wrapper.construct})


def _holds_nested_arrays(type: Type) -> bool:
    return any(isinstance(each, Array) and isinstance(each.element, Array) for each in contained(type))


class _Wrapper:
    def __init__(self) -> None:
        self._wrappers: set[Type] = set()
        self.type = cache(self._type)
        self._wrapper = cache(self._new_wrapper)

    def _type(self, type: Type) -> Type:
        if isinstance(type, Array):
            inner = self.type(type.element)
            return type.with_element(self._wrapper(inner) if isinstance(inner, Array) else inner)
        if not isinstance(type, Struct) or not _holds_nested_arrays(type):
            return type
        return Struct(type.name, tuple(replace(each, type=self.type(each.type)) for each in type.members))

    def _new_wrapper(self, inner: Array) -> Struct:
        struct = Struct("", (Member("elements", inner),))
        self._wrappers.add(struct)
        return struct

    def value(self, value: Value) -> Value:
        """Changes a value's type. Other targets share constants and parameters, so those are copied."""
        if isinstance(value, Constant):
            return self.constant(value)
        value = replace(value) if isinstance(value, Parameter) else value
        value.type = self.type(value.type)
        return value

    def constant(self, value: Constant) -> Constant:
        type = self.type(value.type)
        if type is value.type or value.is_zero:
            return value if type is value.type else zero(type)
        parts = [self.constant(each) for each in value.parts]
        is_wrapped = type.element in self._wrappers
        return composite(type, [composite(type.element, [each]) for each in parts] if is_wrapped else parts)

    def access(self, _: Builder, node: Node) -> None:
        type, path = node.args[0].type, []
        for index in node.args[1:]:
            type = part_type(type, index)
            path.append(index)
            if type in self._wrappers:
                type = type.part(0)
                path.append(as_index(0))
        node.args[1:] = path

    def extract(self, builder: Builder, node: Node) -> Value | None:
        wrapper = node.args[0].type.element
        if wrapper not in self._wrappers or not isinstance(node.args[0].type, Array):
            return None
        return builder.extract(builder.keep(replace(node, type=wrapper, name="")), 0)

    def construct(self, builder: Builder, node: Node) -> None:
        if isinstance(node.type, Array) and node.type.element in self._wrappers:
            node.args = [builder.construct(node.type.element, [each]) for each in node.args]
