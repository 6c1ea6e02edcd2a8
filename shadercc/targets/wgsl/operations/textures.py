"""Turns image operations into calls of WGSL's texture functions."""

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import ImageOp, Node, Role, root
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import INT, UINT, Value, vector
from shadercc.ir.values import Constant, zero
from shadercc.targets.dialect import BaseDialect
from shadercc.targets.image_calls import ImageCall
from shadercc.targets.wgsl.dialect import WGSL, refuse
from shadercc.targets.wgsl.operations.convergent import DerivativeFunction

_POSITION = (Role.IMAGE, Role.SAMPLER, Role.COORDINATE, Role.LAYER)
_LEVELS = (Role.LOD, Role.BIAS, Role.DDX, Role.DDY)


class _WgslImageCall(ImageCall[BaseDialect]):
    def sample(self) -> Value:
        if self.form.component.is_integer:
            raise self.refuse("sampling an integer texture", "a fetch or a gather")
        suffix, args = self.level_suffix, self._only(*_POSITION, Role.REFERENCE, *_LEVELS, Role.OFFSET)
        if Role.REFERENCE not in self.operands:
            return self._sample(f"textureSample{suffix}", args)
        # Gradients of zero also choose the first level, and a bias of zero does nothing.
        if not all(each is zero(each.type) for each in self.present(*_LEVELS)):
            raise self.refuse("a depth comparison at a level other than 0, or with a bias or gradients")
        name = "textureSampleCompare" + "Level" * (suffix in ("Level", "Grad"))
        return self._sample(name, self.present(*_POSITION, Role.REFERENCE, Role.OFFSET))

    def _sample(self, name: str, args: list[Value]) -> Value:
        if self.present(Role.LOD, Role.DDX):
            return self.call(name, args)
        return self.builder.intrinsic(DerivativeFunction(name), self.node.type, args)

    def gather(self) -> Value:
        args = self._only(Role.COMPONENT, *_POSITION, Role.REFERENCE, Role.OFFSET)
        self.gathered_channel()  # refuses one that may change
        return self.call("textureGather" + "Compare" * (Role.REFERENCE in self.operands), args)

    def load(self) -> Value:
        if self.node.op is Op.READ:
            return self.call("textureLoad", self._only(*_POSITION))
        if not self.form.multisampled:
            self.operands[Role.LOD] = self.level
        return self.call("textureLoad", self._only(*_POSITION, Role.LOD, Role.SAMPLE))

    def write(self) -> Value:
        return self.call("textureStore", self._only(*_POSITION, Role.VALUE))

    def size(self) -> Value:
        builder, node, count = self.builder, self.node, self.form.size_count
        parts = [builder.intrinsic(Intrinsic("textureDimensions"), vector(UINT, count), node.args)]
        if node.type.count > count:
            parts.append(builder.intrinsic(Intrinsic("textureNumLayers"), UINT, node.args[:1]))
        return builder.convert(builder.vector(parts), INT)

    def count(self) -> Value:
        name = "textureNumLevels" if self.node.op is Op.QUERY_LEVELS else "textureNumSamples"
        return self.builder.convert(self.builder.intrinsic(Intrinsic(name), UINT, self.node.args), INT)

    def level_of_detail(self) -> Value:
        raise self.refuse("the level-of-detail query")

    def _only(self, *roles: Role) -> list[Value]:
        """Returns these operands in this order, and refuses any other."""
        self.refuse_operands(*(role for role in self.operands if role not in roles))
        offset = self.operands.get(Role.OFFSET, zero(INT))
        if not isinstance(offset, Constant) or not all(
            -8 <= each.integer <= 7 for each in offset.components()
        ):
            raise self.refuse("texture offsets other than constants from -8 to 7")
        return self.present(*roles)


def _refuse_atomics(_: Builder, node: Node) -> None:
    raise refuse(node.origin, "atomics on images", "a storage buffer")


NO_IMAGE_ATOMICS: Rules = {Op.TEXEL: _refuse_atomics}
TEXTURE_RULES = _WgslImageCall.rules(WGSL)


def _check_width(_: Builder, node: Node) -> None:
    assert isinstance(node, ImageOp)
    if node.form.component.width != 32:
        raise refuse(root(node.args[0]).origin, f"images of {node.form.component}")


ONLY_32_BIT_IMAGES: Rules = dict.fromkeys(IMAGE_OPS, _check_width)
