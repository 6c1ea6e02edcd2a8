"""Turns image operations into calls of the methods of Metal's textures."""

from functools import cache

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Intrinsic, method
from shadercc.ir.nodes import ImageOp, Node, Role, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import VERTEX_STAGES
from shadercc.ir.types import BOOL, FLOAT, INT, UINT, VOID, Dimension, Foreign, Type, Value, vector
from shadercc.ir.values import Storage, constant, from_bits, zero
from shadercc.targets.image_calls import ImageCall
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.operations.functions import ATOMIC_FUNCTIONS
from shadercc.targets.msl.support import FENCE

COMPONENT = Foreign("component")
_metal_type = cache(Foreign)


def texture_rules(dialect: Dialect) -> Rules:
    """Returns the rules for images, which must come before any other rule for atomics."""

    def atomic(builder: Builder, node: Node) -> Value | None:
        texel = node.args[0]
        return _MslImageCall(dialect, builder, texel).atomic(node) if isinstance(texel, ImageOp) else None

    return {
        **_MslImageCall.rules(dialect),
        **dict.fromkeys(ATOMICS, atomic),
        Op.RESIDENT: lambda builder, node: builder.test(Op.NE, node.args[0], 0),
    }


class _MslImageCall(ImageCall[Dialect]):
    def sample(self) -> Value:
        return self._texel(
            "sample", [*self._sampled_position(), *self._level_options(), *self.present(Role.OFFSET)]
        )

    def gather(self) -> Value:
        if self.present(Role.BIAS, Role.LOD, Role.MIN_LOD):
            raise self.refuse("a gather with a level or a bias")
        channel, args = self.gathered_channel(), [*self._sampled_position(), *self.present(Role.OFFSET)]
        if not channel:
            return self._texel("gather", args)
        if self.form.comparison:  # a depth reads as (d, 0, 0, 1)
            self._texel("gather", args)
            return constant(self.node.type, channel == 3)
        if Role.OFFSET not in self.operands and self.form.dimension is not Dimension.CUBE:
            args.append(zero(vector(INT, 2)))
        return self._texel("gather", [*args, from_bits(COMPONENT, channel)])

    def load(self) -> Value:
        image = self.operands[Role.IMAGE]
        if self.node.op is Op.READ and "readonly" not in root(image).qualifiers:
            self.builder.intrinsic(FENCE, VOID, [self.builder.access(image)])
        return self._texel("read", self._texel_position())

    def write(self) -> Value:
        if self.builder.shader.stage in VERTEX_STAGES and self.builder.shader.variables(Storage.OUTPUT):
            self.dialect.require(needs.VERTEX_IMAGE_WRITES, self.node.origin)
        return self._method("write", VOID, [self.operands[Role.VALUE], *self._texel_position()])

    def size(self) -> Value:
        axes, level = ("width", "height", "depth")[: self.form.size_count], self._unsigned(Role.LOD)
        sizes = [self._method(f"get_{axis}", UINT, level) for axis in axes]
        sizes += [self._method("get_array_size", UINT, [])] if self.form.arrayed else []
        return self.builder.convert(self.builder.vector(sizes[: self.node.type.count]), INT)

    def count(self) -> Value:
        name = "get_num_mip_levels" if self.node.op is Op.QUERY_LEVELS else "get_num_samples"
        return self.builder.convert(self._method(name, UINT, []), INT)

    def level_of_detail(self) -> Value:
        self.dialect.require(needs.QUERY_LOD, self.node.origin)
        names = ("calculate_clamped_lod", "calculate_unclamped_lod")
        return self.builder.vector([self._method(each, FLOAT, self._sampled_position()) for each in names])

    def _method(self, name: str, type: Type, args: list[Value]) -> Value:
        image = self.builder.access(self.operands[Role.IMAGE])
        return self.builder.intrinsic(method(name, self.effect), type, [image, *args])

    def _unsigned(self, *roles: Role) -> list[Value]:
        return [self.builder.unsigned(each) for each in self.present(*roles)]

    def _sampled_position(self) -> list[Value]:
        sampler, coordinate = self.builder.access(self.operands[Role.SAMPLER]), self.operands[Role.COORDINATE]
        return [sampler, coordinate, *self._unsigned(Role.LAYER), *self.present(Role.REFERENCE)]

    def _texel_position(self) -> list[Value]:
        builder, (where,) = self.builder, self._unsigned(Role.COORDINATE)
        parts = [where]
        if self.form.dimension is Dimension.CUBE:  # its third coordinate counts faces through all layers
            face = builder.extract(where, 2)
            faces = [builder.op(op, face, 6) for op in (Op.REM, Op.DIV)] if self.form.arrayed else [face]
            parts = [builder.leading(where, 2), *faces]
        return [*parts, *self._unsigned(Role.LAYER, Role.LOD if self.has_levels else Role.SAMPLE)]

    def _level_options(self) -> list[Value]:
        operands, origin = self.operands, self.node.origin
        gradients = self.present(Role.DDX, Role.DDY)
        if Role.REFERENCE in operands and gradients and all(each is zero(each.type) for each in gradients):
            operands[Role.LOD] = zero(FLOAT)  # the same level, which every Mac can compare at
            del operands[Role.DDX], operands[Role.DDY]
        has_level = operands.get(Role.LOD, zero(FLOAT)) is not zero(FLOAT)
        if Role.REFERENCE in operands and (has_level or self.present(Role.BIAS, Role.DDX, Role.MIN_LOD)):
            self.dialect.require(needs.COMPARE_LEVELS, origin)
        if Role.MIN_LOD in operands:
            self.dialect.require(needs.MIN_LOD, origin)
        options = {
            "level": self.present(Role.LOD),
            "bias": self.present(Role.BIAS),
            f"gradient{self.form.dimension}": self.present(Role.DDX, Role.DDY),
            "min_lod_clamp": self.present(Role.MIN_LOD),
        }
        return [
            self.builder.intrinsic(Intrinsic(name), _metal_type(name), args)
            for name, args in options.items()
            if args
        ]

    def _texel(self, name: str, args: list[Value]) -> Value:
        builder, node = self.builder, self.node
        name += "_compare" * (Role.REFERENCE in self.operands)
        type = FLOAT if self.form.comparison and node.op is not Op.GATHER else node.type
        if Role.RESIDENCY not in self.operands:
            texel = self._method(name, type, args)
        else:
            self.dialect.require(needs.SPARSE, node.origin)
            sparse = self._method(f"sparse_{name}", _metal_type("auto"), args)
            is_resident = builder.intrinsic(method("resident"), BOOL, [sparse])
            builder.store(self.operands[Role.RESIDENCY], builder.convert(is_resident, INT))
            texel = builder.intrinsic(method("value"), type, [sparse])
        return texel if type is node.type else builder.widened(texel)

    def atomic(self, node: Node) -> Value:
        builder, stored = self.builder, self.form.component
        self.dialect.require(needs.IMAGE_ATOMICS, node.origin)
        if stored not in (INT, UINT) or (
            node.op in (Op.ATOMIC_MIN, Op.ATOMIC_MAX) and node.type is not stored
        ):
            raise self.dialect.refuse(node.origin, f"this atomic on an image of {stored}")
        if self.form.dimension is Dimension.CUBE:
            raise self.dialect.refuse(node.origin, "atomics on a cube image")
        values = [builder.splat(builder.bitcast(each, stored), 4) for each in node.args[1:]]
        if node.op is Op.ATOMIC_COMPARE_EXCHANGE:
            return builder.bitcast(self._compare_exchange(*values), node.type)
        if node.op is Op.ATOMIC_STORE:
            return self._method("atomic_store", VOID, [*values, *self._texel_position()])
        old = self._method(ATOMIC_FUNCTIONS[node.op], vector(stored, 4), [*self._texel_position(), *values])
        return builder.bitcast(builder.extract(old, 0), node.type)

    def _compare_exchange(self, expected: Value, value: Value) -> Value:
        """Retries in a loop, since Metal's weak compare-exchange may fail though the values are equal."""
        builder = self.builder
        seen = builder.local(expected.type, "seen")
        builder.store(seen, expected)
        with builder.loop() as loop:
            address = builder.intrinsic_place(Intrinsic("&"), expected.type, [seen])
            is_done = self._method(
                "atomic_compare_exchange_weak", BOOL, [*self._texel_position(), address, value]
            )
            differs = builder.test(Op.NE, builder.load(builder.access(seen, 0)), builder.extract(expected, 0))
            with builder.when(builder.op(Op.OR, is_done, differs)):
                builder.exit(Op.BREAK, loop)
        return builder.load(builder.access(seen, 0))
