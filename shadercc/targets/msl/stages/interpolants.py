"""Lowers explicit interpolation. An input that is interpolated explicitly once must be so at every read."""

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, method
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import INTERPOLATIONS, Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Value
from shadercc.passes.interface.sample_shading import own_sample
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect

INTERPOLANT = "interpolant"  # a qualifier


def interpolate_explicitly(shader: Shader, dialect: Dialect) -> None:
    if shader.ops.isdisjoint(INTERPOLATIONS):
        return
    for node in shader.nodes():
        if node.op in INTERPOLATIONS and root(node.args[0]).varying.interpolation != "flat":
            dialect.require(needs.INTERPOLANTS, node.origin)
            if root(node.args[0]).varying.builtin:
                raise dialect.refuse(node.origin, "interpolating a built-in explicitly")
            root(node.args[0]).qualifiers |= {INTERPOLANT}

    def interpolate(builder: Builder, node: Node) -> Value | None:
        (place, *args), variable = node.args, root(node.args[0])
        if INTERPOLANT not in variable.qualifiers:
            return None if node.op is Op.LOAD else builder.load(place)
        where = variable.varying.sampling if node.op is Op.LOAD else node.op.name.rpartition("_")[2].lower()
        if where == "sample":
            args = [builder.unsigned(args[0]) if args else own_sample(builder)]
        elif where == "offset":  # Metal measures it from the pixel's corner
            args = [builder.op(Op.ADD, args[0], 0.5)]
        function = method(f"interpolate_at_{where}", Effect.CONVERGENT)
        whole = builder.intrinsic(function, variable.type, [variable, *args])
        return builder.extract(whole, *indices(place)) if indices(place) else whole

    rewrite(shader, dict.fromkeys({Op.LOAD, *INTERPOLATIONS}, interpolate))
