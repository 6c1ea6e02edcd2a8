"""What the ids of one function stand for while it is lifted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.nodes import Block, Node
from shadercc.ir.ops import Op
from shadercc.ir.types import (
    INT,
    VOID,
    Array,
    Foreign,
    Image,
    Kind,
    Opaque,
    Sampler,
    Scalar,
    Struct,
    Type,
    Value,
    contained,
)
from shadercc.ir.values import READ_ONLY_STORAGES, Constant, Storage, Variable, from_bits, zero
from shadercc.lift.addresses import address_of_part
from shadercc.lift.declarations.table import Declarations
from shadercc.lift.rules.patterns import fit
from shadercc.lift.rules.signatures import PAIRS, SIGNATURES
from shadercc.spirv.module import Instruction

Handler = Callable[["Frame", Instruction], Value | None]
Handlers = Mapping[str, Handler]


@dataclass(slots=True, eq=False, repr=False)
class Pointer:
    """A pointer, an image or a sampler. It becomes a place only where it is used. Nothing changes one."""

    root: Variable
    path: tuple[Value, ...] = ()
    nonuniform: bool = False
    sampler: "Pointer | None" = None  # what OpSampledImage paired this image with
    texel: tuple[Value, ...] = ()  # the coordinate and sample of OpImageTexelPointer

    @property
    def type(self) -> Type:
        type = self.root.type
        for index in self.path:
            type = part_type(type, index)
        return type


class Frame(Builder):
    instruction: Instruction  # the one being lifted; unlike `origin`, it is never None
    is_constant = False  # so it can have no variables

    def __init__(self, declarations: Declarations, block: Block) -> None:
        super().__init__(declarations.shader, block)
        self.declarations = declarations
        self.index = declarations.index
        self.values: dict[int, Value] = {}
        self.pointers: dict[int, Pointer] = {}
        self.phis: dict[int, Variable] = {}
        self.pointer_phis: dict[int, tuple[Pointer, dict[int, Variable]]] = {}  # with its indices by position
        self.returns: Type = VOID
        self._plain_types = declarations.plain_types

    def turn_to(self, instruction: Instruction) -> None:
        self.instruction = self.origin = instruction

    def run(self, instruction: Instruction, handlers: Handlers) -> Value | None:
        self.instruction = self.origin = instruction
        handler = handlers.get(instruction.name)
        if handler is None:
            raise instruction.unsupported(f"{instruction.name} is not translated; only 'spirv' keeps it")
        if instruction.name in SIGNATURES:
            self.check_types(instruction.name, SIGNATURES[instruction.name], instruction.words)
        return handler(self, instruction)

    def check_types(self, name: str, signature: str, ids: Sequence[int]) -> None:
        """Checks the current instruction against its signature, before anything relies on its operands."""
        instruction, fitting = self.instruction, self.declarations.fitting
        key = (name, instruction.type_id, *map(self.index.type_ids.get, ids))
        if key in fitting:
            return
        results = parts = [self.result_type()] if instruction.entry.has_type else []
        if name in PAIRS and isinstance(results[0], Struct):
            parts = [each.type for each in results[0].members]
        patterns = signature.split()[len(parts) :]
        operands = [self._declared_type(id) for id, each in zip(ids, patterns, strict=False) if each != "_"]
        if len(parts) != len(results) + (name in PAIRS) or not fit(signature, (*parts, *operands)):
            given, taken = (" and ".join(map(str, each)) for each in (results, operands))
            action = f"give {given}{taken and ' from '}{taken}" if given else f"take {taken}"
            raise instruction.error(f"{name} cannot {action}")
        fitting.add(key)

    def _declared_type(self, id: int) -> Type:
        definition = self.index.definition(id, self.instruction)
        if not definition.type_id:
            raise self.instruction.error(
                f"{self.instruction.name} needs a value, not the result of {definition.name}"
            )
        return self.type(definition.type_id)

    def require(self, found: Type, wanted: Type, what: str) -> None:
        if found is not wanted:
            raise self.instruction.error(f"{what} of {self.instruction.name} must be {wanted}, not {found}")

    def require_like(self, found: Type, pattern: str, what: str) -> None:
        if not fit(pattern, (found,)):
            raise self.instruction.error(f"{what} of {self.instruction.name} cannot be {found}")

    def lift(self, instruction: Instruction, handlers: Handlers) -> None:
        start, id = len(self.block), instruction.id
        value = self.run(instruction, handlers)
        if value is None or not id:
            return
        if value.type is not self._plain_types.get(instruction.type_id):
            self._check_result(value)
        if value.type is not VOID:
            self.values[id] = value
        if id in self.index.annotated:
            self.index.refuse_strange_decoration(id)
            if len(self.block) > start and value is self.block[-1]:
                node, decorations = self.block[-1], self.index.decorations(id)
                node.name = self.index.name(id)
                node.relaxed |= "RelaxedPrecision" in decorations
                node.precise = "NoContraction" in decorations and node.type.kind is Kind.FLOAT

    def _check_result(self, value: Value) -> None:
        if self.instruction.name != "OpConvertUToAccelerationStructureKHR":  # which stays an address
            self.require(self.result_type(), value.type, "the result type")

    def type(self, id: int) -> Type:
        """Returns the type of a value or a local variable."""
        if id not in self._plain_types:
            self._plain_types[id] = self.plain(self.declarations.type(id, self.instruction))
        return self._plain_types[id]

    def plain(self, type: Type) -> Type:
        if type in self.declarations.value_types:
            return type
        for each in contained(type):
            if isinstance(each, Foreign):
                raise self.instruction.unsupported(
                    f"the type {each} is not translated; only 'spirv' keeps it"
                )
            if isinstance(each, Array) and not each.count:
                raise self.instruction.error(
                    f"{self.instruction.name} cannot hold an array of no fixed length"
                )
            if isinstance(each, (Image, Sampler, Opaque)):
                cause = "images and samplers cannot be copied or chosen between at run time"
                raise self.instruction.unsupported(
                    f"{cause}; run spirv-opt --legalize-hlsl on the module first"
                )
        self.declarations.value_types.add(type)
        return type

    def result_type(self) -> Type:
        id = self.instruction.type_id
        return self._plain_types[id] if id in self._plain_types else self.type(id)

    def value(self, id: int) -> Value:
        value = self.values.get(id)
        if value is not None:
            return value
        if id in self.phis:
            # Only an edge into the phi's block writes the variable, so it is current wherever it is used.
            return self.load(self.phis[id])
        if id in self.pointers and self.pointers[id].root.storage is Storage.DEVICE_MEMORY:
            memory, (address, *path) = self.pointers[id].root, self.pointers[id].path
            return address_of_part(self, address, memory.type.element, path)
        if self.is_pointer(id):
            raise self.instruction.unsupported(
                f"{self.instruction.name} on a pointer, image or sampler is not translated"
            )
        value = self.values[id] = self.declarations.constant(id, self.instruction)
        self.plain(value.type)
        return value

    def operands(self, start: int = 0) -> list[Value]:
        ids = self.instruction.words[start:]
        if not self.phis:
            return [self.value(id) for id in ids]
        values = {id: self.value(id) for id in dict.fromkeys(ids)}  # one load for a phi that is repeated
        return [values[id] for id in ids]

    def number(self, id: int, what: str) -> int:
        value = self.value(id)
        self.require_like(value.type, "int", what)
        if not isinstance(value, Constant):
            raise self.instruction.unsupported(
                f"{what} must be a constant; fix it with the option 'constants'"
            )
        return value.bits

    def is_pointer(self, id: int) -> bool:
        """Returns whether an id is a pointer. A device address is not one until it is dereferenced."""
        is_known = id in self.pointers or id in self.pointer_phis
        return is_known or "Variable" in self.index.definition(id, self.instruction).name

    def is_address(self, id: int) -> bool:
        return self.declarations.is_address(self.index.definition(id, self.instruction).type_id)

    def at_address(self, address: Value, type_id: int) -> Pointer:
        memory, is_wrapped = self.declarations.memory(type_id, self.instruction)
        return Pointer(memory, (address, *[zero(INT)] * is_wrapped))

    def pointer(self, id: int) -> Pointer:
        if id in self.pointer_phis:
            like, variables = self.pointer_phis[id]
            path = (
                self.load(variables[at]) if at in variables else each for at, each in enumerate(like.path)
            )
            return replace(like, path=tuple(path), nonuniform=True)
        if id not in self.pointers:
            if self.is_address(id):
                return self.at_address(self.value(id), self.index.definitions[id].type_id)
            if id not in self.index.globals or not self.is_pointer(id):
                raise self.instruction.error(
                    f"an operand of {self.instruction.name} is not a pointer that is in scope"
                )
            variable = self.declarations.variable(id, self.instruction)
            for each in contained(variable.type):
                if isinstance(each, Foreign):
                    self.plain(each)
            self.pointers[id] = Pointer(variable)
        return self.pointers[id]

    def whole(self, id: int, *storages: Storage) -> Variable:
        pointer = self.pointer(id)
        if pointer.path or pointer.root.storage not in storages:
            raise self.instruction.error(
                f"{self.instruction.name} needs a whole variable of {storages[0]} storage"
            )
        return pointer.root

    def writable(self, pointer: Pointer) -> Pointer:
        if pointer.root.storage in READ_ONLY_STORAGES:
            raise self.instruction.error(
                f"{self.instruction.name} cannot write to {pointer.root.storage} storage"
            )
        return pointer

    def derive(self, pointer: Pointer) -> None:
        """Makes the current instruction's result stand for a pointer."""
        if "NonUniform" in self.index.decorations(self.instruction.id):
            pointer = replace(pointer, nonuniform=True)
        self.pointers[self.instruction.id] = pointer

    def place(self, pointer: Pointer) -> Value:
        if not pointer.path:
            return pointer.root
        varies = pointer.nonuniform and not isinstance(pointer.path[0], Constant)
        return self.access(
            pointer.root, *pointer.path, nonuniform=varies and pointer.root.is_descriptor_array
        )

    def subscript(self, type: Type, index: Value) -> Value:
        """Converts an index to 32 bits. A constant one is clamped, since compilers reject it out of range."""
        if type.element is type and not isinstance(type, Struct):
            raise self.instruction.error(f"{self.instruction.name} indexes into {type}, which has no parts")
        if not (isinstance(index.type, Scalar) and index.type.is_integer):
            raise self.instruction.error(
                f"an index of {self.instruction.name} must be an integer, not {index.type}"
            )
        if isinstance(type, Struct) and not (isinstance(index, Constant) and index.bits < type.count):
            raise self.instruction.error(
                f"a member of {type} must be chosen by a constant below {type.count}"
            )
        if not isinstance(index, Constant):
            return index if index.type.width == 32 else self.convert(self.as_kind(index, Kind.SINT), INT)
        is_open = isinstance(type, Array) and (type.specialised is not None or not type.count)
        return from_bits(INT, max(0, min(index.integer, 2**31 - 1 if is_open else type.count - 1)))

    def with_output(self, op: Op, result: Type, output: Type, *args: Value) -> tuple[Value, Value]:
        """Builds an operation that writes its second result to a place, and returns both results."""
        variable = self.local(output)
        return self.add(Node(result, op, [*args, variable], self.instruction)), self.load(variable)
