"""Checks the stages of one variant against each other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from shadercc.engine.mismatch_locations import MismatchLocation, StageDeclaration, stage_mention
from shadercc.errors import Message, SourceLocation
from shadercc.frontends.logs import Semantic
from shadercc.frontends.recipe import STAGES
from shadercc.reflect.model import BlockMember, DataType, StageVariable
from shadercc.targets.survey import Declared, Survey

_TEXTURE_KINDS = {"combined_texture", "texture", "sampler"}  # a combined descriptor serves all three
_CLASSIC = ("vertex", "tessellation_control", "tessellation_evaluation", "geometry", "fragment")
_RAYS = ("ray_generation", "intersection", "any_hit", "closest_hit", "miss", "callable")
_PIPELINES = (_CLASSIC, ("task", "mesh", "fragment"), _RAYS)
_PREDECESSORS = {
    "tessellation_control": ("vertex",),
    "tessellation_evaluation": ("tessellation_control",),
    "geometry": ("vertex", "tessellation_evaluation"),
    "fragment": ("vertex", "tessellation_evaluation", "geometry", "mesh"),
}
_TESSELLATED_PRIMITIVES = {"triangles": "triangles", "quads": "triangles", "isolines": "lines"}


@dataclass(frozen=True)
class SurveyedStage:
    """One stage of one variant, with what it declares."""

    file: str
    survey: Survey
    language: str
    semantics: tuple[Semantic, ...]
    is_direct3d: bool  # HLSL whose registers are separate from the other stages'

    @property
    def has_registers(self) -> bool:
        """Whether each class of resource is numbered separately, as in HLSL."""
        return self.language in ("hlsl", "slang")

    @property
    def links_by_semantic(self) -> bool:
        """Whether varyings are matched by semantic, which HLSL does unless it gives locations."""
        has_varyings = bool(self.survey.inputs or self.survey.outputs)
        return self.language == "hlsl" and (bool(self.semantics) or not has_varyings)

    def semantic(self, is_input: bool, location: int | None) -> str | None:
        return next((each.name for each in self.semantics if each[:2] == (is_input, location)), None)

    def __hash__(self) -> int:
        return id(self.survey)  # equal surveys are one object, and slow to hash

    def __str__(self) -> str:
        return stage_mention(self.survey.stage, self.file)


def in_pipeline_order(stages: Iterable[SurveyedStage]) -> tuple[SurveyedStage, ...]:
    return tuple(sorted(stages, key=lambda each: list(STAGES).index(each.survey.stage)))


def mismatches(stages: Sequence[SurveyedStage]) -> Iterator[Message]:
    """Yields an error for each disagreement between the stages, which must be in pipeline order."""
    for first, second in combinations(stages, 2):
        location = SourceLocation(second.file)
        yield from [Message("error", each, location) for each in _kinds(first, second)] or _resources(
            first, second
        )
        yield from _varyings(first, second) if (first, second) in neighbours(stages) else ()
        yield from (Message("error", each, location) for each in _primitives_and_payload(first, second))


def varying_error(
    cause: str,
    writer: SurveyedStage,
    output: StageVariable | None,
    reader: SurveyedStage,
    input: StageVariable,
) -> Message:
    """Returns an error that will have the lines of both declarations. `cause` should name the writer."""
    own, other = _declaration(reader, input, True), _declaration(writer, output, False) if output else None
    return Message("error", cause, MismatchLocation(reader.file, own=own, other=other))


def _declaration(stage: SurveyedStage, variable: StageVariable, is_input: bool) -> StageDeclaration:
    names = (variable.name, stage.semantic(is_input, variable.location) or "")
    return StageDeclaration(stage.file, stage.survey.stage, "input" if is_input else "output", names)


def _resource_error(
    cause: str, first: SurveyedStage, theirs: tuple[str, ...], second: SurveyedStage, ours: tuple[str, ...]
) -> Message:
    """Does what `varying_error` does, for two resources that are given by their names."""
    own = StageDeclaration(second.file, second.survey.stage, "resource", ours)
    other = StageDeclaration(first.file, first.survey.stage, "resource", theirs)
    return Message("error", cause, MismatchLocation(second.file, own=own, other=other))


def neighbours(stages: Sequence[SurveyedStage]) -> list[tuple[SurveyedStage, SurveyedStage]]:
    """Returns the pairs of stages in which the first writes the second's inputs."""
    return [
        pair
        for pair in pairwise(stages)
        if pair[0].survey.stage in _PREDECESSORS.get(pair[1].survey.stage, ())
    ]


