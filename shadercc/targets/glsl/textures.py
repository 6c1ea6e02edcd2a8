"""Turns image operations into calls of GLSL's texture and image functions."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import BOOL, FLOAT, INT, VOID, Dimension, ImageForm, Kind, image
from shadercc.ir.values import Constant, Value, zero
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.functions import ATOMIC_NAMES
from shadercc.targets.glsl.types import image_name

_Operands = dict[Role, Value]


def has_no_projective_form(node: ImageOp) -> bool:
    return Role.RESIDENCY in node.roles or Role.MIN_LOD in node.roles


class Textures:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.rules: Rules = {
            Op.SAMPLE: self._sample,
            Op.GATHER: self._gather,
            Op.FETCH: self._fetch,
            Op.READ: self._read,
            Op.WRITE: self._write,
            Op.QUERY_SIZE: self._size,
            Op.QUERY_LEVELS: self._levels,
            Op.QUERY_SAMPLES: self._samples,
            Op.QUERY_LOD: self._lod,
            Op.RESIDENT: self._resident,
            Op.TEXEL: lambda _, texel: texel,  # leaves its block: the atomic takes its operands over
            **dict.fromkeys(ATOMICS, self._atomic),
        }

    def _sample(self, builder: Builder, node: Node) -> Value:
        form, operands = _parts(node)
        if Role.REFERENCE in operands:
            self._fit_shadow_forms(node, form, operands)
        if Role.OFFSET in operands and not isinstance(operands[Role.OFFSET], Constant):
            self._dialect.require(needs.DYNAMIC_OFFSET, node.origin)
        if Role.MIN_LOD in operands:
            self._dialect.require(needs.LOD_CLAMP, node.origin)
        suffixes = {
            Role.DIVISOR: "Proj",
            Role.LOD: "Lod",
            Role.DDX: "Grad",
            Role.OFFSET: "Offset",
            Role.MIN_LOD: "Clamp",
        }
        name = "texture" + "".join(suffix for role, suffix in suffixes.items() if role in operands)
        args = [
            self._sampler(builder, node, operands),
            *_sample_coordinates(builder, form, operands),
            *_present(operands, Role.LOD, Role.DDX, Role.DDY, Role.OFFSET, Role.MIN_LOD),
        ]
        return self._texel(builder, node, name, args, _present(operands, Role.BIAS))

    def _fit_shadow_forms(self, node: Node, form: ImageForm, operands: _Operands) -> None:
        dialect, is_cube = self._dialect, form.dimension is Dimension.CUBE
        is_layered = is_cube or (form.arrayed and form.dimension is Dimension.D2)
        is_cube_array = is_cube and form.arrayed
        if form.dimension is Dimension.D3 or form.component.kind is not Kind.FLOAT:
            raise dialect.refuse(node.origin, "a depth comparison on this kind of texture")
        if is_cube_array and Role.DDX in operands:
            raise dialect.refuse(node.origin, "gradients on a cube array shadow sampler")
        if not is_layered:
            return
        # Gradients of zero select the first level too, and need no extension.
        avoids_extension = not dialect.is_vulkan or Role.RESIDENCY in operands
        if operands.get(Role.LOD) is zero(FLOAT) and not is_cube_array and avoids_extension:
            del operands[Role.LOD]
            operands[Role.DDX] = operands[Role.DDY] = zero(operands[Role.COORDINATE].type)
        if Role.LOD in operands or (Role.BIAS in operands and form.arrayed):
            if Role.RESIDENCY in operands or Role.MIN_LOD in operands:
                raise dialect.refuse(
                    node.origin, f"sparse feedback or a minimum level with {needs.SHADOW_LOD.what}"
                )
            dialect.require(needs.SHADOW_LOD, node.origin)
        elif Role.OFFSET in operands and Role.DDX not in operands:
            dialect.require(needs.SHADOW_ARRAY_OFFSET, node.origin)

    def _gather(self, builder: Builder, node: Node) -> Value:
        _, operands = _parts(node)
        self._dialect.require(needs.GATHER, node.origin)
        self._refuse_operands(node, operands, Role.BIAS, Role.LOD, Role.MIN_LOD)
        if not all(isinstance(each, Constant) for each in _present(operands, Role.COMPONENT, Role.OFFSETS)):
            remedy = "the option 'constants' to fix it"
            raise self._dialect.refuse(node.origin, "a gather whose component or offsets may change", remedy)
        if Role.OFFSET in operands and not isinstance(operands[Role.OFFSET], Constant):
            self._dialect.require(needs.DYNAMIC_GATHER_OFFSET, node.origin)
        name = "textureGather" + "Offset" * (Role.OFFSET in operands) + "Offsets" * (Role.OFFSETS in operands)
        args = [self._sampler(builder, node, operands), _position(builder, operands)]
        args += _present(operands, Role.REFERENCE, Role.OFFSET, Role.OFFSETS)
        component = [each for each in _present(operands, Role.COMPONENT) if each is not zero(INT)]
        return self._texel(builder, node, name, args, component)

    def _fetch(self, builder: Builder, node: Node) -> Value:
        form, operands = _parts(node)
        args = [self._without_sampler(node, form), _position(builder, operands)]
        return self._texel(
            builder, node, "texelFetch", args + (_present(operands, Role.SAMPLE) or _level(form, operands))
        )

    def _read(self, builder: Builder, node: Node) -> Value:
        form, operands = _parts(node)
        if form.dimension is Dimension.SUBPASS:
            return builder.intrinsic(
                node.op, "subpassLoad", node.type, _present(operands, Role.IMAGE, Role.SAMPLE)
            )
        return self._texel(builder, node, "imageLoad", self._stored_texel(builder, node))

    def _write(self, builder: Builder, node: Node) -> Value:
        args = [*self._stored_texel(builder, node), _parts(node)[1][Role.VALUE]]
        return builder.intrinsic(node.op, "imageStore", VOID, args)

    def _atomic(self, builder: Builder, node: Node) -> Value | None:
        texel, *values = node.args
        if not isinstance(texel, ImageOp):
            return None
        self._dialect.require(needs.IMAGE_ATOMICS, node.origin)
        if node.type is FLOAT:
            self._dialect.require(needs.FLOAT_IMAGE_EXCHANGE, node.origin)
        if texel.form.format not in ("R32i", "R32ui", "R32f", "R64i", "R64ui"):
            raise self._dialect.refuse(
                node.origin, "atomics on an image whose format is not declared as r32 or r64"
            )
        name = f"imageAtomic{ATOMIC_NAMES[node.op]}"
        return builder.intrinsic(node.op, name, node.type, [*self._stored_texel(builder, texel), *values])

    def _stored_texel(self, builder: Builder, node: Node) -> list[Value]:
        _, operands = _parts(node)
        self._refuse_operands(node, operands, Role.LOD, Role.OFFSET)
        return [operands[Role.IMAGE], _position(builder, operands), *_present(operands, Role.SAMPLE)]

    def _size(self, builder: Builder, node: Node) -> Value:
        form, operands = _parts(node)
        if form.storage:
            self._dialect.require(needs.IMAGE_SIZE, node.origin)
            return builder.intrinsic(node.op, "imageSize", node.type, node.args[:1])
        args = [self._without_sampler(node, form), *_level(form, operands)]
        return builder.intrinsic(node.op, "textureSize", node.type, args)

    def _levels(self, builder: Builder, node: Node) -> Value:
        return builder.intrinsic(
            node.op, "textureQueryLevels", INT, [self._without_sampler(node, _parts(node)[0])]
        )

    def _samples(self, builder: Builder, node: Node) -> Value:
        form, _ = _parts(node)
        self._dialect.require(needs.QUERY_SAMPLES, node.origin)
        name = "imageSamples" if form.storage else "textureSamples"
        return builder.intrinsic(node.op, name, INT, [self._without_sampler(node, form)])

    def _lod(self, builder: Builder, node: Node) -> Value:
        _, operands = _parts(node)
        self._dialect.require(needs.QUERY_LOD, node.origin)
        args = [self._sampler(builder, node, operands), operands[Role.COORDINATE]]
        return builder.intrinsic(node.op, "textureQueryLod", node.type, args)

    def _resident(self, builder: Builder, node: Node) -> Value:
        self._dialect.require(needs.SPARSE, node.origin)
        return builder.intrinsic(node.op, "sparseTexelsResidentARB", BOOL, node.args)

    def _texel(
        self, builder: Builder, node: Node, name: str, args: list[Value], last: list[Value] | None = None
    ) -> Value:
        """The sparse form of a function returns the code, and takes the texel's place before `last`."""
        _, operands = _parts(node)
        if Role.RESIDENCY not in operands:
            name += "ARB" if Role.MIN_LOD in operands else ""
            return builder.intrinsic(node.op, name, node.type, args + (last or []))
        self._dialect.require(needs.SPARSE, node.origin)
        if _parts(node)[0].dimension in (Dimension.D1, Dimension.BUFFER):
            raise self._dialect.refuse(node.origin, "sparse feedback from a 1D texture or a texel buffer")
        texel = builder.local(node.type, "texel")
        name = f"sparse{name[0].upper()}{name[1:]}ARB"
        builder.store(
            operands[Role.RESIDENCY], builder.intrinsic(node.op, name, INT, [*args, texel, *(last or [])])
        )
        return builder.load(texel)

    def _sampler(self, builder: Builder, node: Node, operands: _Operands) -> Value:
        texture = operands[Role.IMAGE]
        if Role.SAMPLER not in operands:
            return texture
        form = _parts(node)[0]
        if form.combined:
            raise self._dialect.refuse(node.origin, "a combined sampler's image with another sampler")
        type = image(form._replace(combined=True, comparison=Role.REFERENCE in operands))
        handles = [texture, operands[Role.SAMPLER]]
        pair = builder.intrinsic(Op.ACCESS, image_name(type.form), type, handles)
        if any(isinstance(each, Node) and each.nonuniform for each in handles):
            pair = builder.intrinsic(Op.ACCESS, "nonuniformEXT", type, [pair])
        pair.relaxed = texture.relaxed
        return pair

    def _without_sampler(self, node: Node, form: ImageForm) -> Value:
        if not form.combined and not form.storage:
            self._dialect.require(needs.SAMPLERLESS, node.origin)
        return node.args[0]

    def _refuse_operands(self, node: Node, operands: _Operands, *roles: Role) -> None:
        for role in roles:
            if role in operands:
                raise self._dialect.refuse(
                    node.origin, f"an image {node.op.name.lower()} with the operand '{role}'"
                )


def _parts(node: Node) -> tuple[ImageForm, _Operands]:
    assert isinstance(node, ImageOp)
    return node.form, node.operands()


def _present(operands: _Operands, *roles: Role) -> list[Value]:
    return [operands[role] for role in roles if role in operands]


def _position(builder: Builder, operands: _Operands) -> Value:
    return builder.vector(_present(operands, Role.COORDINATE, Role.LAYER))


def _level(form: ImageForm, operands: _Operands) -> list[Value]:
    has_levels = not form.multisampled and form.dimension is not Dimension.BUFFER
    return [operands.get(Role.LOD, zero(INT))] if has_levels else []


def _sample_coordinates(builder: Builder, form: ImageForm, operands: _Operands) -> list[Value]:
    """The depth reference is at least third, and the divisor last. A fifth number goes by itself."""
    parts = _present(operands, Role.COORDINATE, Role.LAYER)
    if Role.REFERENCE in operands:
        count = form.coordinate_count + form.arrayed
        if count == 4:
            return [builder.vector(parts), operands[Role.REFERENCE]]
        parts += [*[zero(FLOAT)] * (count == 1), operands[Role.REFERENCE]]
    return [builder.vector(parts + _present(operands, Role.DIVISOR))]
