"""Turns image operations into calls of the methods of Metal's textures."""

from functools import cache

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, root
from shadercc.ir.ops import ATOMICS, IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Stage
from shadercc.ir.types import BOOL, FLOAT, INT, UINT, VOID, Dimension, Foreign, Type, vector
from shadercc.ir.values import Constant, Storage, Value, constant, from_bits, zero
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.functions import ATOMIC_FUNCTIONS

COMPONENT = Foreign("component")
_own_type = cache(Foreign)


def texture_rules(dialect: Dialect) -> Rules:
    """Must come before any other rule for atomics."""

    def lower(builder: Builder, node: Node) -> Value:
        assert isinstance(node, ImageOp)
        return _Lowering(dialect, builder, node).lower()

    def atomic(builder: Builder, node: Node) -> Value | None:
        texel = node.args[0]
        return _Lowering(dialect, builder, texel).atomic(node) if isinstance(texel, ImageOp) else None

    return {
        **dict.fromkeys(IMAGE_OPS - {Op.TEXEL}, lower),
        **dict.fromkeys(ATOMICS, atomic),
        Op.RESIDENT: lambda builder, node: builder.test(Op.NE, node.args[0], 0),
    }


class _Lowering:
    def __init__(self, dialect: Dialect, builder: Builder, node: ImageOp) -> None:
        self._dialect = dialect
        self._builder = builder
        self._node = node
        self._form = node.form
        self._operands = node.operands()

    def lower(self) -> Value:
        builder, node, operands = self._builder, self._node, self._operands
        match node.op:
            case Op.SAMPLE:
                return self._texel(
                    "sample", [*self._sampled_position(), *self._level(), *self._present(Role.OFFSET)]
                )
            case Op.GATHER:
                return self._gather()
            case Op.FETCH | Op.READ:
                if node.op is Op.READ and "readonly" not in root(node.args[0]).qualifiers:
                    builder.intrinsic(Op.WRITE, "fence", VOID, [builder.access(node.args[0])])
                return self._texel("read", self._position())
            case Op.WRITE:
                if builder.shader.stage is Stage.VERTEX and builder.shader.variables(Storage.OUTPUT):
                    self._dialect.require(needs.VERTEX_IMAGE_WRITES, node.origin)
                return self._method("write", VOID, [operands[Role.VALUE], *self._position()])
            case Op.QUERY_LOD:
                self._dialect.require(needs.QUERY_LOD, node.origin)
                names = ("calculate_clamped_lod", "calculate_unclamped_lod")
                return builder.vector([self._method(each, FLOAT, self._sampled_position()) for each in names])
            case Op.QUERY_SIZE:
                return builder.convert(self._size(), INT)
        name = "get_num_mip_levels" if node.op is Op.QUERY_LEVELS else "get_num_samples"
        return builder.convert(self._method(name, UINT, []), INT)

    def _method(self, name: str, type: Type, args: list[Value], op: Op | None = None) -> Value:
        image = self._builder.access(self._operands[Role.IMAGE])
        return self._builder.intrinsic(op or self._node.op, f".{name}", type, [image, *args])

    def _present(self, *roles: Role) -> list[Value]:
        return [self._operands[role] for role in roles if role in self._operands]

    def _unsigned(self, *roles: Role) -> list[Value]:
        return [self._builder.unsigned(each) for each in self._present(*roles)]

    def _sampled_position(self) -> list[Value]:
        sampler = self._builder.access(self._operands[Role.SAMPLER])
        return [
            sampler,
            self._operands[Role.COORDINATE],
            *self._unsigned(Role.LAYER),
            *self._present(Role.REFERENCE),
        ]

    def _position(self) -> list[Value]:
        builder, (where,) = self._builder, self._unsigned(Role.COORDINATE)
        parts = [where]
        if self._form.dimension is Dimension.CUBE:  # its third coordinate counts faces through all layers
            face = builder.extract(where, 2)
            faces = [builder.op(op, face, 6) for op in (Op.REM, Op.DIV)] if self._form.arrayed else [face]
            parts = [builder.leading(where, 2), *faces]
        has_levels = not self._form.multisampled and self._form.dimension is not Dimension.BUFFER
        return [*parts, *self._unsigned(Role.LAYER, Role.LOD if has_levels else Role.SAMPLE)]

    def _level(self) -> list[Value]:
        operands, origin = self._operands, self._node.origin
        gradients = self._present(Role.DDX, Role.DDY)
        if Role.REFERENCE in operands and gradients and all(each is zero(each.type) for each in gradients):
            operands[Role.LOD] = zero(FLOAT)  # the same level, which every Mac can compare at
            del operands[Role.DDX], operands[Role.DDY]
        has_level = operands.get(Role.LOD, zero(FLOAT)) is not zero(FLOAT)
        if Role.REFERENCE in operands and (has_level or self._present(Role.BIAS, Role.DDX, Role.MIN_LOD)):
            self._dialect.require(needs.COMPARE_LEVELS, origin)
        if Role.MIN_LOD in operands:
            self._dialect.require(needs.MIN_LOD, origin)
        options = {
            "level": self._present(Role.LOD),
            "bias": self._present(Role.BIAS),
            f"gradient{self._form.dimension}": self._present(Role.DDX, Role.DDY),
            "min_lod_clamp": self._present(Role.MIN_LOD),
        }
        return [
            self._builder.intrinsic(Op.CONVERT, name, _own_type(name), args)
            for name, args in options.items()
            if args
        ]

    def _texel(self, name: str, args: list[Value]) -> Value:
        builder, node = self._builder, self._node
        name += "_compare" * (Role.REFERENCE in self._operands)
        type = FLOAT if self._form.comparison and node.op is not Op.GATHER else node.type
        if Role.RESIDENCY not in self._operands:
            texel = self._method(name, type, args)
        else:
            self._dialect.require(needs.SPARSE, node.origin)
            sparse = self._method(f"sparse_{name}", _own_type("auto"), args)
            is_resident = builder.intrinsic(Op.CONVERT, ".resident", BOOL, [sparse])
            builder.store(self._operands[Role.RESIDENCY], builder.convert(is_resident, INT))
            texel = builder.intrinsic(Op.CONVERT, ".value", type, [sparse])
        return texel if type is node.type else builder.widened(texel)

    def _gather(self) -> Value:
        node = self._node
        if self._present(Role.BIAS, Role.LOD, Role.MIN_LOD):
            raise self._dialect.refuse(node.origin, "a gather with a level or a bias")
        component = self._operands.get(Role.COMPONENT, zero(INT))
        if not isinstance(component, Constant):
            raise self._dialect.refuse(
                node.origin, "a gather whose component may change", "the option 'constants' to fix it"
            )
        args, channel = [*self._sampled_position(), *self._present(Role.OFFSET)], component.bits % 4
        if not channel:
            return self._texel("gather", args)
        if self._form.comparison:  # a depth reads as (d, 0, 0, 1)
            self._texel("gather", args)
            return constant(node.type, channel == 3)
        if Role.OFFSET not in self._operands and self._form.dimension is not Dimension.CUBE:
            args.append(zero(vector(INT, 2)))
        return self._texel("gather", [*args, from_bits(COMPONENT, channel)])

    def _size(self) -> Value:
        form, level = self._form, self._unsigned(Role.LOD)
        sizes = [
            self._method(f"get_{axis}", UINT, level)
            for axis in ("width", "height", "depth")[: form.size_count]
        ]
        sizes += [self._method("get_array_size", UINT, [])] if form.arrayed else []
        return self._builder.vector(sizes[: self._node.type.count])

    def atomic(self, node: Node) -> Value:
        builder, stored = self._builder, self._form.component
        self._dialect.require(needs.IMAGE_ATOMICS, node.origin)
        if stored not in (INT, UINT) or (
            node.op in (Op.ATOMIC_MIN, Op.ATOMIC_MAX) and node.type is not stored
        ):
            raise self._dialect.refuse(node.origin, f"this atomic on an image of {stored}")
        if self._form.dimension is Dimension.CUBE:
            raise self._dialect.refuse(node.origin, "atomics on a cube image")
        values = [builder.splat(builder.bitcast(each, stored), 4) for each in node.args[1:]]
        if node.op is Op.ATOMIC_COMPARE_EXCHANGE:
            return builder.bitcast(self._compare_exchange(*values), node.type)
        if node.op is Op.ATOMIC_STORE:
            return self._method("atomic_store", VOID, [*values, *self._position()], node.op)
        old = self._method(
            ATOMIC_FUNCTIONS[node.op], vector(stored, 4), [*self._position(), *values], node.op
        )
        return builder.bitcast(builder.extract(old, 0), node.type)

    def _compare_exchange(self, expected: Value, value: Value) -> Value:
        """Metal's may fail though the values are equal."""
        builder, op = self._builder, Op.ATOMIC_COMPARE_EXCHANGE
        seen = builder.local(expected.type, "seen")
        builder.store(seen, expected)
        with builder.loop() as loop:
            address = builder.intrinsic(Op.ACCESS, "&", expected.type, [seen])
            is_done = self._method(
                "atomic_compare_exchange_weak", BOOL, [*self._position(), address, value], op
            )
            differs = builder.test(Op.NE, builder.load(builder.access(seen, 0)), builder.extract(expected, 0))
            with builder.when(builder.op(Op.OR, is_done, differs)):
                builder.exit(Op.BREAK, loop)
        return builder.load(builder.access(seen, 0))
