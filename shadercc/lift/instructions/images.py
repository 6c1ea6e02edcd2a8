"""Every image instruction becomes one ImageOp with named operands."""

from collections.abc import Sequence
from dataclasses import replace

from shadercc.ir.nodes import Role
from shadercc.ir.ops import Op
from shadercc.ir.types import (
    FLOAT,
    INT,
    SAMPLER,
    VOID,
    Array,
    Dimension,
    Image,
    ImageForm,
    Kind,
    Struct,
    Type,
    Value,
    array,
    vector,
)
from shadercc.ir.values import zero
from shadercc.lift.frame import Frame, Handler, Pointer
from shadercc.lift.instructions.memory import note_access
from shadercc.lift.rules.images import fault_in
from shadercc.spirv.grammar import enumerants
from shadercc.spirv.module import Instruction

_OPERAND_ROLES = {
    "Bias": (Role.BIAS,),
    "Lod": (Role.LOD,),
    "Grad": (Role.DDX, Role.DDY),
    "ConstOffset": (Role.OFFSET,),
    "Offset": (Role.OFFSET,),
    "ConstOffsets": (Role.OFFSETS,),
    "Offsets": (Role.OFFSETS,),
    "Sample": (Role.SAMPLE,),
    "MinLod": (Role.MIN_LOD,),
}
_EXTENSIONS = {"SignExtend": Kind.SINT, "ZeroExtend": Kind.UINT}


def _form(frame: Frame, image: Pointer) -> ImageForm:
    type = image.type
    if not isinstance(type, Image):
        raise frame.instruction.error(f"{frame.instruction.name} needs an image, not {type}")
    return type.form


def _as_32_bits(frame: Frame, value: Value) -> Value:
    """Converts floats to float, and integers to int."""
    if isinstance(value.type, Array) and value.type.count == 4:
        offsets = [_as_32_bits(frame, each) for each in frame.components(value)]
        return frame.construct(array(offsets[0].type, len(offsets)), offsets)
    frame.require_like(value.type, "number[n]", "an operand")
    return frame.convert(value, FLOAT if value.type.kind is Kind.FLOAT else INT)


def coordinates(frame: Frame, form: ImageForm, value: Value, projective: bool = False) -> dict[Role, Value]:
    """Takes SPIR-V's coordinate apart. It may have more components than it needs."""
    frame.require_like(value.type, "number[n]", "the coordinate")
    count = form.coordinate_count
    # A storage cube array counts faces and layers together, in its third coordinate.
    has_layer = form.arrayed and not (form.storage and form.dimension is Dimension.CUBE)
    needed = count + (has_layer or projective)
    if value.type.count < needed:
        raise frame.instruction.error(f"the coordinate of {frame.instruction.name} needs {needed} components")
    value = _as_32_bits(frame, frame.leading(value, needed))
    operands = {Role.COORDINATE: frame.leading(value, count)}
    if needed > count:
        operands[Role.DIVISOR if projective else Role.LAYER] = frame.extract(value, count)
    return operands


def _optional_operands(frame: Frame, image: Pointer, words: Sequence[int]) -> dict[Role, Value]:
    entries = enumerants("ImageOperands").entries(words[0]) or [] if words else []
    operands, ids = {}, iter(words[1:])
    for entry in entries:
        own_ids = [next(ids) for _ in entry.operands]
        for role, id in zip(_OPERAND_ROLES.get(entry.name, ()), own_ids, strict=False):
            operands[role] = _as_32_bits(frame, frame.value(id))
        if _EXTENSIONS.get(entry.name) not in (None, _form(frame, image).component.kind):
            raise frame.instruction.unsupported(
                f"{entry.name} on an image of the other signedness is not translated"
            )
    note_access(image.root, [entry.name for entry in entries])
    return operands


def emit_image(frame: Frame, op: Op, type: Type, image: Pointer, operands: dict[Role, Value]) -> Value:
    if fault := fault_in(op, _form(frame, image), image.sampler is not None, operands):
        raise frame.instruction.error(f"{frame.instruction.name} {fault}")
    handles = {Role.IMAGE: frame.place(image)}
    if image.sampler and op in (Op.SAMPLE, Op.GATHER, Op.QUERY_LOD):
        handles[Role.SAMPLER] = frame.place(replace(image.sampler, nonuniform=image.nonuniform))
    return frame.image(op, type, handles | operands)


def _texel_type(frame: Frame, form: ImageForm, sparse: bool) -> Type:
    type = frame.result_type()
    if sparse:
        if not isinstance(type, Struct) or type.count != 2:
            raise frame.instruction.error(
                f"{frame.instruction.name} gives a struct of a code and a texel, not {type}"
            )
        frame.require_like(type.part(0), "int", "the residency code")
        type = type.part(1)
    frame.require_like(type, "int[n]" if form.component.is_integer else "float[n]", "the texel")
    return type


