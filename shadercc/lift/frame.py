"""What the ids of one function stand for while it is lifted."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.nodes import Block, Node
from shadercc.ir.ops import Op
from shadercc.ir.types import (
    INT,
    UINT64,
    UVEC2,
    Array,
    Foreign,
    Image,
    Kind,
    Matrix,
    Opaque,
    Sampler,
    Strides,
    Struct,
    Type,
    contained,
)
from shadercc.ir.values import Constant, Storage, Value, Variable, constant, zero
from shadercc.spirv.module import Instruction

if TYPE_CHECKING:
    from shadercc.lift.declarations import Declarations

Handler = Callable[["Frame", Instruction], Value | None]
Handlers = Mapping[str, Handler]


class Pointer(NamedTuple):
    """A pointer, an image or a sampler. It becomes a place only where it is used."""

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
    origin: Instruction

    def __init__(self, declarations: "Declarations", block: Block) -> None:
        super().__init__(declarations.shader, block)
        self.declarations = declarations
        self.index = declarations.index
        self.values: dict[int, Value] = {}
        self.pointers: dict[int, Pointer] = {}
        self.phis: dict[int, Variable] = {}
        self.pointer_phis: dict[int, tuple[Pointer, dict[int, Variable]]] = {}  # with its indices by position
        self._plain_types: dict[int, Type] = {}

    def run(self, instruction: Instruction, handlers: Handlers) -> Value | None:
        self.origin = instruction
        handler = handlers.get(instruction.name)
        if handler is None:
            raise instruction.unsupported(f"{instruction.name} is not translated; only 'spirv' keeps it")
        return handler(self, instruction)

    def lift(self, instruction: Instruction, handlers: Handlers) -> None:
        start = len(self.block)
        value = self.run(instruction, handlers)
        if value is None or not instruction.id:
            return
        self.values[instruction.id] = value
        decorations = self.index.decorations(instruction.id)
        if decorations:
            self.index.refuse_strange_decoration(instruction.id)
        if len(self.block) > start and value is self.block[-1]:
            node = self.block[-1]
            node.name = self.index.name(instruction.id)
            node.relaxed |= "RelaxedPrecision" in decorations
            node.precise = "NoContraction" in decorations and node.type.kind is Kind.FLOAT

    def type(self, id: int) -> Type:
        """The type of a value or a local variable."""
        if id not in self._plain_types:
            self._plain_types[id] = self.plain(self.declarations.type(id, self.origin))
        return self._plain_types[id]

    def plain(self, type: Type) -> Type:
        for each in contained(type):
            if isinstance(each, Foreign):
                raise self.origin.unsupported(f"the type {each} is not translated; only 'spirv' keeps it")
            if isinstance(each, Image | Sampler | Opaque):
                cause = "images and samplers cannot be copied or chosen between at run time"
                raise self.origin.unsupported(f"{cause}; run spirv-opt --legalize-hlsl on the module first")
        return type

    def result_type(self) -> Type:
        return self.type(self.origin.type_id)

    def value(self, id: int) -> Value:
        value = self.values.get(id)
        if value is not None:
            return value
        if id in self.phis:
            # Only an edge into the phi's block writes the variable, so it is current wherever it is used.
            return self.load(self.phis[id])
        if id in self.pointers and self.pointers[id].root.storage is Storage.DEVICE_MEMORY:
            return self._address_of(self.pointers[id])
        if self.is_pointer(id):
            raise self.origin.unsupported(
                f"{self.origin.name} on a pointer, image or sampler is not translated"
            )
        value = self.values[id] = self.declarations.constant(id, self.origin)
        self.plain(value.type)
        return value

    def operands(self, start: int = 0) -> list[Value]:
        ids = self.origin.words[start:]
        values = {id: self.value(id) for id in dict.fromkeys(ids)}  # one load for a phi that is repeated
        return [values[id] for id in ids]

    def number(self, id: int, what: str) -> int:
        value = self.value(id)
        if not isinstance(value, Constant):
            raise self.origin.unsupported(f"{what} must be a constant; fix it with the option 'constants'")
        return value.bits

    def is_pointer(self, id: int) -> bool:
        """An address is not one until it is followed."""
        is_known = id in self.pointers or id in self.pointer_phis
        return is_known or "Variable" in self.index.definition(id, self.origin).name

    def is_address(self, id: int) -> bool:
        return self.declarations.is_address(self.index.definition(id, self.origin).type_id)

    def at_address(self, address: Value, type_id: int) -> Pointer:
        memory, is_wrapped = self.declarations.memory(type_id, self.origin)
        return Pointer(memory, (address, *[zero(INT)] * is_wrapped))

    def advanced(self, address: Value, count: Value, stride: int) -> Value:
        steps = self.bitcast(
            self.convert(self.as_kind(count, Kind.SINT), UINT64.with_kind(Kind.SINT)), UINT64
        )
        distance = (
            constant(UINT64, steps.bits * stride)
            if isinstance(steps, Constant)
            else self.op(Op.MUL, steps, stride)
        )
        if distance is zero(UINT64):
            return address
        return self.bitcast(self.op(Op.ADD, self.bitcast(address, UINT64), distance), UVEC2)

    def _address_of(self, pointer: Pointer) -> Value:
        (address, *path), type, strides = pointer.path, pointer.root.type.element, Strides()
        for index in path:
            if isinstance(type, Struct) and isinstance(index, Constant):
                member = type.members[index.bits]
                address, strides = (
                    self.advanced(address, constant(INT, member.offset or 0), 1),
                    member.strides,
                )
            elif isinstance(type, Array):
                address, strides = self.advanced(address, index, strides.arrays[0]), strides.inner()
            else:
                is_across = isinstance(type, Matrix) != strides.row_major
                address = self.advanced(address, index, strides.matrix if is_across else type.width // 8)
            type = part_type(type, index)
        return address

    def pointer(self, id: int) -> Pointer:
        if id in self.pointer_phis:
            like, variables = self.pointer_phis[id]
            path = (
                self.load(variables[at]) if at in variables else each for at, each in enumerate(like.path)
            )
            return like._replace(path=tuple(path), nonuniform=True)
        if id not in self.pointers:
            if self.is_address(id):
                return self.at_address(self.value(id), self.index.definitions[id].type_id)
            if id not in self.index.globals:
                raise self.origin.error(f"an operand of {self.origin.name} is not a pointer that is in scope")
            variable = self.declarations.variable(id, self.origin)
            for each in contained(variable.type):
                if isinstance(each, Foreign):
                    self.plain(each)
            self.pointers[id] = Pointer(variable)
        return self.pointers[id]

    def derive(self, pointer: Pointer) -> None:
        """Makes the current instruction's result stand for a pointer."""
        if "NonUniform" in self.index.decorations(self.origin.id):
            pointer = pointer._replace(nonuniform=True)
        self.pointers[self.origin.id] = pointer

    def place(self, pointer: Pointer) -> Value:
        varies = pointer.nonuniform and bool(pointer.path) and not isinstance(pointer.path[0], Constant)
        return self.access(
            pointer.root, *pointer.path, nonuniform=varies and pointer.root.is_descriptor_array
        )

    def subscript(self, type: Type, index: Value) -> Value:
        """An index as 32 bits. A constant one is clamped, since compilers reject it out of range."""
        if type.element is type and not isinstance(type, Struct):
            raise self.origin.error(f"{self.origin.name} indexes into {type}, which has no parts")
        if isinstance(type, Struct) and not (isinstance(index, Constant) and index.bits < type.count):
            raise self.origin.error(f"a member of {type} must be chosen by a constant below {type.count}")
        if not isinstance(index, Constant):
            return index if index.type.width == 32 else self.convert(self.as_kind(index, Kind.SINT), INT)
        is_open = isinstance(type, Array) and (type.specialised is not None or not type.count)
        return constant(INT, max(0, min(index.integer, 2**31 - 1 if is_open else type.count - 1)))

    def with_output(self, op: Op, result: Type, output: Type, *args: Value) -> tuple[Value, Value]:
        """The two results of an operation that writes the second to a place."""
        variable = self.local(output)
        return self.add(Node(result, op, [*args, variable], self.origin)), self.load(variable)
