"""Generates, as SPIR-V assembly, the other shaders that a run needs beside the one under test."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from shadercc.api import Module, loads
from shadercc.reflect.model import DataType, StageVariable
from shadercc.verify.inputs import Inputs, uses_point_coordinates
from shadercc.verify.scenario import WIDTH, Array, Texture, record_size

# One triangle over the whole framebuffer. Its w varies, so that perspective correction shows.
CORNERS = np.array([[-1, -1, 0.25, 1], [6, -2, 1.5, 2], [-1, 3, 0.5, 1]], "f4")
MIDDLE = (0, 0, 0.5, 1)
_SCALARS = {"float32": "OpTypeFloat 32", "int32": "OpTypeInt 32 1", "uint32": "OpTypeInt 32 0"}
_DECORATIONS = {"flat": "Flat", "noperspective": "NoPerspective", "centroid": "Centroid", "sample": "Sample"}
_INT, _UINT = DataType("int32"), DataType("uint32")


class _AssemblyBuilder:
    def __init__(self) -> None:
        self.capabilities = {"Shader"}
        self.interface: list[str] = []
        self.annotations: list[str] = []
        self.declarations: dict[str, str] = {}
        self.variables: list[str] = []
        self.code: list[str] = []

    def declare(self, definition: str) -> str:
        return self.declarations.setdefault(definition, f"%d{len(self.declarations)}")

    def type(self, type: DataType) -> str:
        if not (dimensions := shape(type)):
            return self.declare(_SCALARS[type.scalar])
        part = self.type(_element_type(type))
        if type.array:
            return self.declare(f"OpTypeArray {part} {self.index(dimensions[0])}")
        return self.declare(f"OpType{'Matrix' if type.columns > 1 else 'Vector'} {part} {dimensions[0]}")

    def index(self, number: int) -> str:
        return self.declare(f"OpConstant {self.type(_INT)} {number}")

    def constant(self, type: DataType, values: Array) -> str:
        if not shape(type):
            return self.declare(f"OpConstant {self.type(type)} {values}")
        parts = " ".join(self.constant(_element_type(type), each) for each in values)
        return self.declare(f"OpConstantComposite {self.type(type)} {parts}")

    def variable(
        self, storage: str, type: str, decorations: Sequence[str] = (), initializer: str = ""
    ) -> str:
        name, pointer = f"%v{len(self.variables)}", self.declare(f"OpTypePointer {storage} {type}")
        self.variables.append(f"{name} = OpVariable {pointer} {storage} {initializer}")
        self.annotations += (f"OpDecorate {name} {each}" for each in decorations)
        self.interface += [name] * (storage in ("Input", "Output"))
        return name

    def value(self, opcode: str, type: str, *operands: object) -> str:
        self.code.append(f"%r{len(self.code)} = {opcode} {type} {' '.join(map(str, operands))}")
        return f"%r{len(self.code) - 1}"

    def element(self, storage: str, type: DataType, variable: str, *indices: str) -> str:
        return self.value(
            "OpAccessChain", self.declare(f"OpTypePointer {storage} {self.type(type)}"), variable, *indices
        )

    def buffer(self, element: DataType, stride: int, descriptor_set: int) -> str:
        """Declares a storage buffer at binding 0 that holds a run-time array."""
        array = self.declare(f"OpTypeRuntimeArray {self.type(element)}")
        block = self.declare(f"OpTypeStruct {array}")
        self.annotations.append(f"OpDecorate {array} ArrayStride {stride}")
        self.annotations.append(f"OpDecorate {block} Block OpMemberDecorate {block} 0 Offset 0")
        return self.variable("StorageBuffer", block, [f"DescriptorSet {descriptor_set}", "Binding 0"])

    def builtin_integer(self, name: str) -> str:
        integer = self.type(_INT)
        return self.value("OpLoad", integer, self.variable("Input", integer, [f"BuiltIn {name}"]))

    def module(self, model: str, *modes: str) -> Module:
        void = self.declare("OpTypeVoid")
        signature = self.declare(f"OpTypeFunction {void}")
        lines = [
            *(f"OpCapability {each}" for each in sorted(self.capabilities)),
            "OpMemoryModel Logical GLSL450",
            f'OpEntryPoint {model} %main "main" {" ".join(self.interface)}',
            *(f"OpExecutionMode %main {mode}" for mode in modes),
            *self.annotations,
            *(f"{name} = {definition}" for definition, name in self.declarations.items()),
            *self.variables,
            f"%main = OpFunction {void} None {signature} %start = OpLabel",
            *self.code,
            "OpReturn OpFunctionEnd",
        ]
        return loads("\n".join(lines), file=f"<{model} shader of the verifier>")


def shape(type: DataType) -> tuple[int, ...]:
    return (*type.array, *(count for count in (type.columns, type.components) if count > 1))


def _element_type(type: DataType) -> DataType:
    if type.array:
        return DataType(type.scalar, type.components, type.columns, type.array[1:])
    return DataType(type.scalar, type.components if type.columns > 1 else 1)


def _array(type: DataType, count: int) -> DataType:
    return DataType(type.scalar, type.components, type.columns, (count, *type.array))


def _interface_decorations(assembly: _AssemblyBuilder, variable: StageVariable) -> Iterator[str]:
    if variable.builtin:
        assembly.capabilities |= {variable.builtin} & {"ClipDistance", "CullDistance"}
        yield f"BuiltIn {variable.builtin}"
        return
    yield f"Location {variable.location}"
    if variable.component:
        yield f"Component {variable.component}"


def feeder(fragment_inputs: Sequence[StageVariable], inputs: Inputs) -> Module:
    """Makes a vertex shader that gives each input of a fragment shader seeded values."""
    assembly = _AssemblyBuilder()
    vertex = assembly.builtin_integer("VertexIndex")

    def feed(type: DataType, corners: Array, decorations: Sequence[str]) -> None:
        table = _array(type, 3)
        source = assembly.variable(
            "Private", assembly.type(table), initializer=assembly.constant(table, corners)
        )
        value = assembly.value(
            "OpLoad", assembly.type(type), assembly.element("Private", type, source, vertex)
        )
        assembly.code.append(
            f"OpStore {assembly.variable('Output', assembly.type(type), decorations)} {value}"
        )

    is_point = uses_point_coordinates(fragment_inputs)
    feed(DataType("float32", 4), np.array([MIDDLE] * 3) if is_point else CORNERS, ["BuiltIn Position"])
    if is_point:
        feed(DataType("float32"), np.full(3, WIDTH), ["BuiltIn PointSize"])
    for variable in fragment_inputs:
        if variable.builtin not in (None, "ClipDistance", "CullDistance"):
            continue
        corners = inputs.varyings(variable.type.scalar, (3, *shape(variable.type)))
        if variable.builtin:
            corners = np.abs(corners)  # clips nothing
        elif variable.interpolation == "flat" or variable.type.scalar != "float32":
            corners[1:] = corners[0]  # the APIs disagree on which vertex provides it
        if variable.sampling == "sample":
            assembly.capabilities.add("SampleRateShading")
        qualifiers = [
            _DECORATIONS[each] for each in (variable.interpolation, variable.sampling) if each in _DECORATIONS
        ]
        feed(variable.type, corners, [*_interface_decorations(assembly, variable), *qualifiers])
    return assembly.module("Vertex")


def recorder(vertex_outputs: Sequence[StageVariable], descriptor_set: int) -> Module:
    """Makes a geometry shader that writes each point's outputs to a buffer, one word per component."""
    assembly = _AssemblyBuilder()
    assembly.capabilities |= {"Geometry", "GeometryPointSize"}
    record = assembly.buffer(_UINT, 4, descriptor_set)
    integer, size = assembly.type(_INT), record_size(vertex_outputs)
    point = assembly.builtin_integer("PrimitiveId")
    at = assembly.value("OpIMul", integer, point, assembly.index(size))
    for variable in vertex_outputs:
        scalar = DataType(variable.type.scalar)
        source = assembly.variable(
            "Input", assembly.type(_array(variable.type, 1)), list(_interface_decorations(assembly, variable))
        )
        for path in product(*map(range, (1, *shape(variable.type)))):
            value = assembly.value(
                "OpLoad",
                assembly.type(scalar),
                assembly.element("Input", scalar, source, *map(assembly.index, path)),
            )
            bits = value if scalar == _UINT else assembly.value("OpBitcast", assembly.type(_UINT), value)
            word = assembly.element("StorageBuffer", _UINT, record, assembly.index(0), at)
            assembly.code.append(f"OpStore {word} {bits}")
            at = assembly.value("OpIAdd", integer, at, assembly.index(1))
    return assembly.module("Geometry", "InputPoints", "OutputPoints", "OutputVertices 1", "Invocations 1")


