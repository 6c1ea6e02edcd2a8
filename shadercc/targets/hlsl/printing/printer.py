"""Prints HLSL's types, literals and expressions.

A matrix of C columns and R rows is `floatCxR`: HLSL's rows are SPIR-V's columns. So indexing stays as it is,
`mul` takes its operands swapped, and `row_major` and `column_major` change places.
"""

import math
from collections.abc import Sequence

from shadercc.ir.nodes import Construct, Function, Hint, Node, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import RAY_STAGES, Shader
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    COMPARISON_SAMPLER,
    FLOAT,
    MIN16_FLOAT,
    RAY_QUERY,
    Array,
    Dimension,
    Image,
    Kind,
    Matrix,
    Member,
    Sampler,
    Scalar,
    Struct,
    Type,
    Value,
    Vector,
    innermost,
)
from shadercc.ir.values import Constant, SpecConstant, Storage, Variable, from_bits, zero
from shadercc.spirv.numbers import float_to_bits, shortest_decimal
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.operations.functions import FUNCTIONS, needs_initializer_list
from shadercc.targets.hlsl.operations.ray_queries import RAY_DESCRIPTION
from shadercc.targets.hlsl.operations.textures import texel_type
from shadercc.targets.hlsl.printing.reserved import reserved
from shadercc.targets.hlsl.resources.source_buffers import STRUCTURED, TEXTURE_BUFFER
from shadercc.targets.hlsl.stages.parameters import RayPayload, StageParameter
from shadercc.targets.printing.expressions import POSTFIX, UNARY, Expression, function_for
from shadercc.targets.printing.printer import Printer

_CBUFFER_STORAGES = (Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS, Storage.SHADER_RECORD)
_ATTRIBUTES = {
    Hint.UNROLL: "unroll",
    Hint.DONT_UNROLL: "loop",
    Hint.DONT_SIMULATE: "fastopt",
    Hint.FLATTEN: "flatten",
    Hint.DONT_FLATTEN: "branch",
}
_INTERPOLATIONS = {
    "flat": "nointerpolation ",
    "noperspective": "noperspective ",
    "centroid": "centroid ",
    "sample": "sample ",
}
_OPAQUE: dict[Type, tuple[str, int]] = {
    ACCELERATION_STRUCTURE: ("RaytracingAccelerationStructure", 63),
    RAY_QUERY: ("RayQuery<RAY_FLAG_NONE>", 65),
}
_ACCESS_IN_EVERY_STAGE = " : read(caller, anyhit, closesthit, miss) : write(caller, anyhit, closesthit, miss)"


