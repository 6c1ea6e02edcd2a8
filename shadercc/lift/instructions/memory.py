"""Lifts local variables, pointers, loads and stores."""

from collections.abc import Sequence
from dataclasses import replace

from shadercc.ir.builder import part_type
from shadercc.ir.ops import Op
from shadercc.ir.types import INT, RAY_QUERY, UINT, VOID, Array, Struct, Value, array, innermost
from shadercc.ir.values import Constant, Storage, Variable, constant
from shadercc.lift.frame import Frame, Handler, Pointer
from shadercc.spirv.grammar import name_of, names_of
from shadercc.spirv.module import Instruction

_MOST_VERTICES = 32
_HANDLE = Storage.HANDLE  # Python 3.11 is slow to look up the member of an enum

_COHERENT_ACCESSES = (
    "MakePointerAvailable", "MakePointerVisible", "NonPrivatePointer",
    "MakeTexelAvailable", "MakeTexelVisible", "NonPrivateTexel",
)  # fmt: skip


def note_access(variable: Variable, flags: Sequence[str]) -> None:
    """The Vulkan memory model marks single accesses; the targets can mark only the whole variable."""
    if variable.storage in (Storage.STORAGE_BUFFER, Storage.HANDLE, Storage.DEVICE_MEMORY):
        if any(flag in _COHERENT_ACCESSES for flag in flags):
            variable.qualifiers |= {"coherent"}
        if "Volatile" in flags or "VolatileTexel" in flags:
            variable.qualifiers |= {"volatile"}


def _accessed(frame: Frame, pointer: Pointer, operands: Sequence[int]) -> Value:
    if pointer.root.type is VOID:
        raise frame.instruction.error(f"{frame.instruction.name} cannot use a variable of void")
    if pointer.texel:
        raise frame.instruction.error(
            f"{frame.instruction.name} cannot use a pointer to a texel; only atomics can"
        )
    if operands:
        note_access(pointer.root, flags := names_of("MemoryAccess", operands[0]))
        if "Aligned" in flags:
            pointer.root.alignment = min(pointer.root.alignment, operands[1])
    return frame.place(pointer)


def _store_to(frame: Frame, id: int, value: Value, operands: Sequence[int]) -> None:
    place = _accessed(frame, frame.writable(frame.pointer(id)), operands)
    if place.type is not value.type:
        raise frame.instruction.error(
            f"{frame.instruction.name} cannot put {value.type} in a variable of {place.type}"
        )
    frame.store(place, value)


def _variable(frame: Frame, instruction: Instruction) -> None:
    if name_of("StorageClass", instruction.words[0]) != "Function":
        raise instruction.error("a variable in a function must have Function storage")
    type = frame.declarations.pointee(instruction.type_id, instruction)
    if innermost(type) is RAY_QUERY:  # as a global, it is never a parameter, which not all targets allow
        query = Variable(type, Storage.PRIVATE, instruction, name=frame.index.name(instruction.id))
        frame.derive(Pointer(frame.declarations.add(query)))
        return
    variable = frame.local(frame.plain(type), frame.index.name(instruction.id))
    variable.relaxed = "RelaxedPrecision" in frame.index.decorations(instruction.id)
    frame.derive(Pointer(variable))
    if len(instruction.words) > 1:
        _store_to(frame, instruction.id, frame.value(instruction.words[1]), ())


def _access_chain(frame: Frame, instruction: Instruction) -> None:
    access_chain(frame, frame.pointer(instruction.words[0]), instruction.words[1:])


def _reach_vertex(input: Variable, vertex: Value) -> None:
    """Lengthens an input's array of vertices.

    glslang's HLSL gives it the length of the array inside each vertex.
    """
    if (
        isinstance(vertex, Constant)
        and isinstance(input.type, Array)
        and input.type.count <= vertex.bits < _MOST_VERTICES
    ):
        input.type = array(input.type.element, vertex.bits + 1)


def access_chain(frame: Frame, base: Pointer, indices: Sequence[int]) -> None:
    if base.root.varying.arrayed and indices and not base.path and base.root.storage is Storage.INPUT:
        _reach_vertex(base.root, frame.value(indices[0]))
    type, path, nonuniform = base.type, list(base.path), base.nonuniform
    for id in indices:
        path.append(frame.subscript(type, frame.value(id)))
        type = part_type(type, path[-1])
        nonuniform |= "NonUniform" in frame.index.decorations(id)
    frame.derive(Pointer(base.root, tuple(path), nonuniform))


def _load(frame: Frame, instruction: Instruction) -> Value | None:
    pointer = frame.pointer(instruction.words[0])
    type = pointer.type
    if pointer.root.storage is _HANDLE or type is RAY_QUERY:
        frame.derive(pointer)
        return None
    if frame.result_type() is not type:
        raise instruction.error(f"OpLoad cannot get {frame.result_type()} from a variable of {type}")
    return frame.load(_accessed(frame, pointer, instruction.words[1:]))


def _store(frame: Frame, instruction: Instruction) -> None:
    _store_to(frame, instruction.words[0], frame.value(instruction.words[1]), instruction.words[2:])


def _copy_memory(frame: Frame, instruction: Instruction) -> None:
    target, source, *operands = instruction.words
    pointer = frame.pointer(source)
    frame.plain(pointer.type)
    _store_to(frame, target, frame.load(_accessed(frame, pointer, operands)), operands)


def _copy_object(frame: Frame, instruction: Instruction) -> Value | None:
    source = instruction.words[0]
    if frame.is_pointer(source):
        frame.derive(frame.pointer(source))
        return None
    value = frame.value(source)
    return frame.op(Op.COPY, value) if frame.index.name(instruction.id) else value


def _array_length(frame: Frame, instruction: Instruction) -> Value:
    block = frame.pointer(instruction.words[0])
    member = frame.subscript(block.type, constant(INT, instruction.words[1]))
    open = part_type(block.type, member)
    if not isinstance(block.type, Struct) or not isinstance(open, Array) or open.count:
        raise instruction.error(f"OpArrayLength needs a member of no fixed length, not {open}")
    if block.root.storage is not Storage.STORAGE_BUFFER:
        raise instruction.error(f"an array in {block.root.storage} storage has no length to ask for")
    length = frame.emit(Op.ARRAY_LENGTH, UINT, frame.place(replace(block, path=(*block.path, member))))
    return frame.convert(length, frame.result_type())


MEMORY: dict[str, Handler] = {
    "OpVariable": _variable,
    "OpAccessChain": _access_chain,
    "OpInBoundsAccessChain": _access_chain,
    "OpLoad": _load,
    "OpStore": _store,
    "OpCopyMemory": _copy_memory,
    "OpCopyObject": _copy_object,
    "OpArrayLength": _array_length,
}
