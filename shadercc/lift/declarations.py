"""Types, constants and global variables, each lifted when it is first needed."""

from collections.abc import Callable
from typing import TypeVar

from shadercc.ir import types
from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader
from shadercc.ir.types import Dimension, Foreign, ImageForm, Kind, Member, Strides, Type, Varying
from shadercc.ir.values import RESOURCE_STORAGES, Constant, Resource, SpecConstant, Storage, Value, Variable
from shadercc.lift.constants import lift_constant
from shadercc.lift.index import Decorations, Index
from shadercc.lift.patterns import fit
from shadercc.lift.sizes import Sizes
from shadercc.lift.varyings import fit_to_stage, number, varying_of
from shadercc.spirv.grammar import name_of
from shadercc.spirv.limits import MAX_CONSTANT_DEPTH, MAX_DESCRIPTORS, MAX_INTERFACE_SCALARS
from shadercc.spirv.module import Instruction

_Lifted = TypeVar("_Lifted")

_STORAGES = {
    "UniformConstant": Storage.HANDLE,
    "Input": Storage.INPUT,
    "Output": Storage.OUTPUT,
    "Uniform": Storage.UNIFORM_BUFFER,
    "StorageBuffer": Storage.STORAGE_BUFFER,
    "PushConstant": Storage.PUSH_CONSTANTS,
    "Workgroup": Storage.WORKGROUP,
    "Private": Storage.PRIVATE,
    "TaskPayloadWorkgroupEXT": Storage.TASK_PAYLOAD,
    "RayPayloadKHR": Storage.RAY_PAYLOAD,
    "IncomingRayPayloadKHR": Storage.INCOMING_RAY_PAYLOAD,
    "CallableDataKHR": Storage.CALLABLE_DATA,
    "IncomingCallableDataKHR": Storage.INCOMING_CALLABLE_DATA,
    "HitAttributeKHR": Storage.HIT_ATTRIBUTE,
    "ShaderRecordBufferKHR": Storage.SHADER_RECORD,
}
_DIMENSIONS = {
    "1D": Dimension.D1,
    "2D": Dimension.D2,
    "3D": Dimension.D3,
    "Cube": Dimension.CUBE,
    "Buffer": Dimension.BUFFER,
    "SubpassData": Dimension.SUBPASS,
}
_QUALIFIERS = {
    "NonWritable": "readonly",
    "NonReadable": "writeonly",
    "Coherent": "coherent",
    "Volatile": "volatile",
    "Restrict": "restrict",
}


