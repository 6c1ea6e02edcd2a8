"""The values that no node computes: constants, parameters and variables."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from shadercc.ir.types import Array, Kind, Member, Type, Value, Varying, Vector, element_count
from shadercc.spirv.hlsl_notes import Register
from shadercc.spirv.module import Instruction
from shadercc.spirv.numbers import float_from_bits, float_to_bits, to_signed

_Record = TypeVar("_Record")


def copied(value: _Record) -> _Record:
    """Does what `dataclasses.replace` does with no changes, in a third of the time."""
    kind: type = type(value)
    copy: _Record = type(value).__new__(type(value))
    for name in _field_names(kind):
        setattr(copy, name, getattr(value, name))
    return copy


@cache
def _field_names(kind: type) -> list[str]:
    return [each.name for each in fields(kind)]


@dataclass(slots=True, eq=False, repr=False, weakref_slot=True)
class Constant(Value):
    """A constant, interned by its bits, so 0.0 and -0.0 differ.

    A composite of zeros has no `parts`, whatever its size.
    """

    bits: int = 0
    parts: tuple["Constant", ...] = ()

    @property
    def is_zero(self) -> bool:
        return not self.bits and not self.parts

    @property
    def integer(self) -> int:
        return to_signed(self.bits, self.type.width) if self.type.kind is Kind.SINT else self.bits

    @property
    def number(self) -> float:
        return float_from_bits(self.bits, self.type.width) if self.type.kind is Kind.FLOAT else self.integer

    def part(self, index: int) -> "Constant":
        if self.parts:
            return self.parts[index]
        return self if self.type.element is self.type and self.bits else from_bits(self.type.part(index), 0)

    def components(self) -> list["Constant"]:
        return [self.part(index) for index in range(self.type.count)]


_CONSTANTS: WeakValueDictionary[tuple[Type, int | tuple[Constant, ...]], Constant] = WeakValueDictionary()


@lru_cache(4096)  # keeps the common ones alive
def from_bits(type: Type, bits: int) -> Constant:
    return _CONSTANTS.get((type, bits)) or _CONSTANTS.setdefault((type, bits), Constant(type, bits))


def zero(type: Type) -> Constant:
    return from_bits(type, 0)


def composite(type: Type, parts: Sequence[Constant]) -> Constant:
    if all(part.is_zero for part in parts):
        return zero(type)
    return _CONSTANTS.setdefault((type, tuple(parts)), Constant(type, parts=tuple(parts)))


def constant(type: Type, number: float) -> Constant:
    """Makes a scalar, or a vector of equal components. Integers wrap."""
    if isinstance(type, Vector):
        return composite(type, [constant(type.scalar, number)] * type.count)
    if type.kind is Kind.FLOAT:
        return from_bits(type, float_to_bits(number, type.width))
    return from_bits(type, int(number) % (1 << (type.width or 1)))


@dataclass(slots=True, eq=False, repr=False)
class SpecConstant(Value):
    """A specialisation constant.

    The host sets it under `id`, or it is made of `parts`, or `Shader.definitions` computes it.
    """

    default: Constant
    id: int | None = None
    origin: Instruction | None = None
    parts: tuple[Value, ...] = ()  # compilers see through few named composites in constant expressions


@dataclass(slots=True, eq=False, repr=False)
class Parameter(Value):
    """A parameter that is passed by value. One that is passed by reference is a Variable."""


class Storage(StrEnum):
    LOCAL = "local"
    REFERENCE = "reference"  # a parameter; never aliases another, or a global
    PRIVATE = "private"
    WORKGROUP = "workgroup"
    INPUT = "input"
    OUTPUT = "output"
    UNIFORM_BUFFER = "uniform_buffer"
    STORAGE_BUFFER = "storage_buffer"
    UNIFORM = "uniform"  # a loose uniform, which only OpenGL targets declare
    PUSH_CONSTANTS = "push_constants"
    HANDLE = "handle"  # images and samplers
    HOST = "host"  # a value that the target lacks, so the host supplies it
    DEVICE_MEMORY = "device_memory"  # an array of blocks whose index is an address, as two words
    STAGE_BUFFER = "stage_buffer"  # a buffer that a target adds, to pass data from one stage to the next
    TASK_PAYLOAD = "task_payload"
    RAY_PAYLOAD = "ray_payload"
    INCOMING_RAY_PAYLOAD = "incoming_ray_payload"
    CALLABLE_DATA = "callable_data"
    INCOMING_CALLABLE_DATA = "incoming_callable_data"
    HIT_ATTRIBUTE = "hit_attribute"
    SHADER_RECORD = "shader_record"


_FUNCTION_STORAGES = frozenset({Storage.LOCAL, Storage.REFERENCE})
BLOCK_STORAGES = frozenset({Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER, Storage.PUSH_CONSTANTS})
RESOURCE_STORAGES = BLOCK_STORAGES | {Storage.HANDLE}
LAID_OUT_STORAGES = BLOCK_STORAGES | {Storage.DEVICE_MEMORY, Storage.SHADER_RECORD}
PAYLOAD_STORAGES = frozenset(
    {Storage.TASK_PAYLOAD, Storage.RAY_PAYLOAD, Storage.INCOMING_RAY_PAYLOAD}
    | {Storage.CALLABLE_DATA, Storage.INCOMING_CALLABLE_DATA, Storage.HIT_ATTRIBUTE}
)
READ_ONLY_STORAGES = frozenset(
    {Storage.INPUT, Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS, Storage.HOST, Storage.SHADER_RECORD}
    | {Storage.UNIFORM}
)
# Another stage may expect these, even where this one does not use them.
INTERFACE_STORAGES = PAYLOAD_STORAGES - {Storage.RAY_PAYLOAD, Storage.CALLABLE_DATA} | {
    Storage.INPUT,
    Storage.OUTPUT,
    Storage.STAGE_BUFFER,
}


@dataclass(frozen=True, slots=True, eq=False)
class Resource:
    """A buffer, image, sampler or push-constant block as the source declares it."""

    name: str
    type: Type
    storage: Storage
    set: int
    binding: int
    attachment: int | None = None  # a subpass input's index
    is_readonly: bool = False
    id: int = 0  # of its variable in the module
    names: tuple[str, ...] = ()  # its own and its block's, in any stage
    # These come from an HLSL source. Its set and binding are then those that it has on Vulkan.
    register: Register | None = None
    hlsl_type: str = ""  # as DXC spells it, such as "rwtexture2d:<unorm float4>"
    counter: int = 0  # the id of its counter's variable
    # These come from the option `bindings`.
    wanted: "Slot | None" = None
    is_pinned: bool = False  # it is an error if it cannot have that slot
    was_pushed: bool = False  # push constants, which it made a uniform buffer
    # These speak for all the stages and variants of a program.
    is_foreign: bool = False  # only another of them declares it
    most: int = 0  # elements
    uses: tuple["Use", ...] = ()
    suffix: str = ""  # for its names, where another stage has them for something else

    def __str__(self) -> str:
        is_pushed = self.was_pushed or self.storage is Storage.PUSH_CONSTANTS
        unnamed = "the push constants" if is_pushed else "set {}, binding {}".format(*self.source_numbers)
        return f"'{self.names[0]}'" if self.names else unnamed

    @property
    def source_numbers(self) -> tuple[int, int]:
        """Returns its set and binding, or in HLSL its space and the number of its register."""
        return (self.register.space, self.register.number) if self.register else (self.set, self.binding)

    @property
    def home(self) -> "Slot":
        return self.wanted or self.slot

    @property
    def extent(self) -> int:
        """Counts the slots that it takes."""
        return max(self.most, element_count(self.type))

    @property
    def slot(self) -> "Slot":
        return Slot(self.set, self.binding)


class Use(NamedTuple):
    """One way in which a texture or a sampler is used. Some targets need a declaration for each."""

    compares: bool
    sampler: tuple[int, ...] = ()  # the set and binding of a texture's separate sampler
    samplers: int = 1  # in that sampler's array


class Slot(NamedTuple):
    """Where a target binds a variable. `set` is None where the target has no sets."""

    set: int | None
    binding: int
    register: str = ""  # where each class has its own numbers: b, s, t, u; buffer, texture, sampler
    offset: int | None = None  # of a host value in its buffer


@dataclass(slots=True, eq=False, repr=False)
class Variable(Value):
    """A variable, which is a place. `type` is the type of what it holds."""

    storage: Storage = Storage.LOCAL
    origin: Instruction | None = None
    initializer: Value | None = None
    varying: Varying = Varying()
    qualifiers: frozenset[str] = frozenset()  # readonly, writeonly, coherent, volatile, restrict
    resource: Resource | None = None
    sampler: Resource | None = None  # the one that a pass combined with this image
    aliases: tuple[Resource, ...] = ()  # others at its binding, which a pass merged with it
    slot: Slot | None = None
    packing: str = ""  # the layout rules under which the target declares this block
    supplies: str = ""  # what a HOST or STAGE_BUFFER variable holds
    element: int | None = None  # of its resource's array, where each is declared by itself
    holder: "Variable | None" = None  # a struct that the target declares it in
    member: Member | None = None  # of its resource's block, where it is declared by itself
    alignment: int = 16  # that every address of DEVICE_MEMORY has

    def copy(self) -> "Variable":
        """Does what `copied` does, but faster. Every target copies every variable."""
        return Variable(*_positional_fields(self), name=self.name, relaxed=self.relaxed)

    def make_private(self) -> None:
        """Takes an input or an output out of the stage's interface."""
        self.storage, self.varying = Storage.PRIVATE, Varying()

    @property
    def is_descriptor_array(self) -> bool:
        return self.storage in RESOURCE_STORAGES and isinstance(self.type, Array)

    @property
    def is_global(self) -> bool:
        return self.storage not in _FUNCTION_STORAGES


_positional_fields = attrgetter(*(each.name for each in fields(Variable) if not each.kw_only))