def _texel(op: Op, extra: Role | None = None, projective: bool = False, sparse: bool = False) -> Handler:
    """Makes the handler of an instruction that gives a texel. `extra` is its operand after the coordinate."""

    def lift(frame: Frame, instruction: Instruction) -> Value:
        words = instruction.words
        image = frame.pointer(words[0])
        form, result = _form(frame, image), frame.result_type()
        operands = coordinates(frame, form, frame.value(words[1]), projective)
        if extra:
            operands[extra] = _as_32_bits(frame, frame.value(words[2]))
        operands |= _optional_operands(frame, image, words[3 if extra else 2 :])
        if instruction.name.endswith("ExplicitLod") and not (Role.LOD in operands or Role.DDX in operands):
            raise instruction.error(f"{instruction.name} needs the operand Lod or Grad")
        if sparse:
            operands[Role.RESIDENCY] = frame.local(INT, "residency")
        is_one_depth = op is Op.SAMPLE and extra is Role.REFERENCE
        texel = emit_image(frame, op, vector(form.component, 1 if is_one_depth else 4), image, operands)
        wanted = _texel_type(frame, form, sparse)
        texel = frame.convert(frame.leading(texel, wanted.count), wanted.scalar)
        if not sparse:
            return texel
        code = frame.convert(frame.load(operands[Role.RESIDENCY]), result.part(0))
        return frame.construct(result, [code, texel])

    return lift


def _write(frame: Frame, instruction: Instruction) -> None:
    image_id, coordinate, texel, *rest = instruction.words
    image = frame.pointer(image_id)
    form = _form(frame, image)
    operands = coordinates(frame, form, frame.value(coordinate))
    value = frame.value(texel)
    frame.require_like(value.type, "int[n]" if form.component.is_integer else "float[n]", "the texel")
    value = frame.convert(value, form.component)
    operands[Role.VALUE] = frame.vector([value, *[zero(form.component)] * (4 - value.type.count)])
    emit_image(frame, Op.WRITE, VOID, image, operands | _optional_operands(frame, image, rest))


def _query(op: Op) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        result = frame.result_type()
        operands = dict(
            zip([Role.LOD], (_as_32_bits(frame, each) for each in frame.operands(1)), strict=False)
        )
        image = frame.pointer(instruction.words[0])
        form = _form(frame, image)
        if op is Op.QUERY_SIZE:
            frame.require(result, vector(result.scalar, form.size_count + form.arrayed), "the result type")
        answer = emit_image(frame, op, result.with_scalar(INT), image, operands)
        return frame.convert(answer, result.scalar)

    return lift


def _query_lod(frame: Frame, instruction: Instruction) -> Value:
    image = frame.pointer(instruction.words[0])
    form = _form(frame, image)._replace(arrayed=False)
    operands = coordinates(frame, form, frame.value(instruction.words[1]))
    answer = emit_image(frame, Op.QUERY_LOD, vector(FLOAT, 2), image, operands)
    return frame.convert(answer, frame.result_type().scalar)


def _sampled_image(frame: Frame, instruction: Instruction) -> None:
    image, sampler = map(frame.pointer, instruction.words)
    _form(frame, image)
    frame.require(sampler.type, SAMPLER, "the sampler")
    frame.derive(replace(image, sampler=sampler, nonuniform=image.nonuniform or sampler.nonuniform))


def _texel_pointer(frame: Frame, instruction: Instruction) -> None:
    frame.derive(replace(frame.pointer(instruction.words[0]), texel=tuple(frame.operands(1))))


def texel_place(frame: Frame, pointer: Pointer) -> Value:
    form, (coordinate, sample) = _form(frame, pointer), pointer.texel
    operands = coordinates(frame, form, coordinate)
    if form.multisampled:
        operands[Role.SAMPLE] = _as_32_bits(frame, sample)
    return emit_image(frame, Op.TEXEL, form.component, pointer, operands)


def _resident(frame: Frame, instruction: Instruction) -> Value:
    return frame.emit(Op.RESIDENT, frame.result_type(), _as_32_bits(frame, frame.value(instruction.words[0])))


_TEXEL_FORMS: dict[str, tuple[Op, Role | None, bool]] = {
    **{
        f"Sample{projective}{compares}{level}Lod": (
            Op.SAMPLE,
            Role.REFERENCE if compares else None,
            bool(projective),
        )
        for projective in ("", "Proj")
        for compares in ("", "Dref")
        for level in ("Implicit", "Explicit")
    },
    "Gather": (Op.GATHER, Role.COMPONENT, False),
    "DrefGather": (Op.GATHER, Role.REFERENCE, False),
    "Fetch": (Op.FETCH, None, False),
    "Read": (Op.READ, None, False),
}

IMAGES: dict[str, Handler] = {
    **{f"OpImage{name}": _texel(*form) for name, form in _TEXEL_FORMS.items()},
    **{f"OpImageSparse{name}": _texel(*form, sparse=True) for name, form in _TEXEL_FORMS.items()},
    "OpImageWrite": _write,
    "OpImageQuerySize": _query(Op.QUERY_SIZE),
    "OpImageQuerySizeLod": _query(Op.QUERY_SIZE),
    "OpImageQueryLevels": _query(Op.QUERY_LEVELS),
    "OpImageQuerySamples": _query(Op.QUERY_SAMPLES),
    "OpImageQueryLod": _query_lod,
    "OpImageSparseTexelsResident": _resident,
    "OpImageTexelPointer": _texel_pointer,
    "OpSampledImage": _sampled_image,
    "OpImage": lambda frame, image: frame.derive(replace(frame.pointer(image.words[0]), sampler=None)),
}