class Declarations:
    def __init__(self, index: Index, shader: Shader) -> None:
        self.index = index
        self.shader = shader
        self.types: dict[int, Type] = {}
        self.constants: dict[int, Value] = {}
        self.variables: dict[int, Variable] = {}
        self.added: list[Variable] = []  # globals that the module does not have as such
        self.sizes = Sizes()
        self.fitting: set[tuple[object, ...]] = set()  # instructions with their types, once checked
        self.nesting = 0  # of what is being lifted
        self._memories: dict[int, Variable] = {}
        self._unfinished: set[int] = set()

    def type(self, id: int, user: Instruction) -> Type:
        return self.types.get(id) or self._lift(self.types, self._type, id, user)

    def constant(self, id: int, user: Instruction) -> Value:
        return self.constants.get(id) or self._lift(self.constants, self._constant, id, user)

    def variable(self, id: int, user: Instruction) -> Variable:
        return self.variables.get(id) or self._lift(self.variables, self._variable, id, user)

    def add(self, variable: Variable) -> Variable:
        self.added.append(variable)
        return variable

    def builtin(self, name: str, type: Type, user: Instruction) -> Variable:
        """An input that the module need not declare. Its own may differ in signedness."""
        for id, each in self.index.globals.items():
            if (
                each.name == "OpVariable"
                and varying_of(self.index.decorations(id), self.shader).builtin == name
            ):
                return self.variable(id, user)
        own = (each for each in self.added if each.varying.builtin == name)
        return next(own, None) or self.add(Variable(type, Storage.INPUT, user, varying=Varying(builtin=name)))

    def is_address(self, type_id: int) -> bool:
        type = self.index.definitions.get(type_id)
        is_pointer = type is not None and type.name == "OpTypePointer"
        return bool(type and is_pointer and name_of("StorageClass", type.words[0]) == "PhysicalStorageBuffer")

    def memory(self, pointer_type: int, user: Instruction) -> tuple[Variable, bool]:
        """All memory as this type sees it, and whether its blocks only wrap what is pointed to."""
        id, type = self.index.definitions[pointer_type].words[1], self.pointee(pointer_type, user)
        if isinstance(types.innermost(type), types.Matrix):
            raise user.unsupported(
                "a pointer to a matrix does not tell its layout; point to a struct with it"
            )
        if id not in self._memories:
            self.shader.note(Feature.DEVICE_ADDRESSES, user)
            wrapper = types.Struct("", (Member("value", type, 0, self._strides(id, {})),))
            block = type if isinstance(type, types.Struct) else wrapper
            memory = Variable(types.array(block, 0), Storage.DEVICE_MEMORY, user, name=block.name)
            memory.qualifiers = _shared_qualifiers(block) - {"readonly", "writeonly", "restrict"}
            self._memories[id] = self.add(memory)
        return self._memories[id], not isinstance(type, types.Struct)

    def pointee(self, id: int, user: Instruction) -> Type:
        pointer = self.index.definition(id, user)
        if pointer.name != "OpTypePointer":
            raise user.error(f"the type of {user.name} must be a pointer type")
        return self.type(pointer.words[1], pointer)

    def storage(self, variable: Instruction) -> Storage | None:
        """None for what is not a variable, or lives where the IR has no name for."""
        is_variable = variable.name == "OpVariable"
        return _STORAGES.get(name_of("StorageClass", variable.words[0])) if is_variable else None

    def _lift(
        self, lifted: dict[int, _Lifted], lift: Callable[[Instruction], _Lifted], id: int, user: Instruction
    ) -> _Lifted:
        definition = self.index.definition(id, user)
        if id in self._unfinished:
            raise definition.error(f"{definition.name} depends on itself")
        if len(self._unfinished) > MAX_CONSTANT_DEPTH:
            raise user.error(f"types and constants depend on each other more than {MAX_CONSTANT_DEPTH} deep")
        self._unfinished.add(id)
        lifted[id] = lift(definition)
        self._unfinished.remove(id)
        return lifted[id]

    def _constant(self, instruction: Instruction) -> Value:
        return lift_constant(self, instruction)

    def _type(self, instruction: Instruction) -> Type:
        words = instruction.words
        match instruction.name:
            case "OpTypeVoid":
                return types.VOID
            case "OpTypeBool":
                return types.BOOL
            case "OpTypeInt" if words[0] in (8, 16, 32, 64):
                return types.scalar(Kind.SINT if words[1] else Kind.UINT, words[0])
            case "OpTypeFloat" if len(words) > 1:
                return Foreign(name_of("FPEncoding", words[1]), words[0])
            case "OpTypeFloat":
                return types.scalar(Kind.FLOAT, words[0])
            case "OpTypeVector" | "OpTypeMatrix":
                return self._numbers(instruction)
            case "OpTypeArray":
                return self.sizes.check_type(self._array(instruction), instruction)
            case "OpTypeRuntimeArray":
                return self.sizes.check_type(types.array(self._part(words[0], instruction), 0), instruction)
            case "OpTypeStruct":
                members = tuple(self._member(instruction, position) for position in range(len(words)))
                return self.sizes.check_type(
                    types.Struct(self.index.name(instruction.id), members), instruction
                )
            case "OpTypeImage":
                return self._image(instruction)
            case "OpTypeSampledImage":
                image = self.type(words[0], instruction)
                if not isinstance(image, types.Image | Foreign):
                    raise instruction.error(f"OpTypeSampledImage needs an image, not {image}")
                return (
                    image if isinstance(image, Foreign) else types.image(image.form._replace(combined=True))
                )
            case "OpTypeSampler":
                return types.SAMPLER
            case "OpTypePointer":
                return types.UVEC2 if self.is_address(instruction.id) else Foreign("variable pointer")
            case "OpTypeAccelerationStructureKHR":
                return types.ACCELERATION_STRUCTURE
            case "OpTypeRayQueryKHR":
                return types.RAY_QUERY
        if not instruction.name.startswith("OpType"):
            raise instruction.error(f"the result of {instruction.name} is used as a type")
        return Foreign(instruction.name.removeprefix("OpType"))

    def _numbers(self, instruction: Instruction) -> Type:
        element, count = self.type(instruction.words[0], instruction), instruction.words[1]
        if isinstance(element, Foreign) or count > 4:
            return Foreign(f"vector of {count} {element}", element.width * count)
        is_vector = instruction.name == "OpTypeVector"
        is_column = isinstance(element, types.Vector) and element.kind is Kind.FLOAT
        if count < 2 or not (isinstance(element, types.Scalar) if is_vector else is_column):
            raise instruction.error(f"{instruction.name} cannot be made of {count} of {element}")
        return types.vector(element, count) if is_vector else types.matrix(element, count)

    def _part(self, id: int, user: Instruction) -> Type:
        type = self.type(id, user)
        if type is types.VOID:
            raise user.error(f"{user.name} cannot hold void")
        return type

    def _array(self, instruction: Instruction) -> types.Array:
        element, length = (
            self._part(instruction.words[0], instruction),
            self.constant(instruction.words[1], instruction),
        )
        specialised = length if isinstance(length, SpecConstant) else None
        default = specialised.default if specialised else length
        if not isinstance(default, Constant) or not fit("int", (default.type,)) or default.integer < 1:
            raise instruction.error("the length of an array must be a positive integer constant")
        return types.array(element, default.integer, specialised)

    def _member(self, struct: Instruction, position: int) -> Member:
        id, decorations = struct.words[position], self.index.decorations((struct.id, position))
        return Member(
            self.index.name((struct.id, position)),
            self._part(id, struct),
            number(decorations, "Offset"),
            self._strides(id, decorations),
            "RelaxedPrecision" in decorations,
            _qualifiers(decorations),
            varying_of(decorations, self.shader),
            is_address=self.is_address(self._arrays(id)[-1].id),
        )

    def _arrays(self, id: int) -> list[Instruction]:
        """A type's arrays, outermost first, and last what they hold."""
        found = [self.index.definitions[id]]
        while found[-1].name in ("OpTypeArray", "OpTypeRuntimeArray"):
            found.append(self.index.definitions[found[-1].words[0]])
        return found

    def _strides(self, id: int, decorations: Decorations) -> Strides:
        *arrays, inner = self._arrays(id)
        strides = tuple(number(self.index.decorations(each.id), "ArrayStride") or 0 for each in arrays)
        if inner.name != "OpTypeMatrix":
            return Strides(strides)
        return Strides(strides, number(decorations, "MatrixStride") or 0, "RowMajor" in decorations)

    def _image(self, instruction: Instruction) -> Type:
        component, dimension, _depth, arrayed, multisampled, sampled, format, *_ = instruction.words
        dimension_name = name_of("Dim", dimension)
        if dimension_name not in _DIMENSIONS:
            return Foreign(f"{dimension_name} image")
        form = ImageForm(
            _DIMENSIONS[dimension_name],
            self.type(component, instruction),
            bool(arrayed),
            bool(multisampled),
            storage=sampled == 2 and dimension_name != "SubpassData",
            format=name_of("ImageFormat", format) if format and sampled == 2 else "",
        )
        if form.component is types.VOID or isinstance(form.component, Foreign):
            return Foreign(f"image of {form.component}")
        if not fit("number", (form.component,)):
            raise instruction.error(f"an image cannot have components of {form.component}")
        if (form.multisampled and form.dimension not in (Dimension.D2, Dimension.SUBPASS)) or (
            form.arrayed and form.dimension in (Dimension.D3, Dimension.BUFFER)
        ):
            raise instruction.error(f"a {dimension_name} image cannot be arrayed or multisampled like this")
        return types.image(form)

    def _variable(self, instruction: Instruction) -> Variable:
        storage = self.storage(instruction)
        if storage is None:
            is_variable = instruction.name == "OpVariable"
            what = (
                f"{name_of('StorageClass', instruction.words[0])} storage"
                if is_variable
                else instruction.name
            )
            raise instruction.unsupported(f"{what} is not translated; only 'spirv' keeps it")
        type = self.pointee(instruction.type_id, instruction)
        if type is types.VOID:
            raise instruction.error("a global variable cannot hold void")
        block = self._block_decorations(instruction)
        if "BufferBlock" in block:
            storage = Storage.STORAGE_BUFFER
        decorations = self.index.decorations(instruction.id)
        variable = Variable(type, storage, instruction, name=self.index.name(instruction.id))
        variable.relaxed = "RelaxedPrecision" in decorations
        variable.varying = varying_of(decorations, self.shader)
        if storage in (Storage.INPUT, Storage.OUTPUT):
            fit_to_stage(variable, self.shader)
        variable.qualifiers = _qualifiers(decorations) | _shared_qualifiers(types.innermost(type))
        if len(instruction.words) > 1:
            variable.initializer = self.constant(instruction.words[1], instruction)
            if variable.initializer.type is not type:
                raise instruction.error(f"a variable of {type} cannot start as {variable.initializer.type}")
        _check_size(variable, instruction)
        if storage in RESOURCE_STORAGES:
            slot = (number(decorations, name) or 0 for name in ("DescriptorSet", "Binding"))
            attachment = number(decorations, "InputAttachmentIndex")
            variable.resource = Resource(
                variable.name,
                type,
                storage,
                next(slot),
                next(slot),
                attachment,
                "readonly" in variable.qualifiers,
                instruction.id,
                tuple(filter(None, (variable.name, getattr(types.innermost(type), "name", "")))),
            )
        return variable

    def is_block(self, variable: Variable) -> bool:
        return variable.origin is not None and "Block" in self._block_decorations(variable.origin)

    def _block_decorations(self, variable: Instruction) -> Decorations:
        pointee = self.index.definitions[variable.type_id].words[1]
        return self.index.decorations(self._arrays(pointee)[-1].id)


def _check_size(variable: Variable, origin: Instruction) -> None:
    """Targets take these apart, or give each part a number."""
    if variable.is_descriptor_array and types.element_count(variable.type) > MAX_DESCRIPTORS:
        raise origin.error(f"an array cannot have more than {MAX_DESCRIPTORS:,} descriptors")
    is_interface = variable.storage in (Storage.INPUT, Storage.OUTPUT, Storage.PUSH_CONSTANTS)
    if is_interface and variable.type.scalars > MAX_INTERFACE_SCALARS:
        raise origin.error(f"this {variable.storage} variable has over {MAX_INTERFACE_SCALARS:,} scalars")


def _qualifiers(decorations: Decorations) -> frozenset[str]:
    return frozenset(_QUALIFIERS[name] for name in decorations if name in _QUALIFIERS)


def _shared_qualifiers(type: Type) -> frozenset[str]:
    """A promise holds for a block if every member makes it; a demand, if any does."""
    each = [member.qualifiers for member in type.members] if isinstance(type, types.Struct) else []
    demands = {name for name in ("coherent", "volatile") if any(name in names for names in each)}
    return frozenset.intersection(*each) | demands if each else frozenset()