def _kinds(first: SurveyedStage, second: SurveyedStage) -> Iterator[str]:
    kinds = (first.survey.stage, second.survey.stage)
    is_repeated = kinds[0] == kinds[1] and kinds[0] not in _RAYS
    if is_repeated or not any(set(kinds) <= set(each) for each in _PIPELINES):
        yield f"{first} and {second} cannot be in one program"


def _primitives_and_payload(first: SurveyedStage, second: SurveyedStage) -> Iterator[str]:
    """Checks what one stage passes to the next besides varyings."""
    before, own = first.survey.primitives, second.survey.primitives
    match first.survey.stage, second.survey.stage:
        case "tessellation_control", "tessellation_evaluation":
            for name, theirs, ours in zip(own._fields, before, own, strict=True):
                is_default = (ours, second.has_registers) == ("equal", True)  # Slang always states it
                if theirs and ours and theirs != ours and not is_default:
                    yield f"the tessellator's {name} is {ours} here, but {theirs} in {first}"
        case "tessellation_evaluation", "geometry" if made := before.output or _TESSELLATED_PRIMITIVES.get(
            before.input
        ):
            yield from [f"it takes {own.input}, but {first} makes {made}"] * (made != own.input)
        case "task", "mesh" if (second.survey.task_payload or 0) > (first.survey.task_payload or 0):
            sizes = second.survey.task_payload, first.survey.task_payload or 0
            yield f"its payload has {sizes[0]} bytes, but {first} passes {sizes[1]}"


def type_at_vertex(variable: StageVariable) -> DataType:
    return replace(variable.type, array=variable.type.array[variable.arrayed :])


def _type_name(type: DataType) -> str:
    shape = f"x{type.columns}" * (type.columns > 1) + f"x{type.components}" * (type.components > 1)
    return type.scalar + shape + "".join(f"[{count or ''}]" for count in type.array)


def counterpart(variable: StageVariable, others: Sequence[StageVariable]) -> StageVariable | None:
    slot = (variable.location, variable.component)
    return next((each for each in others if (each.location, each.component) == slot), None)


def _varyings(writer: SurveyedStage, reader: SurveyedStage) -> Iterator[Message]:
    for input in reader.survey.inputs:
        if (input.location, input.component) in reader.survey.unread:
            continue
        output = counterpart(input, writer.survey.outputs)
        where = f"location {input.location}" + f", component {input.component}" * bool(input.component)
        subject = f"the input '{input.name}' at {where}" if input.name else f"the input at {where}"
        if reader.survey.opengl and input.name:  # whose source may give no locations
            subject = f"the input '{input.name}'"
        wanted, written = reader.semantic(True, input.location), writer.semantic(False, input.location)
        if output is None:
            output = next((e for e in writer.survey.outputs if input.name and e.name == input.name), None)
            hint = f"; its '{input.name}' is at location {output.location}" if output else ""
            cause = f"is not an output of {writer}{hint}"
        elif wanted and written and wanted != written:
            cause = f"is {wanted}, but {writer} writes {written} there; declare them in one order"
        elif not can_feed(output, input, reader):
            ours, theirs = (_type_name(type_at_vertex(each)) for each in (input, output))
            cause = f"is {ours}, but {writer} writes {theirs}"
        elif output.rate != input.rate:
            cause = f"is for each {input.rate}, but {writer} writes one for each {output.rate}"
        elif output.stream and reader.survey.stage == "fragment":
            cause = f"is in stream {output.stream} of {writer}, which is not rasterised"
        else:
            continue
        yield varying_error(f"{subject} {cause}", writer, output, reader, input)


