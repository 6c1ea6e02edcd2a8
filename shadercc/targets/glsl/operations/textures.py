"""Turns image operations into calls of GLSL's texture and image functions."""

from collections.abc import Sequence

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import BOOL, FLOAT, INT, Dimension, Kind, Value, image, vector
from shadercc.ir.values import Constant, zero
from shadercc.targets.dialect import FIX_CONSTANT
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect, Requirement
from shadercc.targets.glsl.operations.functions import ATOMIC_NAMES
from shadercc.targets.glsl.types import image_name
from shadercc.targets.image_calls import ImageCall

_SUFFIXES = {
    Role.DIVISOR: "Proj",
    Role.LOD: "Lod",
    Role.DDX: "Grad",
    Role.OFFSET: "Offset",
    Role.MIN_LOD: "Clamp",
}


def has_no_projective_form(node: ImageOp) -> bool:
    return Role.RESIDENCY in node.roles or Role.MIN_LOD in node.roles


def texture_rules(dialect: Dialect) -> Rules:
    def atomic(builder: Builder, node: Node) -> Value | None:
        texel = node.args[0]
        return _GlslImageCall(dialect, builder, texel).atomic(node) if isinstance(texel, ImageOp) else None

    def resident(builder: Builder, node: Node) -> Value:
        dialect.require(needs.SPARSE, node.origin)
        return builder.intrinsic(Intrinsic("sparseTexelsResidentARB"), BOOL, node.args)

    return {
        **_GlslImageCall.rules(dialect),
        **dict.fromkeys(ATOMICS, atomic),
        Op.TEXEL: lambda _, texel: texel,  # drops the node, since the atomic takes its operands
        Op.RESIDENT: resident,
    }


