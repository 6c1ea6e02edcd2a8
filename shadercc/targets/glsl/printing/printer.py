"""Prints GLSL's types, literals, expressions and functions."""

import math

from shadercc.ir.nodes import Function, Node, is_place, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import RAY_STAGES, Shader
from shadercc.ir.types import (
    RAY_QUERY,
    Array,
    Image,
    Kind,
    Member,
    Opaque,
    Scalar,
    Struct,
    Type,
    Value,
    Vector,
    innermost,
)
from shadercc.ir.values import READ_ONLY_STORAGES, Constant, Storage, Variable
from shadercc.passes.arithmetic.precision import has_precision
from shadercc.spirv.numbers import float_to_bits, shortest_decimal
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.builtins import builtin_of
from shadercc.targets.glsl.constant_indices import is_constant_expression
from shadercc.targets.glsl.dialect import Dialect, Requirement
from shadercc.targets.glsl.operations.functions import FUNCTIONS, VECTOR_OPERATORS
from shadercc.targets.glsl.operations.stages import payload_location
from shadercc.targets.glsl.reserved import RESERVED
from shadercc.targets.glsl.types import builtin_type_name
from shadercc.targets.glsl.webgl import limits
from shadercc.targets.printing.expressions import POSTFIX, Expression, function_for
from shadercc.targets.printing.printer import Printer

_MAX_INLINE_ELEMENTS = 4
_STRUCTURE_OPERANDS = {Op.TRACE_RAY: 0, Op.RAY_QUERY_START: 1}