def can_feed(output: StageVariable, input: StageVariable, reader: SurveyedStage) -> bool:
    """Whether the types agree. Except in OpenGL, an input may leave out the last components of a vector."""
    theirs, ours = type_at_vertex(output), type_at_vertex(input)
    may_be_narrower = ours.columns == 1 and ours.components < theirs.components and not reader.survey.opengl
    return theirs == (replace(ours, components=theirs.components) if may_be_narrower else ours)


def _resources(first: SurveyedStage, second: SurveyedStage) -> Iterator[Message]:
    theirs = first.survey.resources
    for own in second.survey.resources:
        key = own.shared.key
        is_pushed = key.kind == "push_constants"
        same_binding = [
            each
            for each in theirs
            if each.shared.key[:2] == key[:2] and (each.shared.key.kind == "push_constants") == is_pushed
        ]
        alike = [each for each in same_binding if each.shared.key.kind == key.kind]
        kinds = {key.kind, *(each.shared.key.kind for each in same_binding)}
        if not alike and (kinds <= _TEXTURE_KINDS or "slang" in (first.language, second.language)):
            continue
        # A module may declare one binding in several ways, and then any of them will do.
        differences = [difference(own, each, second.has_registers) for each in alike or same_binding]
        if differences and all(differences) and not key.alias:
            name = next(iter(own.shared.names), "")
            numbers = own.shared.register or f"set {key.set}, binding {key.binding}"
            where = "the push constants" if is_pushed else f"'{name}' at {numbers}"
            cause = f"{where} must be as in {first}, but {differences[0]}"
            yield _resource_error(
                cause, first, (alike or same_binding)[0].shared.names, second, own.shared.names
            )


def difference(own: Declared, other: Declared, by_name: bool) -> str:
    """Describes how two resources at one binding differ, or returns "" if they agree.

    Direct3D 11 gives each stage its own registers, so in HLSL only the name shows that two are one resource.
    `by_name` asks for that comparison.
    """
    names, others = own.shared.names, other.shared.names
    if by_name and names and others and set(names).isdisjoint(others):
        return f"it is '{others[0]}' there; give them one name, or different registers"
    for what, here, there in (
        ("it is a", own.shared.key.kind.replace("_", " "), other.shared.key.kind.replace("_", " ")),
        ("its number of elements is", own.shared.most, other.shared.most),
        ("its image is", _image_name(own), _image_name(other)),
    ):
        if here != there:
            return f"{what} {here} here, and {there} there"
    return next(_members(own.block.members, other.block.members, ""), "") if own.block and other.block else ""


def _image_name(declared: Declared) -> str:
    info = declared.image
    flags = [name for name in ("arrayed", "multisampled") if getattr(info, name, False)]
    return " ".join([info.dimension, *flags, info.scalar]) if info else ""


def _members(own: Sequence[BlockMember], others: Sequence[BlockMember], path: str) -> Iterator[str]:
    """Describes the members of a block that disagree. A stage may omit members, or rename them."""
    offsets = {each.name: each.offset for each in others if each.name}
    for member in own:
        name = f"'{path}{member.name}'"
        if offsets.get(member.name, member.offset) != member.offset:
            yield f"{name} is at offset {member.offset} here, and {offsets[member.name]} there"
        for other in others:
            if member.offset == other.offset and member.type != other.type:
                yield f"{name} is {_type_name(member.type)} here, and {_type_name(other.type)} there"
            elif member.offset == other.offset:
                if _strides(member) != _strides(other):
                    yield f"{name} has other strides or majorness there"
                yield from _members(member.members, other.members, f"{path}{member.name}.")
            elif other.offset < member.offset + member.size and member.offset < other.offset + other.size:
                yield f"{name} at {member.offset} overlaps '{path}{other.name}' at {other.offset} there"


def _strides(member: BlockMember) -> object:
    return member.array_strides, member.matrix_stride, member.row_major
