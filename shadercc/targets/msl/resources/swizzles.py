"""Reads each texture's component mapping from MoltenVK's table, by the texture's index."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, Value, array
from shadercc.ir.values import Constant, Slot, Storage, Variable
from shadercc.passes.resources.texture_swizzle import SWIZZLE
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.resources.argument_buffers import argument_ids
from shadercc.targets.msl.resources.memory import extent, is_in_table, kinds_of


def index_swizzles(shader: Shader, dialect: Dialect, buffer_index: int) -> None:
    textures = {
        each.resource: each for each in shader.variables(Storage.HANDLE) if "texture" in kinds_of(each.type)
    }
    tables: dict[Variable | None, Variable] = {}

    def table_for(holder: Variable | None) -> Variable:
        if holder not in tables:
            slot = Slot(None, buffer_index, "buffer")
            if holder and holder.slot:
                last, _, first = argument_ids(shader, holder.slot.binding)[-1]
                slot = Slot(holder.slot.binding, first + extent(last), "buffer")
            tables[holder] = shader.add(
                Variable(array(UINT, 0), Storage.HOST, slot=slot, holder=holder, supplies="texture_swizzles")
            )
        return tables[holder]

    def load(builder: Builder, node: Node) -> Value | None:
        words = root(node.args[0])
        if words.supplies != SWIZZLE:
            return None
        texture, path = textures[words.resource], indices(node.args[0])
        if is_in_table(texture):
            raise dialect.refuse(
                node.origin, "a swizzle for an array with no length", "swizzle_textures=False"
            )
        assert texture.slot
        index: Value | int = texture.slot.binding
        match path:
            case [Constant(bits=element)]:
                index = texture.slot.binding + element
            case [chosen]:
                index = builder.op(Op.ADD, builder.unsigned(chosen), index)
        return builder.load(builder.access(table_for(texture.holder), index))

    rewrite(shader, {Op.LOAD: load})
    prune(shader)
