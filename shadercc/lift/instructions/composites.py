"""Lifts the instructions that put composites together, take them apart, and choose between them."""

from collections.abc import Sequence

from shadercc.ir.builder import as_index, length_of, part_type
from shadercc.ir.ops import Op
from shadercc.ir.types import INT, Array, Scalar, Struct, Type, Value, Vector
from shadercc.ir.values import Constant, constant, zero
from shadercc.lift.frame import Frame, Handler
from shadercc.spirv.module import Instruction

_UNDEFINED_COMPONENT = 0xFFFFFFFF
_MOST_PARTS_TO_LIST = 16


def _check_parts(frame: Frame, type: Type, parts: Sequence[Value]) -> None:
    is_vector = isinstance(type, Vector | Scalar)
    count = sum(part.type.count for part in parts) if is_vector else len(parts)
    if count != type.count and not (isinstance(type, Array) and type.specialised):
        raise frame.instruction.error(
            f"{type} has {type.count} parts, and {frame.instruction.name} gives it {count}"
        )
    for at, part in enumerate(parts):
        frame.require(
            part.type.element if is_vector and isinstance(part.type, Vector) else part.type,
            type.part(at),
            "a part",
        )


def _construct(frame: Frame, instruction: Instruction) -> Value:
    type, parts = frame.result_type(), frame.operands()
    if instruction.name == "OpCompositeConstructReplicateEXT":
        frame.declarations.sizes.reserve(type.count, instruction)
        parts *= type.count
    _check_parts(frame, type, parts)
    if isinstance(type, Array) and type.specialised and not all(part is zero(part.type) for part in parts):
        cause = "an array whose length is a specialisation constant cannot be listed element by element"
        raise instruction.unsupported(f"{cause}; fix the length with the option 'constants'")
    return frame.declarations.sizes.check_constant(frame.construct(type, parts), instruction)


def _extract(frame: Frame, instruction: Instruction) -> Value:
    value = frame.value(instruction.words[0])
    for index in instruction.words[1:]:
        value = frame.extract(value, frame.subscript(value.type, as_index(index)))
    return value


def _extract_dynamic(frame: Frame, _: Instruction) -> Value:
    value, index = frame.operands()
    return frame.extract(value, frame.subscript(value.type, index))


def _is_listable(type: Type) -> bool:
    return not isinstance(type, Array) or (
        type.specialised is None
        and type.count <= _MOST_PARTS_TO_LIST
        and type.scalars <= _MOST_PARTS_TO_LIST**2
    )


def _inserted(frame: Frame, whole: Value, path: Sequence[Value], part: Value) -> Value:
    if not path:
        return part
    index = frame.subscript(whole.type, path[0])
    part = _inserted(frame, frame.extract(whole, index), path[1:], part) if len(path) > 1 else part
    frame.require(part.type, part_type(whole.type, index), "the new part")
    if isinstance(index, Constant) and (_is_listable(whole.type) or frame.is_constant):
        if not _is_listable(whole.type):
            frame.declarations.sizes.reserve(whole.type.count, frame.instruction)
        parts = [part if at == index.bits else frame.extract(whole, at) for at in range(whole.type.count)]
        return frame.construct(whole.type, parts)
    copy = frame.local(whole.type)
    frame.store(copy, whole)
    frame.store(frame.access(copy, index), part)
    return frame.load(copy)


def _insert(frame: Frame, instruction: Instruction) -> Value:
    part, whole, *path = instruction.words
    return _inserted(frame, frame.value(whole), [constant(INT, index) for index in path], frame.value(part))


def _insert_dynamic(frame: Frame, _: Instruction) -> Value:
    whole, part, index = frame.operands()
    return _inserted(frame, whole, [index], part)


def _shuffle(frame: Frame, instruction: Instruction) -> Value:
    first, second, *chosen = instruction.words
    if len(chosen) != frame.result_type().count:
        raise instruction.error(f"OpVectorShuffle chooses {len(chosen)} components for {frame.result_type()}")
    left = frame.value(first)
    right = left if second == first else frame.value(second)

    def component(index: int) -> Value:
        if index == _UNDEFINED_COMPONENT:
            return zero(left.type.scalar)
        if index >= left.type.count + right.type.count:
            raise instruction.error(f"the vectors of OpVectorShuffle have no component {index}")
        return (
            frame.extract(left, index)
            if index < left.type.count
            else frame.extract(right, index - left.type.count)
        )

    return frame.vector([component(index) for index in chosen])


def _reshaped(frame: Frame, value: Value, type: Type) -> Value:
    """Converts a value to another struct type, which differs only in layout."""
    if value.type is type:
        return value
    is_alike = any(isinstance(type, each) and isinstance(value.type, each) for each in (Array, Struct))
    if not is_alike or value.type.count != type.count:
        raise frame.instruction.error(f"OpCopyLogical cannot make {type} from {value.type}")
    if isinstance(type, Array) and not _is_listable(type):
        copy = frame.local(type)
        with frame.count_up(length_of(type)) as index:
            element = _reshaped(frame, frame.extract(value, index), type.element)
            frame.store(frame.access(copy, index), element)
        return frame.load(copy)
    parts = [_reshaped(frame, part, type.part(at)) for at, part in enumerate(frame.components(value))]
    return frame.construct(type, parts)


def _copy_logical(frame: Frame, instruction: Instruction) -> Value:
    return _reshaped(frame, frame.value(instruction.words[0]), frame.result_type())


def _select(frame: Frame, _: Instruction) -> Value:
    type, (condition, if_true, if_false) = frame.result_type(), frame.operands()
    frame.require_like(condition.type, "bool[n]", "the condition")
    if not (if_true.type is if_false.type is type) or not (
        isinstance(condition.type, Scalar)
        or (isinstance(type, Vector) and type.count == condition.type.count)
    ):
        raise frame.instruction.error(
            f"OpSelect cannot give {type} from {if_true.type} and {if_false.type} by {condition.type}"
        )
    if frame.folding and isinstance(condition, Constant) and isinstance(condition.type, Scalar):
        return if_true if condition.bits else if_false
    return frame.emit(Op.SELECT, type, condition, if_true, if_false)


COMPOSITES: dict[str, Handler] = {
    "OpSelect": _select,
    "OpCompositeConstruct": _construct,
    "OpCompositeConstructReplicateEXT": _construct,
    "OpCompositeExtract": _extract,
    "OpCompositeInsert": _insert,
    "OpVectorExtractDynamic": _extract_dynamic,
    "OpVectorInsertDynamic": _insert_dynamic,
    "OpVectorShuffle": _shuffle,
    "OpCopyLogical": _copy_logical,
}