class _GlslImageCall(ImageCall[Dialect]):
    def sample(self) -> Value:
        if Role.REFERENCE in self.operands:
            self._adapt_shadow_operands()
        if self.has_variable_offset:
            self._require(needs.DYNAMIC_OFFSET)
        if Role.MIN_LOD in self.operands:
            self._require(needs.LOD_CLAMP)
        name = "texture" + "".join(suffix for role, suffix in _SUFFIXES.items() if role in self.operands)
        args = [self._sampler(), *self._sampled_position()]
        args += self.present(Role.LOD, Role.DDX, Role.DDY, Role.OFFSET, Role.MIN_LOD)
        return self._texel(name, args, self.present(Role.BIAS))

    def _adapt_shadow_operands(self) -> None:
        form, operands = self.form, self.operands
        is_cube = form.dimension is Dimension.CUBE
        is_cube_array = is_cube and form.arrayed
        if form.dimension is Dimension.D3 or form.component.kind is not Kind.FLOAT:
            raise self.refuse("a depth comparison on this kind of texture")
        if is_cube_array and Role.DDX in operands:
            raise self.refuse("gradients on a cube array shadow sampler")
        if not is_cube and not (form.arrayed and form.dimension is Dimension.D2):
            return
        # Gradients of zero select the first level too, and need no extension.
        avoids_extension = not self.dialect.is_vulkan or Role.RESIDENCY in operands
        if operands.get(Role.LOD) is zero(FLOAT) and not is_cube_array and avoids_extension:
            del operands[Role.LOD]
            operands[Role.DDX] = operands[Role.DDY] = zero(operands[Role.COORDINATE].type)
        if not is_cube and self._needs_gradients():
            self._use_gradients()
        if Role.LOD in operands or (Role.BIAS in operands and form.arrayed):
            if self.present(Role.RESIDENCY, Role.MIN_LOD):
                raise self.refuse(f"sparse feedback or a minimum level with {needs.SHADOW_LOD.what}")
            self._require(needs.SHADOW_LOD)

    def _needs_gradients(self) -> bool:
        """Returns whether only `textureGrad` can do this on an array shadow sampler."""
        if self.present(Role.LOD, Role.BIAS):
            return not self.dialect.has(needs.SHADOW_LOD)
        is_implicit_offset = Role.OFFSET in self.operands and Role.DDX not in self.operands
        return is_implicit_offset and not self.dialect.has(needs.SHADOW_ARRAY_OFFSET)

    def _use_gradients(self) -> None:
        """Gives the gradients from which the sampler computes the same level. Each level doubles them."""
        builder, operands = self.builder, self.operands
        coordinate = operands[Role.COORDINATE]
        if lod := operands.pop(Role.LOD, None):
            size = builder.intrinsic(
                Intrinsic("textureSize"), vector(INT, 3), [builder.access(operands[Role.IMAGE]), zero(INT)]
            )
            texels = builder.splat(builder.op(Op.EXP2, lod), 2)
            step = builder.op(Op.DIV, texels, builder.convert(builder.leading(size, 2), FLOAT))
            across, down = builder.components(step)
            gradients = [builder.vector([across, zero(FLOAT)]), builder.vector([zero(FLOAT), down])]
        else:
            gradients = [builder.op(each, coordinate) for each in (Op.DDX, Op.DDY)]
            if bias := operands.pop(Role.BIAS, None):
                scale = builder.splat(builder.op(Op.EXP2, bias), 2)
                gradients = [builder.op(Op.MUL, each, scale) for each in gradients]
        operands[Role.DDX], operands[Role.DDY] = gradients

    def _sampled_position(self) -> list[Value]:
        """Packs the coordinate vector, with the depth reference third or later and the divisor last.

        A fifth component becomes a separate argument.
        """
        parts = self.present(Role.COORDINATE, Role.LAYER)
        if reference := self.operands.get(Role.REFERENCE):
            count = self.form.coordinate_count + self.form.arrayed
            if count == 4:
                return [self.position(), reference]
            parts += [zero(FLOAT), reference] if count == 1 else [reference]
        return [self.builder.vector(parts + self.present(Role.DIVISOR))]

    def gather(self) -> Value:
        self._require(needs.GATHER)
        self.refuse_operands(Role.BIAS, Role.LOD, Role.MIN_LOD)
        if not all(isinstance(each, Constant) for each in self.present(Role.COMPONENT, Role.OFFSETS)):
            raise self.refuse("a gather whose component or offsets may change", FIX_CONSTANT)
        if self.has_variable_offset:
            self._require(needs.DYNAMIC_GATHER_OFFSET)
        suffix = "Offset" * (Role.OFFSET in self.operands) + "Offsets" * (Role.OFFSETS in self.operands)
        args = [self._sampler(), self.position(), *self.present(Role.REFERENCE, Role.OFFSET, Role.OFFSETS)]
        component = [each for each in self.present(Role.COMPONENT) if each is not zero(INT)]
        return self._texel(f"textureGather{suffix}", args, component)

    def load(self) -> Value:
        if self.node.op is Op.FETCH:
            where = self.present(Role.SAMPLE) or [self.level] * self.has_levels
            return self._texel("texelFetch", [self._without_sampler(), self.position(), *where])
        if self.form.dimension is Dimension.SUBPASS:
            return self.call("subpassLoad", self.present(Role.IMAGE, Role.SAMPLE))
        return self._texel("imageLoad", self._storage_operands())

    def write(self) -> Value:
        return self.call("imageStore", [*self._storage_operands(), self.operands[Role.VALUE]])

    def atomic(self, node: Node) -> Value:
        self.dialect.require(needs.IMAGE_ATOMICS, node.origin)
        if node.type is FLOAT:
            self.dialect.require(needs.FLOAT_IMAGE_EXCHANGE, node.origin)
        if self.form.format not in ("R32i", "R32ui", "R32f", "R64i", "R64ui"):
            what = "atomics on an image whose format is not declared as r32 or r64"
            raise self.dialect.refuse(node.origin, what)
        args = [*self._storage_operands(), *node.args[1:]]
        function = Intrinsic(f"imageAtomic{ATOMIC_NAMES[node.op]}", Effect.WRITE)
        return self.builder.intrinsic(function, node.type, args)

    def size(self) -> Value:
        if self.form.storage:
            self._require(needs.IMAGE_SIZE)
            return self.call("imageSize", self.present(Role.IMAGE))
        return self.call("textureSize", [self._without_sampler(), *[self.level] * self.has_levels])

    def count(self) -> Value:
        if self.node.op is Op.QUERY_LEVELS:
            return self.call("textureQueryLevels", [self._without_sampler()])
        self._require(needs.QUERY_SAMPLES)
        return self.call("imageSamples" if self.form.storage else "textureSamples", [self._without_sampler()])

    def level_of_detail(self) -> Value:
        self._require(needs.QUERY_LOD)
        return self.call("textureQueryLod", [self._sampler(), self.operands[Role.COORDINATE]])

    def _require(self, requirement: Requirement) -> None:
        self.dialect.require(requirement, self.node.origin)

    def _texel(self, name: str, args: list[Value], last: Sequence[Value] = ()) -> Value:
        """Calls a function that reads a texel.

        Its sparse form returns the residency code, and takes an output for the texel before `last`.
        """
        if Role.RESIDENCY not in self.operands:
            return self.call(name + "ARB" * (Role.MIN_LOD in self.operands), [*args, *last])
        self._require(needs.SPARSE)
        if self.form.dimension in (Dimension.D1, Dimension.BUFFER):
            raise self.refuse("sparse feedback from a 1D texture or a texel buffer")
        builder, name = self.builder, f"sparse{name[0].upper()}{name[1:]}ARB"
        texel = builder.local(self.node.type, "texel")
        code = builder.intrinsic(Intrinsic(name, self.effect), INT, [*args, texel, *last])
        builder.store(self.operands[Role.RESIDENCY], code)
        return builder.load(texel)

    def _storage_operands(self) -> list[Value]:
        self.refuse_operands(Role.LOD, Role.OFFSET)
        return [self.operands[Role.IMAGE], self.position(), *self.present(Role.SAMPLE)]

    def _sampler(self) -> Value:
        handles = self.present(Role.IMAGE, Role.SAMPLER)
        if Role.SAMPLER not in self.operands:
            return handles[0]
        if self.form.combined:
            raise self.refuse("a combined sampler's image with another sampler")
        type = image(self.form._replace(combined=True, comparison=Role.REFERENCE in self.operands))
        pair = self.builder.intrinsic_place(Intrinsic(image_name(type.form)), type, handles)
        if any(isinstance(each, Node) and each.nonuniform for each in handles):
            pair = self.builder.intrinsic_place(Intrinsic("nonuniformEXT"), type, [pair])
        pair.relaxed = handles[0].relaxed
        return pair

    def _without_sampler(self) -> Value:
        if not self.form.combined and not self.form.storage:
            self._require(needs.SAMPLERLESS)
        return self.operands[Role.IMAGE]
