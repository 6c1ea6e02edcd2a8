"""Turns a run-time index into an array of resources into a switch, and may declare each element by itself.

    texture(maps[i], uv)        switch (i) { case 0: r = texture(maps_0, uv); break; default: ... }

A sample that takes derivatives is made from every element if the index may differ between neighbours.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, indices, is_place, root, unsupported
from shadercc.ir.ops import ATOMICS, IMAGE_OPS, Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Value
from shadercc.ir.values import Constant, SpecConstant, Variable

MOST_CASES = 64
_USERS = {Op.LOAD, Op.STORE, Op.ARRAY_LENGTH, Op.RAY_QUERY_START, *ATOMICS, *IMAGE_OPS} - {Op.TEXEL}


def has_few_elements(variable: Variable) -> bool:
    """Whether a switch can choose among the elements of an array."""
    type = variable.type
    return isinstance(type, Array) and not type.specialised and 0 < type.count <= MOST_CASES


def index_by_constants(shader: Shader, is_lacking: Callable[[Variable, bool], bool]) -> None:
    """Keeps the arrays. `is_lacking` also takes whether the index may differ between invocations."""
    arrays = {each for each in shader.globals if each.is_descriptor_array and has_few_elements(each)}

    def with_element(builder: Builder, node: Node, position: int, number: int) -> Value:
        place, copy = node.args[position], builder.copy_of(node)
        copy.args[position] = builder.access(root(place), number, *indices(place)[1:])
        return builder.add(copy)

    def choose(builder: Builder, node: Node) -> Value | None:
        for position, place in enumerate(node.args):
            if isinstance(place, Node) and place.op is Op.ACCESS and root(place) in arrays:
                is_known = isinstance(place.args[1], Constant | SpecConstant)
                if not is_known and is_lacking(root(place), place.nonuniform):
                    return _chosen(builder, node, place, partial(with_element, builder, node, position))
        return None

    if arrays:
        rewrite(shader, dict.fromkeys(_USERS, choose))


def split_descriptor_arrays(shader: Shader, is_lacking: Callable[[Variable], bool]) -> None:
    arrays = {
        each: dict[int, Variable]()
        for each in shader.globals
        if each.is_descriptor_array and is_lacking(each)
    }

    def with_element(builder: Builder, node: Node, position: int, number: int) -> Value:
        place = node.args[position]
        whole = root(place)
        if number not in arrays[whole]:
            name = whole.name and f"{whole.name}_{number}"
            arrays[whole][number] = shader.add(
                replace(whole, type=whole.type.element, name=name, element=number)
            )
        copy = builder.copy_of(node)
        copy.args[position] = builder.access(arrays[whole][number], *indices(place)[1:])
        return builder.add(copy)

    def split(builder: Builder, node: Node) -> Value | None:
        position = next(
            (at for at, arg in enumerate(node.args) if is_place(arg) and root(arg) in arrays), None
        )
        if position is None:
            return None
        place = node.args[position]
        if isinstance(index := indices(place)[0], Constant):
            return with_element(builder, node, position, index.bits)
        _check_length(root(place), node)
        return _chosen(builder, node, place, partial(with_element, builder, node, position))

    if arrays:
        rewrite(shader, dict.fromkeys(_USERS, split))


def _chosen(builder: Builder, node: Node, place: Value, with_element: Callable[[int], Value]) -> Value:
    index, count = indices(place)[0], root(place).type.count
    if not (_takes_derivatives(node) and isinstance(place, Node) and place.nonuniform):
        return builder.choose(index, count, node.type, with_element)
    result = with_element(0)
    for number in range(1, count):
        sample = with_element(number)
        result = builder.select(builder.test(Op.EQ, index, number), sample, result)
    return result


def _takes_derivatives(node: Node) -> bool:
    return isinstance(node, ImageOp) and node.op is Op.SAMPLE and not {Role.LOD, Role.DDX} & {*node.roles}


def _check_length(variable: Variable, node: Node) -> None:
    assert isinstance(variable.type, Array)
    if variable.type.specialised:
        cause = "this array's length is a specialisation constant; fix it with the option 'constants'"
        raise unsupported(node.origin, cause)
    if not 0 < variable.type.count <= MOST_CASES:
        cause = f"this target can choose at run time among {MOST_CASES} such resources at most"
        raise unsupported(node.origin, f"{cause}; give the array a length no greater, or use vkglsl or spirv")
