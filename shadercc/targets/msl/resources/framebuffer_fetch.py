"""Reads subpass inputs from the colour attachments: input attachment n is colour attachment n."""

from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import Dimension, Value, Varying
from shadercc.ir.values import Constant, Slot, Storage, Variable
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect


def fetch_from_framebuffer(dialect: Dialect) -> Rules:
    colours: dict[int, Variable] = {}

    def read(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or node.form.dimension is not Dimension.SUBPASS:
            return None
        dialect.require(needs.FRAMEBUFFER_FETCH, node.origin)
        image, path = root(node.args[0]), indices(node.args[0])
        known = [each.bits for each in path if isinstance(each, Constant)]
        if Role.SAMPLE in node.roles or len(known) != len(path):
            what = "fetching another sample, or an attachment that is chosen at run time"
            raise dialect.refuse(node.origin, what, "framebuffer_fetch=False")
        number = ((image.resource and image.resource.attachment) or 0) + sum(known)
        if number not in colours:
            varying = Varying(builtin="SubpassInput", semantic=f"color({number})")
            colour = replace(image, type=node.type, storage=Storage.INPUT, varying=varying)
            colour.slot, colour.element = Slot(None, number, "color"), next(iter(known), None)
            colours[number] = builder.shader.add(colour)
        return builder.bitcast(builder.load(colours[number]), node.type)

    return {Op.READ: read}
