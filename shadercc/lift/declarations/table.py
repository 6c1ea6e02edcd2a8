"""Types, constants and global variables, each lifted when it is first needed."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from shadercc.ir import types
from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader
from shadercc.ir.types import Member, Type, Value, Varying
from shadercc.ir.values import Storage, Variable
from shadercc.lift.declarations.decorations import shared_qualifiers, strides_of
from shadercc.lift.declarations.sizes import Sizes
from shadercc.lift.declarations.varyings import varying_of
from shadercc.lift.index import Index
from shadercc.spirv.grammar import name_of
from shadercc.spirv.limits import MAX_CONSTANT_DEPTH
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


class Lifters(NamedTuple):
    """The functions that lift one declaration. Each asks `Declarations` for those that it depends on."""

    type: Callable[["Declarations", Instruction], Type]
    constant: Callable[["Declarations", Instruction], Value]
    variable: Callable[["Declarations", Instruction], Variable]


class Declarations:
    def __init__(self, index: Index, shader: Shader, lifters: Lifters) -> None:
        self._lifters = lifters
        self.index = index
        self.shader = shader
        self.types: dict[int, Type] = {}
        self.plain_types: dict[int, Type] = {}  # those that a value may have, once checked
        self.value_types: set[Type] = set()  # the same, with those of constants and local variables
        self.structs: set[Type] = set()
        self.constants: dict[int, Value] = {}
        self.variables: dict[int, Variable] = {}
        self.added: list[Variable] = []  # globals that the module does not have as such
        self.sizes = Sizes()
        self.fitting: set[tuple[object, ...]] = set()  # instructions with their types, once checked
        self.nesting = 0  # of what is being lifted
        self._memories: dict[int, Variable] = {}
        self._unfinished: set[int] = set()

    def type(self, id: int, user: Instruction) -> Type:
        return self.types.get(id) or self._lift(self.types, self._lifters.type, id, user)

    def constant(self, id: int, user: Instruction) -> Value:
        return self.constants.get(id) or self._lift(self.constants, self._lifters.constant, id, user)

    def variable(self, id: int, user: Instruction) -> Variable:
        return self.variables.get(id) or self._lift(self.variables, self._lifters.variable, id, user)

    def add(self, variable: Variable) -> Variable:
        self.added.append(variable)
        return variable

    def builtin(self, name: str, type: Type, user: Instruction) -> Variable:
        """Returns a built-in input, which the module need not declare.

        The module's own may differ in signedness.
        """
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
        """Returns all memory as this type sees it, and whether its blocks only wrap what is pointed to."""
        id, type = self.index.definitions[pointer_type].words[1], self.pointee(pointer_type, user)
        if isinstance(types.innermost(type), types.Matrix):
            raise user.unsupported(
                "a pointer to a matrix does not tell its layout; point to a struct with it"
            )
        if id not in self._memories:
            self.shader.note(Feature.DEVICE_ADDRESSES, user)
            wrapper = types.Struct("", (Member("value", type, 0, strides_of(self.index, id, {})),))
            block = type if isinstance(type, types.Struct) else wrapper
            memory = Variable(types.array(block, 0), Storage.DEVICE_MEMORY, user, name=block.name)
            memory.qualifiers = shared_qualifiers(block) - {"readonly", "writeonly", "restrict"}
            self._memories[id] = self.add(memory)
        return self._memories[id], not isinstance(type, types.Struct)

    def pointee(self, id: int, user: Instruction) -> Type:
        pointer = self.index.definition(id, user)
        if pointer.name != "OpTypePointer":
            raise user.error(f"the type of {user.name} must be a pointer type")
        return self.type(pointer.words[1], pointer)

    def storage(self, variable: Instruction) -> Storage | None:
        """Returns a variable's storage, or None if it is no variable or the IR has no such storage."""
        is_variable = variable.name == "OpVariable"
        return _STORAGES.get(name_of("StorageClass", variable.words[0])) if is_variable else None

    def _lift(
        self,
        lifted: dict[int, _Lifted],
        lift: Callable[["Declarations", Instruction], _Lifted],
        id: int,
        user: Instruction,
    ) -> _Lifted:
        definition = self.index.definition(id, user)
        if id in self._unfinished:
            raise definition.error(f"{definition.name} depends on itself")
        if len(self._unfinished) > MAX_CONSTANT_DEPTH:
            raise user.error(f"types and constants depend on each other more than {MAX_CONSTANT_DEPTH} deep")
        self._unfinished.add(id)
        lifted[id] = lift(self, definition)
        self._unfinished.remove(id)
        return lifted[id]