class HlslPrinter(Printer):
    constant_keyword = "static const"

    def __init__(self, shader: Shader, model: ShaderModel, strip_names: bool) -> None:
        super().__init__(shader, reserved(shader.stage in RAY_STAGES), strip_names)
        self.namer.fix(RAY_DESCRIPTION, RAY_DESCRIPTION.name)
        self.model = model
        self.has_16bit_types = False
        self.expressions |= {
            Op.CONSTRUCT: self._construct,
            Op.ACCESS: self._access,
            Op.DEMOTE: lambda _: ("discard", POSTFIX),
            Op.IGNORE_INTERSECTION: lambda _: self.call("IgnoreHit", []),
            Op.TERMINATE_RAY: lambda _: self.call("AcceptHitAndEndSearch", []),
        }

    # Types

    def builtin_type(self, type: Type) -> str:
        if isinstance(type, Image):
            return self._image_type(type)
        if isinstance(type, Sampler):
            return "SamplerComparisonState" if type is COMPARISON_SAMPLER else "SamplerState"
        if type in _OPAQUE:
            self.model.require(_OPAQUE[type][1], "ray tracing", self.origin)
            return _OPAQUE[type][0]
        name = "void" if type.kind is Kind.OTHER else str(type.kind)
        name = str(MIN16_FLOAT) if type.scalar is MIN16_FLOAT else name
        if type.width == 8:
            raise self.model.refuse(self.origin, "8-bit integers")
        if type.width == 64 and type.kind is Kind.FLOAT:
            name = "double"
        elif type.width in (16, 64):
            self.model.require(62 if type.width == 16 else 60, f"the type {type.scalar}", self.origin)
            name += f"{type.width}_t"
            self.has_16bit_types |= type.width == 16
        rows = f"x{type.element.count}" if isinstance(type, Matrix) else ""
        return f"{name}{type.count}{rows}" if type.count > 1 else name

    def _image_type(self, type: Image) -> str:
        form = type.form
        if form.storage and form.multisampled:
            raise self.model.refuse(self.origin, "multisampled storage images")
        if form.component.width == 64:
            self.model.require(66, "images of 64-bit integers", self.origin)
        shape = {Dimension.BUFFER: "Buffer", Dimension.CUBE: "TextureCube"}.get(
            form.dimension, f"Texture{form.dimension.upper()}"
        )
        shape += "MS" * form.multisampled + "Array" * form.arrayed
        if form.storage:
            shape = f"RW{shape}"
        is_normalised = form.format and not form.format.endswith(("f", "i"))
        qualifier = ("snorm " if form.format.endswith("Snorm") else "unorm ") if is_normalised else ""
        qualifier = form.hlsl_texel[:-1] if form.hlsl_texel else qualifier
        return f"{shape}<{qualifier}{self.builtin_type(texel_type(form))}>"

    def declaration(self, value: Value | Member, name: str) -> str:
        text = f"{self.element_name(innermost(value.type))} {name}{self.lengths(value.type)}"
        if not isinstance(value, Member):
            return f"precise {text}" if isinstance(value, Node) and value.precise else text
        varying = value.varying
        if varying.semantic:
            qualifiers = "".join(
                _INTERPOLATIONS.get(each, "") for each in (varying.interpolation, varying.sampling)
            )
            return f"{'precise ' * varying.invariant}{qualifiers}{text} : {varying.semantic}"
        if isinstance(innermost(value.type), Matrix) and (value.offset is not None or value.strides.matrix):
            return f"{'column_major' if value.strides.row_major else 'row_major'} {text}"
        return text

    def struct_attributes(self, struct: Struct) -> str:
        return "[raypayload] " * self._needs_access_qualifiers(struct)

    def member(self, struct: Struct, index: int) -> str:
        return super().member(struct, index) + _ACCESS_IN_EVERY_STAGE * self._needs_access_qualifiers(struct)

    def _needs_access_qualifiers(self, struct: Struct) -> bool:
        return isinstance(struct, RayPayload) and self.model.version >= 67

    def parameter(self, function: Function, value: Value) -> str:
        if not isinstance(value, StageParameter):
            return super().parameter(function, value)
        type = self.element_name(innermost(value.type))
        return value.template.format(type=type, name=self.name(value), count=value.type.count)

    def result_type(self, function: Function) -> str:
        type = function.result
        if isinstance(type, Array) and not self.namer.get(type):
            self.prelude.append(
                f"typedef {self.declaration(Value(type), self.namer.name_global(type, '', 'ArrayType'))};"
            )
        return self.namer.get(type) or self.type_name(type)

    # Literals

    def operand(self, value: Value) -> Expression:
        if isinstance(value.type, (Array, Struct)) and isinstance(value, (Constant, SpecConstant)):
            return self.namer.get(value) or self.declare_constant(
                value, self.initializer(value), "table"
            ), POSTFIX
        return super().operand(value)

    def initializer(self, value: Value) -> str:
        if not isinstance(value, Constant | SpecConstant) or not isinstance(value.type, Array | Struct):
            return self.text(value)
        return self._braces(value.components() if isinstance(value, Constant) else value.parts)

    def _braces(self, parts: Sequence[Value]) -> str:
        return f"{{{', '.join(map(self.initializer, parts)) or '0'}}}"

    def composite_literal(self, value: Constant) -> str:
        parts = value.components()
        if value.type.element is MIN16_FLOAT:  # the vector's constructor converts them
            parts = [from_bits(FLOAT, each.bits) for each in parts]
        return self.call(self.builtin_type(value.type), parts)[0]

    def integer_literal(self, value: Constant) -> str:
        type = value.type
        if type.width == 32:
            return super().integer_literal(value)
        return f"{self.builtin_type(type)}({value.bits:#x}{'ull' if type.width == 64 else 'u'})"

    def float_literal(self, value: Constant) -> str:
        width, name = value.type.width, self.builtin_type(value.type)
        is_minus_zero = value.bits and not value.number
        if math.isfinite(value.number) and not is_minus_zero:
            # Without a suffix a literal has no width of its own, and may be folded as a double.
            text = shortest_decimal(value.bits, width) + ("L" if width == 64 else "f")
        elif width == 64:
            text = f"asdouble({value.bits & 0xFFFFFFFF:#x}u, {value.bits >> 32:#x}u)"
        else:
            text = f"asfloat({value.bits if width == 32 else float_to_bits(value.number, 32):#x}u)"
        return f"{name}({text})" if width == 16 or value.type is MIN16_FLOAT else text

    # Statements

    def statement(self, node: Node) -> str:
        type = node.args[0].type if node.op is Op.DECLARE else None
        if type and not isinstance(type, Scalar | Vector) and node.args[-1] is zero(type):
            variable = node.args[0]
            return f"{self.declaration(variable, self.name(variable))} = ({self.type_name(type)})0"
        return super().statement(node)

    def attribute(self, construct: Construct) -> str:
        return f"[{_ATTRIBUTES[construct.hint]}] " if construct.hint else ""

    # Expressions

    def builtin(self, node: Node) -> Expression:
        return self.call(function_for(FUNCTIONS, node), node.args)

    def _construct(self, node: Node) -> Expression:
        if needs_initializer_list(node):
            return self._braces(node.args), POSTFIX
        if isinstance(node.type, Vector) and len(node.args) == 1:
            return f"({self.type_name(node.type)}){self.text(node.args[0], POSTFIX)}", UNARY
        return self.constructor(node)

    def is_cbuffer(self, variable: Variable) -> bool:
        """Whether it is a cbuffer, whose members are globals. An array of blocks is a ConstantBuffer."""
        is_constant_block = variable.storage in _CBUFFER_STORAGES or variable.packing == TEXTURE_BUFFER
        return is_constant_block and isinstance(variable.type, Struct)

    def _access(self, node: Node) -> Expression:
        variable, first = root(node), node.args[1]
        if self.is_cbuffer(variable) and isinstance(first, Constant):
            member = self.namer.get((variable, first.bits)) or ""
            return self.subscripted(member, variable.type.part(first.bits), node.args[2:])
        text, type, path = self.text(variable, POSTFIX), variable.type, node.args[1:]
        if variable.is_descriptor_array:
            if not isinstance(first, Constant | SpecConstant):
                self.model.require(51, "resources chosen at run time", self.origin)
            index = f"NonUniformResourceIndex({self.text(first)})" if node.nonuniform else self.text(first)
            text, type, path = f"{text}[{index}]", type.element, path[1:]
        # The buffer itself is the array.
        if variable.packing == STRUCTURED and isinstance(type, Struct) and path:
            type, path = type.part(0), path[1:]
        return self.subscripted(text, type, path)
