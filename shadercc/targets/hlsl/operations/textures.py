"""Turns image operations into calls of the methods of HLSL's texture objects."""

from collections.abc import Sequence

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Intrinsic, Syntax, method
from shadercc.ir.nodes import Node, Role
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import (
    BOOL,
    COMPARISON_SAMPLER,
    FLOAT,
    INT,
    UINT,
    VOID,
    Dimension,
    ImageForm,
    Type,
    Value,
    vector,
)
from shadercc.ir.values import zero
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.image_calls import ImageCall

_CHANNELS = ("Red", "Green", "Blue", "Alpha")
_TEXEL = Intrinsic("texel", syntax=Syntax.SUBSCRIPT)


def texel_type(form: ImageForm) -> Type:
    """Returns the type of a declared image's texels.

    One channel of 32 or 64 bits is a scalar, since only scalars allow atomics, and reads on all hardware.
    """
    is_scalar = form.format in ("R32f", "R32i", "R32ui") or form.component.width == 64
    if form.hlsl_texel:
        return vector(form.component, int(form.hlsl_texel[-1]))
    return vector(form.component, 1 if is_scalar else 4)


def texture_rules(model: ShaderModel) -> Rules:
    def resident(builder: Builder, node: Node) -> Value:
        return builder.intrinsic(Intrinsic("CheckAccessFullyMapped"), BOOL, [builder.unsigned(node.args[0])])

    return {
        **_HlslImageCall.rules(model),
        Op.TEXEL: lambda builder, node: _HlslImageCall(model, builder, node).texel(),
        Op.RESIDENT: resident,
    }


class _HlslImageCall(ImageCall[ShaderModel]):
    def sample(self) -> Value:
        compares, suffix = Role.REFERENCE in self.operands, self.level_suffix
        if self.has_variable_offset:
            self._require(67, "texture offsets that are not constant")
        if self.form.component.is_integer:
            self._require(67, "sampling an integer texture")
        if compares and self._is_at_level_zero():
            suffix = "LevelZero"
            for role in (Role.LOD, Role.DDX, Role.DDY):
                self.operands.pop(role, None)
        elif compares and suffix:
            self._require(
                67 if suffix == "Level" else 68, "a depth comparison with a level, bias or gradients"
            )
        args = [self.operands[Role.SAMPLER], self.position()]
        args += self.present(Role.REFERENCE, Role.LOD, Role.BIAS, Role.DDX, Role.DDY)
        optional = (Role.OFFSET,) if suffix.startswith("Level") else (Role.OFFSET, Role.MIN_LOD)
        return self._method(f"Sample{'Cmp' * compares}{suffix}", self.node.type, args, *optional)

    def _is_at_level_zero(self) -> bool:
        """Zero gradients are how GLSL asks for that level in an array or a cube of shadow maps."""
        given = self.present(Role.LOD, Role.DDX, Role.DDY)
        if Role.MIN_LOD in self.operands or (Role.DDX in self.operands and self.dialect.version >= 68):
            return False
        return bool(given) and all(each is zero(each.type) for each in given)

    def gather(self) -> Value:
        self.refuse_operands(Role.BIAS, Role.LOD, Role.MIN_LOD)
        suffix = "Cmp" if Role.REFERENCE in self.operands else _CHANNELS[self.gathered_channel()]
        args = [self.operands[Role.SAMPLER], self.position(), *self.present(Role.REFERENCE)]
        return self._method(f"Gather{suffix}", self.node.type, args, Role.OFFSET)

    def load(self) -> Value:
        form, args = self.form, [self.position()]
        if form.storage:
            self.refuse_operands(Role.LOD, Role.SAMPLE)
        elif self.has_levels:
            args = [self.builder.vector([*args, self.level])]
        optional = () if form.storage or form.dimension is Dimension.BUFFER else (Role.OFFSET,)
        texel = self._method("Load", texel_type(form), args + self.present(Role.SAMPLE), *optional)
        return self.builder.widened(texel)

    def write(self) -> Value:
        value = self.builder.leading(self.operands[Role.VALUE], texel_type(self.form).count)
        return self.builder.keep(Node(VOID, Op.STORE, [self.texel(), value], self.node.origin))

    def texel(self) -> Value:
        """Returns the texel as a place, for a store or an atomic."""
        self.refuse_operands(Role.LOD, Role.SAMPLE, Role.OFFSET)
        if self.node.op is Op.TEXEL and texel_type(self.form).count != 1:
            raise self.refuse("atomics on an image whose format is not declared as r32")
        args = [self.operands[Role.IMAGE], self.builder.unsigned(self.position())]
        return self.builder.intrinsic_place(_TEXEL, texel_type(self.form), args)

    def size(self) -> Value:
        size = [self.builder.load(each) for each in self._dimensions()[: self.node.type.count]]
        return self.builder.convert(self.builder.vector(size), INT)

    def count(self) -> Value:
        return self.builder.convert(self.builder.load(self._dimensions()[-1]), INT)

    def _dimensions(self) -> Sequence[Value]:
        """Calls GetDimensions, and returns its outputs: the size, the layers, then the levels or samples."""
        builder, form = self.builder, self.form
        has_levels = self.has_levels and not form.storage
        names = [*("width", "height", "depth")[: form.size_count], *["layers"] * form.arrayed]
        names += ["count"] * (has_levels or form.multisampled)
        outputs = [builder.local(UINT, name) for name in names]
        level = [builder.unsigned(self.level)] * has_levels
        builder.intrinsic(method("GetDimensions"), VOID, [self.operands[Role.IMAGE], *level, *outputs])
        return outputs

    def level_of_detail(self) -> Value:
        builder = self.builder
        if self.operands[Role.SAMPLER].type is COMPARISON_SAMPLER:
            self._require(68, "the level-of-detail query with a comparison sampler")

        def calculate(suffix: str) -> Value:
            args = [
                *map(builder.access, self.present(Role.IMAGE, Role.SAMPLER)),
                self.operands[Role.COORDINATE],
            ]
            return builder.intrinsic(method(f"CalculateLevelOfDetail{suffix}", self.effect), FLOAT, args)

        return builder.vector([calculate(""), calculate("Unclamped")])

    def _require(self, version: int, what: str) -> None:
        self.dialect.require(version, what, self.node.origin)

    def _method(self, name: str, type: Type, args: list[Value], *optional: Role) -> Value:
        """Calls a method.

        Optional arguments are positional, so any before the last given one get defaults.
        """
        builder, operands = self.builder, dict(self.operands)
        roles = [
            each
            for each in (*optional, Role.RESIDENCY)
            if each is not Role.OFFSET or self.form.dimension is not Dimension.CUBE
        ]
        while roles and roles[-1] not in operands:
            roles.pop()
        status = operands[Role.RESIDENCY] = builder.local(UINT, "status")
        defaults = {Role.OFFSET: zero(vector(INT, self.form.coordinate_count)), Role.MIN_LOD: zero(FLOAT)}
        args = [operands[Role.IMAGE], *args, *(operands.get(role) or defaults[role] for role in roles)]
        result = builder.intrinsic(method(name, self.effect), type, args)
        if Role.RESIDENCY in roles:
            builder.store(self.operands[Role.RESIDENCY], builder.convert(builder.load(status), INT))
        return result