def sample_writer(texture: Texture) -> Module:
    """Makes a compute shader that fills a multisampled image, since no API can upload to one.

    It takes the texels in binding 0 and the image in binding 1, and needs one workgroup.
    """
    assembly, scalar = _AssemblyBuilder(), texture.info.scalar
    assembly.capabilities |= {"StorageImageMultisample", "ImageMSArray"}
    texel, integer = DataType(scalar, 4), assembly.type(_INT)
    texels = assembly.buffer(texel, 16, 0)
    form = f"2D 0 {int(texture.info.arrayed)} 1 2 {texture.format.name}"
    image_type = assembly.declare(f"OpTypeImage {assembly.type(DataType(scalar))} {form}")
    image = assembly.variable("UniformConstant", image_type, ["DescriptorSet 0", "Binding 1"])
    rest = index = assembly.builtin_integer("LocalInvocationIndex")
    parts = []
    for count in texture.levels[0].shape[3::-1]:
        parts.append(assembly.value("OpSMod", integer, rest, assembly.index(count)))
        rest = assembly.value("OpSDiv", integer, rest, assembly.index(count))
    x, y, sample, layer = parts
    where = assembly.value("OpCompositeConstruct", assembly.type(DataType("int32", 3)), x, y, layer)
    value = assembly.value(
        "OpLoad",
        assembly.type(texel),
        assembly.element("StorageBuffer", texel, texels, assembly.index(0), index),
    )
    assembly.code.append(
        f"OpImageWrite {assembly.value('OpLoad', image_type, image)} {where} {value} Sample {sample}"
    )
    return assembly.module("GLCompute", f"LocalSize {texture.levels[0].size // 4} 1 1")