class GlslPrinter(Printer):
    def __init__(self, shader: Shader, dialect: Dialect, strip_names: bool) -> None:
        super().__init__(shader, RESERVED, strip_names)
        self.dialect = dialect
        self.uses_medium_precision = False
        self._declared_scalars = 0
        self.expressions |= {
            **dict.fromkeys(VECTOR_OPERATORS, self._logic),
            Op.ACCESS: self._access,
            Op.ARRAY_LENGTH: lambda node: (f"uint({self.text(node.args[0])}.length())", POSTFIX),
            Op.MUL_EXTENDED: self._multiply_extended,
            Op.KILL: lambda _: ("discard", POSTFIX),
            Op.DEMOTE: self._demote,
            Op.IGNORE_INTERSECTION: lambda _: ("ignoreIntersectionEXT", POSTFIX),
            Op.TERMINATE_RAY: lambda _: ("terminateRayEXT", POSTFIX),
            Op.EMIT_MESH_TASKS: lambda node: self.call("EmitMeshTasksEXT", node.args[:3]),
            **dict.fromkeys((Op.TRACE_RAY, Op.EXECUTE_CALLABLE, Op.RAY_QUERY_START), self._ray_call),
            Op.PRINTF: self._printf,
        }

    def require(self, requirement: Requirement | None) -> None:
        self.dialect.require(requirement, self.origin)

    # Types

    def lengths(self, type: Type) -> str:
        if isinstance(type, Array) and isinstance(type.element, Array):
            self.require(needs.ARRAYS_OF_ARRAYS)
        return super().lengths(type)

    def builtin_type(self, type: Type) -> str:
        if isinstance(type, Opaque):
            self.require(
                None if type is not RAY_QUERY and self.shader.stage in RAY_STAGES else needs.RAY_QUERIES
            )
            return "rayQueryEXT" if type is RAY_QUERY else "accelerationStructureEXT"
        name, requirements = builtin_type_name(type)
        for requirement in requirements:
            self.require(requirement)
        return name

    def element_name(self, type: Type) -> str:
        if isinstance(type, Struct) and not self.namer.get(type):
            self.check_nesting(type)
        return super().element_name(type)

    def check_nesting(self, struct: Struct) -> None:
        if self.dialect.is_webgl and limits.struct_depth(struct) > limits.DEEPEST_STRUCT:
            what = f"structs that are nested more than {limits.DEEPEST_STRUCT} deep, as in '{struct}'"
            raise limits.beyond_webgl(self.origin, what)

    def _check_size(self, value: Value | Member) -> None:
        if isinstance(value, Member) or (isinstance(value, Variable) and value.storage in READ_ONLY_STORAGES):
            return
        self._declared_scalars += value.type.scalars
        if value.type.scalars > limits.MOST_SCALARS:
            raise limits.beyond_webgl(self.origin, f"a value of 64 KiB or more, such as this {value.type}")
        if self._declared_scalars > limits.MOST_SCALARS_IN_ALL:
            raise limits.beyond_webgl(self.origin, "variables and constants of over 16 MiB in all")

    def precision(self, type: Type, relaxed: bool) -> str:
        is_image = isinstance(innermost(type), Image)
        if relaxed and (is_image or has_precision(type)) and (self.dialect.is_es or self.dialect.is_vulkan):
            self.uses_medium_precision = True
            return "mediump "
        return "highp " if is_image and self.dialect.is_es else ""

    def declaration(self, value: Value | Member, name: str) -> str:
        if self.dialect.is_webgl:
            self._check_size(value)
        is_precise = isinstance(value, Node) and value.precise
        self.require(needs.PRECISE if is_precise else None)
        qualifiers = "precise " * is_precise + self.precision(value.type, value.relaxed)
        return f"{qualifiers}{self.element_name(innermost(value.type))} {name}{self.lengths(value.type)}"

    def result_type(self, function: Function) -> str:
        return self.precision(function.result, function.relaxed) + self.type_name(function.result)

    # Literals

    def composite_literal(self, value: Constant) -> str:
        type = value.type
        is_long = type.count > _MAX_INLINE_ELEMENTS or not isinstance(type.element, Scalar)
        if isinstance(type, Array) and is_long and not type.specialised:
            return self.namer.get(value) or self.declare_constant(
                value, super().composite_literal(value), "table"
            )
        return super().composite_literal(value)

    def float_literal(self, value: Constant) -> str:
        width, name = value.type.width, self.builtin_type(value.type)
        if math.isfinite(value.number):
            return shortest_decimal(value.bits, width) + {16: "hf", 32: "", 64: "lf"}[width]
        if width == 64:
            return f"packDouble2x32(uvec2({value.bits & 0xFFFFFFFF:#x}u, {value.bits >> 32:#x}u))"
        text = f"uintBitsToFloat({value.bits if width == 32 else float_to_bits(value.number, 32):#x}u)"
        return text if width == 32 else f"{name}({text})"

    # Expressions

    def operand(self, value: Value) -> Expression:
        if isinstance(value, Variable) and value.holder:  # its name is its whole path
            return self.name(value), POSTFIX
        return super().operand(value)

    def _logic(self, node: Node) -> Expression:
        if isinstance(node.type, Vector):
            return self.call(VECTOR_OPERATORS[node.op], node.args)
        return self.unary(node) if node.op is Op.NOT else self.binary(node)

    def select(self, node: Node) -> Expression:
        if isinstance(node.args[0].type, Vector):
            return self.call("mix", node.args[::-1])
        return super().select(node)

    def builtin(self, node: Node) -> Expression:
        name, requirement = function_for(FUNCTIONS, node)
        self.require(requirement)
        return self.call(name, node.args)

    def _multiply_extended(self, node: Node) -> Expression:
        return self.call("imulExtended" if node.args[0].type.kind is Kind.SINT else "umulExtended", node.args)

    def _demote(self, _: Node) -> Expression:
        self.require(needs.DEMOTE if self.dialect.is_vulkan else None)
        return "demote" if self.dialect.is_vulkan else "discard", POSTFIX

    def _ray_call(self, node: Node) -> Expression:
        """Prints a ray-tracing call.

        A payload is passed by its location. An acceleration structure's address is converted in the call,
        since no variable can hold the result.
        """
        name, requirement = function_for(FUNCTIONS, node)
        self.require(requirement)
        texts, structure = [self.text(each) for each in node.args], _STRUCTURE_OPERANDS.get(node.op)
        if structure is not None and not is_place(node.args[structure]):
            texts[structure] = f"accelerationStructureEXT({texts[structure]})"
        if node.op is not Op.RAY_QUERY_START:
            texts[-1] = str(payload_location(self.shader, node.args[-1]))
        return f"{name}({', '.join(texts)})", POSTFIX

    def _printf(self, node: Node) -> Expression:
        self.require(needs.PRINTF)
        return self.printf("debugPrintfEXT", node)

    def line_directive(self, file: str, line: int) -> str:
        if not self.dialect.is_vulkan:
            return f"#line {line}"
        self.require(needs.NAMED_LINES)
        return super().line_directive(file, line)

    def _access(self, node: Node) -> Expression:
        variable, first = root(node), node.args[1]
        if variable.storage is Storage.DEVICE_MEMORY:
            return self.subscripted(
                self.call(self.name(variable), [first])[0], variable.type.element, node.args[2:]
            )
        if variable.varying.builtin and (
            array := builtin_of(variable, self.dialect, self.shader.stage).array
        ):
            member = f"{array}[{self.text(first)}].{self.name(variable)}"
            return self.subscripted(member, variable.type.element, node.args[2:])
        if variable.is_descriptor_array and not is_constant_expression(first):
            inner = innermost(variable.type)
            is_storage = variable.storage is Storage.STORAGE_BUFFER or (
                isinstance(inner, Image) and inner.form.storage
            )
            self.require(needs.DYNAMIC_STORAGE_INDEX if is_storage else needs.DYNAMIC_SAMPLER_INDEX)
            if node.nonuniform:
                self.require(needs.DESCRIPTOR_INDEXING)
                return self.nonuniform_access("nonuniformEXT", node)
        if "[]" in (path := self.name(variable)):  # a sampler in an array of structs
            return path.replace("[]", f"[{self.text(first)}]"), POSTFIX
        text, binding = self.subscripts(node)
        return text.removeprefix("."), binding  # a block may have no instance name
