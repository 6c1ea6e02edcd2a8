"""Computes with columns where ES 1.00 has no matrix: it has only square ones, and cannot transpose them.

mat4x3 m;  m * v        vec3 m[4];  m[0] * v.x + m[1] * v.y + m[2] * v.z + m[3] * v.w
"""

from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Matrix, Value, contained, matrix, vector
from shadercc.ir.values import Storage
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.legacy import features
from shadercc.targets.glsl.legacy.retyping import hold_matrices_as_arrays, is_oblong


def lower_matrices(shader: Shader, dialect: Dialect) -> None:
    for variable in shader.variables(Storage.UNIFORM):
        if any(map(is_oblong, contained(variable.type))):
            dialect.require(features.OBLONG_MATRICES, variable.origin)
    rules = {Op.MATMUL: _product, Op.MUL: _scaled, Op.TRANSPOSE: _transpose, Op.OUTER_PRODUCT: _outer_product}
    rewrite(shader, rules)
    hold_matrices_as_arrays(shader)


def _product(b: Builder, node: Node) -> Value | None:
    left, right = node.args
    if not is_oblong(left.type) and not is_oblong(right.type):
        return None
    if not isinstance(left.type, Matrix):
        return b.vector([b.emit(Op.DOT, node.type.scalar, left, each) for each in b.components(right)])
    if isinstance(right.type, Matrix):
        return b.construct(
            node.type, [b.emit(Op.MATMUL, node.type.element, left, e) for e in b.components(right)]
        )
    terms = (b.op(Op.MUL, b.extract(left, at), b.extract(right, at)) for at in range(right.type.count))
    return reduce(partial(b.op, Op.ADD), terms)


def _scaled(b: Builder, node: Node) -> Value | None:
    if not is_oblong(node.type):
        return None
    return b.construct(node.type, [b.op(Op.MUL, each, node.args[1]) for each in b.components(node.args[0])])


def _transposed(b: Builder, m: Value) -> Value:
    columns, count = b.components(m), m.type.element.count
    rows = [b.vector([b.extract(each, row) for each in columns]) for row in range(count)]
    return b.construct(matrix(vector(m.type.scalar, m.type.count), count), rows)


def _transpose(b: Builder, node: Node) -> Value | None:
    if is_oblong(node.type):
        return _transposed(b, node.args[0])
    return b.helper("transposed", partial(_transposed, b), node.args[0])


def _outer_product(b: Builder, node: Node) -> Value | None:
    column, row = node.args
    return b.construct(node.type, [b.op(Op.MUL, column, each) for each in b.components(row)])
