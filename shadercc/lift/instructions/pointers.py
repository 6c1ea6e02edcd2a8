"""Lifts pointers that are computed: device addresses, and variable pointers into one variable.

An address is a pair of words, so that a shader which only follows them needs no 64-bit integers. A variable
pointer is its indices.
"""

from dataclasses import replace
from functools import reduce

from shadercc.ir.builder import part_type
from shadercc.ir.ops import Op
from shadercc.ir.types import BOOL, INT, UINT, UINT64, UVEC2, Array, Kind, Strides, Struct, Value
from shadercc.ir.values import Constant, zero
from shadercc.lift.addresses import advanced
from shadercc.lift.declarations.varyings import number
from shadercc.lift.frame import Frame, Handler, Pointer
from shadercc.lift.instructions.composites import COMPOSITES
from shadercc.lift.instructions.memory import access_chain
from shadercc.spirv.module import Instruction


def _from_integer(frame: Frame, instruction: Instruction) -> Value:
    value = frame.as_kind(frame.value(instruction.words[0]), Kind.UINT)
    is_whole = value.type.width == 64
    return frame.bitcast(value, UVEC2) if is_whole else frame.vector([frame.unsigned(value), zero(UINT)])


def _to_integer(frame: Frame, instruction: Instruction) -> Value:
    address, type = frame.value(instruction.words[0]), frame.result_type()
    return frame.convert(
        frame.bitcast(address, UINT64) if type.width == 64 else frame.extract(address, 0), type
    )


def _step(frame: Frame, instruction: Instruction) -> None:
    """Moves a pointer to another element of the array that it is in."""
    base, count, rest = instruction.words[0], frame.value(instruction.words[1]), instruction.words[2:]
    frame.require_like(count.type, "int", "the step")
    type_id = frame.index.definition(base, instruction).type_id
    stride = number(frame.index.decorations(type_id), "ArrayStride")
    if isinstance(count, Constant) and count.is_zero:
        pointer = frame.pointer(base)
    elif frame.is_address(base):
        if stride is None:
            raise instruction.error(f"the pointer type of {instruction.name} needs an ArrayStride")
        pointer = frame.at_address(advanced(frame, frame.value(base), count, stride), type_id)
    else:
        pointer = _in_array(frame, frame.pointer(base), stride)
        last = frame.op(Op.ADD, _signed(frame, pointer.path[-1]), _signed(frame, count))
        pointer = replace(pointer, path=(*pointer.path[:-1], last))
    access_chain(frame, pointer, rest)


def _signed(frame: Frame, index: Value) -> Value:
    return frame.convert(frame.as_kind(index, Kind.SINT), INT)


def _in_array(frame: Frame, pointer: Pointer, stride: int | None) -> Pointer:
    """Returns a pointer as an element of an array. `stride` is the step that the pointer's own type takes."""
    type, strides = pointer.root.type, Strides()
    for index in pointer.path[:-1]:
        if isinstance(type, Struct) and isinstance(index, Constant):
            strides = type.members[index.bits].strides
        else:
            strides = strides.inner()
        type = part_type(type, index)
    if (
        not pointer.path
        or not isinstance(type, Array)
        or (stride and strides.arrays[:1] not in ((), (0,), (stride,)))
    ):
        cause = "is translated only for an element of an array, in steps of that array's stride"
        raise frame.instruction.unsupported(f"{frame.instruction.name} {cause}")
    return pointer


def free_indices(frame: Frame, pointer: Pointer, like: Pointer) -> dict[int, Value]:
    """Returns, by position, the indices in which a pointer may differ from another into the same member."""
    type, found = pointer.root.type, {}
    is_alike = pointer.root is like.root and len(pointer.path) == len(like.path) and not pointer.sampler
    for at, (index, other) in enumerate(zip(pointer.path, like.path, strict=False)):
        if isinstance(type, Struct):
            is_alike &= index is other
        else:
            found[at] = _signed(frame, index)
        type = part_type(type, index)
    if not is_alike or pointer.texel:
        cause = "a pointer or image that is chosen at run time has to stay within one array of one variable"
        raise frame.instruction.unsupported(f"{cause}; only 'spirv' keeps this {frame.instruction.name}")
    return found


def _select(frame: Frame, instruction: Instruction) -> Value | None:
    condition, *choices = instruction.words
    if frame.is_address(instruction.id) or not any(map(frame.is_pointer, choices)):
        return COMPOSITES["OpSelect"](frame, instruction)
    first, second = map(frame.pointer, choices)
    ours, theirs, test = (
        free_indices(frame, first, second),
        free_indices(frame, second, first),
        frame.value(condition),
    )
    frame.require(test.type, BOOL, "the condition")
    path = [
        frame.select(test, ours[at], theirs[at]) if each is not second.path[at] else each
        for at, each in enumerate(first.path)
    ]
    frame.derive(replace(first, path=tuple(path), nonuniform=True))
    return None


def _equal(frame: Frame, instruction: Instruction) -> Value:
    if frame.is_address(instruction.words[0]):
        left, right = frame.operands()
        frame.require(right.type, left.type, "the second address")
        same = frame.emit(Op.ALL, BOOL, frame.test(Op.EQ, left, right))
    else:
        first, second = map(frame.pointer, instruction.words)
        pairs = zip(
            free_indices(frame, first, second).values(),
            free_indices(frame, second, first).values(),
            strict=True,
        )
        tests = [frame.test(Op.EQ, *each) for each in pairs]
        same = reduce(lambda a, b: frame.op(Op.AND, a, b), tests) if tests else frame.negate(zero(BOOL))
    return frame.negate(same) if instruction.name == "OpPtrNotEqual" else same


def _difference(frame: Frame, instruction: Instruction) -> Value:
    type_id = frame.index.definition(instruction.words[0], instruction).type_id
    stride = number(frame.index.decorations(type_id), "ArrayStride")
    first, second = (_in_array(frame, frame.pointer(id), stride).path[-1] for id in instruction.words)
    return frame.convert(frame.op(Op.SUB, _signed(frame, first), _signed(frame, second)), frame.result_type())


POINTERS: dict[str, Handler] = {
    "OpConvertUToPtr": _from_integer,
    "OpConvertPtrToU": _to_integer,
    "OpPtrAccessChain": _step,
    "OpInBoundsPtrAccessChain": _step,
    "OpSelect": _select,
    "OpPtrEqual": _equal,
    "OpPtrNotEqual": _equal,
    "OpPtrDiff": _difference,
}
