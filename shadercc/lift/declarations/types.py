"""Lifts types, with the layouts and qualifiers of their members."""

from functools import lru_cache

from shadercc.ir import types
from shadercc.ir.types import Dimension, Foreign, ImageForm, Kind, Member, Type
from shadercc.ir.values import Constant, SpecConstant
from shadercc.lift.declarations.decorations import arrays_of, qualifiers_of, strides_of
from shadercc.lift.declarations.table import Declarations
from shadercc.lift.declarations.varyings import number, varying_of
from shadercc.lift.rules.patterns import fit
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction

_DIMENSIONS = {
    "1D": Dimension.D1,
    "2D": Dimension.D2,
    "3D": Dimension.D3,
    "Cube": Dimension.CUBE,
    "Buffer": Dimension.BUFFER,
    "SubpassData": Dimension.SUBPASS,
}


def lift_type(declarations: Declarations, instruction: Instruction) -> Type:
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
            return _numbers(declarations, instruction)
        case "OpTypeArray":
            return declarations.sizes.check_type(_array(declarations, instruction), instruction)
        case "OpTypeRuntimeArray":
            return declarations.sizes.check_type(
                types.array(_part(declarations, words[0], instruction), 0), instruction
            )
        case "OpTypeStruct":
            return declarations.sizes.check_type(_struct(declarations, instruction), instruction)
        case "OpTypeImage":
            return _image(declarations, instruction)
        case "OpTypeSampledImage":
            image = declarations.type(words[0], instruction)
            if not isinstance(image, types.Image | Foreign):
                raise instruction.error(f"OpTypeSampledImage needs an image, not {image}")
            return image if isinstance(image, Foreign) else types.image(image.form._replace(combined=True))
        case "OpTypeSampler":
            return types.SAMPLER
        case "OpTypePointer":
            return types.UVEC2 if declarations.is_address(instruction.id) else Foreign("variable pointer")
        case "OpTypeAccelerationStructureKHR":
            return types.ACCELERATION_STRUCTURE
        case "OpTypeRayQueryKHR":
            return types.RAY_QUERY
    if not instruction.name.startswith("OpType"):
        raise instruction.error(f"the result of {instruction.name} is used as a type")
    return Foreign(instruction.name.removeprefix("OpType"))


def _numbers(declarations: Declarations, instruction: Instruction) -> Type:
    element, count = declarations.type(instruction.words[0], instruction), instruction.words[1]
    if isinstance(element, Foreign) or count > 4:
        return Foreign(f"vector of {count} {element}", element.width * count)
    is_vector = instruction.name == "OpTypeVector"
    is_column = isinstance(element, types.Vector) and element.kind is Kind.FLOAT
    if count < 2 or not (isinstance(element, types.Scalar) if is_vector else is_column):
        raise instruction.error(f"{instruction.name} cannot be made of {count} of {element}")
    return types.vector(element, count) if is_vector else types.matrix(element, count)


def _part(declarations: Declarations, id: int, user: Instruction) -> Type:
    type = declarations.type(id, user)
    if type is types.VOID:
        raise user.error(f"{user.name} cannot hold void")
    return type


def _array(declarations: Declarations, instruction: Instruction) -> types.Array:
    element, length = (
        _part(declarations, instruction.words[0], instruction),
        declarations.constant(instruction.words[1], instruction),
    )
    specialised = length if isinstance(length, SpecConstant) else None
    default = specialised.default if specialised else length
    if not isinstance(default, Constant) or not fit("int", (default.type,)) or default.integer < 1:
        raise instruction.error("the length of an array must be a positive integer constant")
    return types.array(element, default.integer, specialised)


def _struct(declarations: Declarations, instruction: Instruction) -> types.Struct:
    """Shares a struct with other modules, so that it is laid out once. Two in one module stay distinct."""
    members = tuple(_member(declarations, instruction, at) for at in range(len(instruction.words)))
    struct = _shared_struct(declarations.index.name(instruction.id), members)
    if struct in declarations.structs:
        struct = types.Struct(struct.name, members)
    declarations.structs.add(struct)
    return struct


@lru_cache(256)
def _shared_struct(name: str, members: tuple[Member, ...]) -> types.Struct:
    return types.Struct(name, members)


def _member(declarations: Declarations, struct: Instruction, position: int) -> Member:
    id, decorations = struct.words[position], declarations.index.decorations((struct.id, position))
    return Member(
        declarations.index.name((struct.id, position)),
        _part(declarations, id, struct),
        number(decorations, "Offset"),
        strides_of(declarations.index, id, decorations),
        "RelaxedPrecision" in decorations,
        qualifiers_of(decorations),
        varying_of(decorations, declarations.shader),
        is_address=declarations.is_address(arrays_of(declarations.index, id)[-1].id),
    )


def _image(declarations: Declarations, instruction: Instruction) -> Type:
    component, dimension, _depth, arrayed, multisampled, sampled, format, *_ = instruction.words
    dimension_name = name_of("Dim", dimension)
    if dimension_name not in _DIMENSIONS:
        return Foreign(f"{dimension_name} image")
    form = ImageForm(
        _DIMENSIONS[dimension_name],
        declarations.type(component, instruction),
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
