"""Turns image operations into calls of the methods of HLSL's texture objects."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, is_place
from shadercc.ir.ops import IMAGE_OPS, Op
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
    vector,
)
from shadercc.ir.values import Constant, Value, zero
from shadercc.targets.hlsl.model import Model

_CHANNELS = ("Red", "Green", "Blue", "Alpha")


def texel_type(form: ImageForm) -> Type:
    """One-channel 32-bit images are declared as scalars: only those allow atomics, and reads everywhere."""
    return vector(form.component, 1 if form.format in ("R32f", "R32i", "R32ui") else 4)


def texture_rules(model: Model) -> Rules:
    def lower(builder: Builder, node: Node) -> Value:
        assert isinstance(node, ImageOp)
        return _Lowering(model, builder, node).lower()

    def resident(builder: Builder, node: Node) -> Value:
        return builder.intrinsic(node.op, "CheckAccessFullyMapped", BOOL, [builder.unsigned(node.args[0])])

    return {**dict.fromkeys(IMAGE_OPS, lower), Op.RESIDENT: resident}


class _Lowering:
    def __init__(self, model: Model, builder: Builder, node: ImageOp) -> None:
        self._model = model
        self._builder = builder
        self._node = node
        self._form = node.form
        self._operands = node.operands()

    def lower(self) -> Value:
        builder, node = self._builder, self._node
        match node.op:
            case Op.SAMPLE:
                return self._sample()
            case Op.GATHER:
                return self._gather()
            case Op.FETCH | Op.READ:
                return self._load()
            case Op.TEXEL:
                return self._texel()
            case Op.WRITE:
                value = builder.leading(self._operands[Role.VALUE], texel_type(self._form).count)
                return builder.keep(Node(VOID, Op.STORE, [self._texel(), value], node.origin))
            case Op.QUERY_LOD:
                return builder.vector([self._level(suffix) for suffix in ("", "Unclamped")])
        return self._query()

    def _present(self, *roles: Role) -> list[Value]:
        return [self._operands[role] for role in roles if role in self._operands]

    def _position(self) -> Value:
        return self._builder.vector(self._present(Role.COORDINATE, Role.LAYER))

    def _refuse(self, *roles: Role) -> None:
        for role in roles:
            if role in self._operands:
                raise self._model.refuse(
                    self._node.origin, f"an image {self._node.op.name.lower()} with the operand '{role}'"
                )

    def _call(self, method: str, type: Type, args: list[Value], *optional: Role) -> Value:
        """Optional arguments go by position, so those before the last that is given get their defaults."""
        builder, operands = self._builder, dict(self._operands)
        roles = [
            each
            for each in (*optional, Role.RESIDENCY)
            if each is not Role.OFFSET or self._form.dimension is not Dimension.CUBE
        ]
        while roles and roles[-1] not in operands:
            roles.pop()
        status = operands[Role.RESIDENCY] = builder.local(UINT, "status")
        defaults = {Role.OFFSET: zero(vector(INT, self._form.coordinate_count)), Role.MIN_LOD: zero(FLOAT)}
        args = [operands[Role.IMAGE], *args, *(operands.get(role) or defaults[role] for role in roles)]
        result = builder.intrinsic(self._node.op, f".{method}", type, args)
        if Role.RESIDENCY in roles:
            builder.store(self._operands[Role.RESIDENCY], builder.convert(builder.load(status), INT))
        return result

    def _sample(self) -> Value:
        model, node, operands = self._model, self._node, self._operands
        if not isinstance(operands.get(Role.OFFSET, zero(INT)), Constant):
            model.require(67, "texture offsets that are not constant", node.origin)
        if self._form.component.is_integer:
            model.require(67, "sampling an integer texture", node.origin)
        kind = next(
            (
                name
                for role, name in ((Role.LOD, "Level"), (Role.BIAS, "Bias"), (Role.DDX, "Grad"))
                if role in operands
            ),
            "",
        )
        if Role.REFERENCE in operands:
            if operands.get(Role.LOD) is zero(FLOAT):
                kind = "LevelZero"
                del operands[Role.LOD]
            elif kind:
                model.require(
                    67 if kind == "Level" else 68,
                    "a depth comparison with a level, bias or gradients",
                    node.origin,
                )
        args = [
            operands[Role.SAMPLER],
            self._position(),
            *self._present(Role.REFERENCE, Role.LOD, Role.BIAS, Role.DDX, Role.DDY),
        ]
        optional = (Role.OFFSET,) if kind.startswith("Level") else (Role.OFFSET, Role.MIN_LOD)
        return self._call(f"Sample{'Cmp' * (Role.REFERENCE in operands)}{kind}", node.type, args, *optional)

    def _gather(self) -> Value:
        self._refuse(Role.BIAS, Role.LOD, Role.MIN_LOD)
        component = self._operands.get(Role.COMPONENT, zero(INT))
        if not isinstance(component, Constant):
            raise self._model.refuse(
                self._node.origin, "a gather whose component may change", "the option 'constants' to fix it"
            )
        method = "GatherCmp" if Role.REFERENCE in self._operands else f"Gather{_CHANNELS[component.bits % 4]}"
        args = [self._operands[Role.SAMPLER], self._position(), *self._present(Role.REFERENCE)]
        return self._call(method, self._node.type, args, Role.OFFSET)

    def _load(self) -> Value:
        builder, form, type = self._builder, self._form, texel_type(self._form)
        if form.storage:
            self._refuse(Role.LOD, Role.SAMPLE)
        if form.storage or form.dimension is Dimension.BUFFER:
            texel = self._call("Load", type, [self._position()])
        elif form.multisampled:
            texel = self._call("Load", type, [self._position(), *self._present(Role.SAMPLE)], Role.OFFSET)
        else:
            texel = self._call(
                "Load",
                type,
                [builder.vector([self._position(), self._operands.get(Role.LOD, zero(INT))])],
                Role.OFFSET,
            )
        return builder.widened(texel)

    def _texel(self) -> Value:
        self._refuse(Role.LOD, Role.SAMPLE, Role.OFFSET)
        if self._node.op is Op.TEXEL and texel_type(self._form).count != 1:
            raise self._model.refuse(
                self._node.origin, "atomics on an image whose format is not declared as r32"
            )
        args = [self._operands[Role.IMAGE], self._builder.unsigned(self._position())]
        return self._builder.intrinsic(Op.ACCESS, "[]", texel_type(self._form), args)

    def _level(self, suffix: str) -> Value:
        args = self._present(Role.IMAGE, Role.SAMPLER, Role.COORDINATE)
        if self._operands[Role.SAMPLER].type is COMPARISON_SAMPLER:
            self._model.require(68, "the level-of-detail query with a comparison sampler", self._node.origin)
        fresh = [self._builder.access(each) if is_place(each) else each for each in args]
        return self._builder.intrinsic(Op.QUERY_LOD, f".CalculateLevelOfDetail{suffix}", FLOAT, fresh)

    def _query(self) -> Value:
        """GetDimensions gives the size, the layers, and then the number of levels or samples."""
        builder, form = self._builder, self._form
        has_levels = not (form.storage or form.multisampled or form.dimension is Dimension.BUFFER)
        names = [*("width", "height", "depth")[: form.size_count], *["layers"] * form.arrayed]
        outputs = [
            builder.local(UINT, name) for name in [*names, *["count"] * (has_levels or form.multisampled)]
        ]
        level = [builder.unsigned(self._operands.get(Role.LOD, zero(INT)))] * has_levels
        builder.intrinsic(
            self._node.op, ".GetDimensions", VOID, [self._operands[Role.IMAGE], *level, *outputs]
        )
        if self._node.op is not Op.QUERY_SIZE:
            return builder.convert(builder.load(outputs[-1]), INT)
        size = [builder.load(each) for each in outputs[: self._node.type.count]]
        return builder.convert(builder.vector(size), INT)
