"""Lifts constants. One that depends on a specialisation constant with no fixed value is one too."""

from collections.abc import Callable

from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.types import BOOL, VOID, Foreign, Scalar, Value
from shadercc.ir.values import Constant, SpecConstant, from_bits, zero
from shadercc.lift.declarations.table import Declarations
from shadercc.lift.frame import Frame
from shadercc.lift.instructions.composites import COMPOSITES
from shadercc.lift.instructions.operations import OPERATIONS
from shadercc.spirv.grammar import CORE
from shadercc.spirv.module import Instruction, join_words

_HANDLERS = OPERATIONS | COMPOSITES
_CONSTRUCTIONS = {
    "Composite": "OpCompositeConstruct",
    "CompositeReplicateEXT": "OpCompositeConstructReplicateEXT",
}


def lift_constant(declarations: Declarations, instruction: Instruction) -> Value:
    form = instruction.name.removeprefix("OpConstant").removeprefix("OpSpecConstant")
    words = instruction.words
    if form in _CONSTRUCTIONS:
        return _computed(declarations, instruction.changed(CORE.by_name[_CONSTRUCTIONS[form]], words))
    if form == "Op":
        operation = instruction.changed(CORE.by_number[words[0]], words[1:])
        if not operation.entry.has_type:
            raise instruction.error(f"{operation.name} gives no value, so it cannot be a constant")
        return _computed(declarations, operation)
    if form not in ("", "True", "False", "Null", "OpUndef"):
        if "Constant" in instruction.name:
            raise instruction.unsupported(f"{instruction.name} is not translated; only 'spirv' keeps it")
        raise instruction.error(f"the result of {instruction.name} is used where it is not a value in scope")
    type = declarations.type(instruction.type_id, instruction)
    if (
        type is VOID
        or (form in ("True", "False") and type is not BOOL)
        or not (form or isinstance(type, Scalar | Foreign))
    ):
        raise instruction.error(f"{instruction.name} cannot give {type}")
    value = zero(type) if form else from_bits(type, join_words(words) % (1 << type.width))
    if form == "True":
        value = from_bits(type, 1)
    spec_id = declarations.index.decorations(instruction.id).get("SpecId")
    if spec_id is None or not instruction.name.startswith("OpSpec"):
        return value
    return SpecConstant(type, value, spec_id[0], instruction, name=declarations.index.name(instruction.id))


class _ConstantFrame(Frame):
    """Runs an operation on constants, each of which `view` may replace."""

    is_constant = True

    def __init__(self, declarations: Declarations, view: Callable[[Value], Value]) -> None:
        super().__init__(declarations, [])
        self.folding = True
        self._view = view

    def value(self, id: int) -> Value:
        return self._view(super().value(id))


def _computed(declarations: Declarations, instruction: Instruction) -> Value:
    open_operands: list[SpecConstant] = []

    def default_of(value: Value) -> Value:
        if isinstance(value, SpecConstant):
            open_operands.append(value)
            return value.default
        return value

    default = _ConstantFrame(declarations, default_of).run(instruction, _HANDLERS)
    if not isinstance(default, Constant):
        raise instruction.unsupported(f"{instruction.name} is not translated in a constant")
    if default.type is not declarations.type(instruction.type_id, instruction):
        raise instruction.error(f"the result type of {instruction.name} must be {default.type}")
    if not open_operands:
        return default
    frame = _ConstantFrame(declarations, lambda value: value)
    frame.block = declarations.shader.definitions
    value = frame.run(instruction, _HANDLERS)
    assert value is not None
    return _derived(frame, value, default, declarations.index.name(instruction.id))


def _derived(frame: Frame, value: Value, default: Constant, name: str = "") -> Value:
    if not isinstance(value, Node):
        return value
    derived = SpecConstant(value.type, default, origin=frame.instruction, name=name)
    if value.op is Op.CONSTRUCT:
        parts = enumerate(frame.components(value))
        derived.parts = tuple(_derived(frame, part, default.part(at)) for at, part in parts)
    else:
        frame.emit(Op.DEFINE, VOID, derived, value)
    return derived
