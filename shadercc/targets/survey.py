"""What one compiled stage declares, for matching it with the other stages and variants."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from shadercc.errors import UnsupportedError
from shadercc.ir.nodes import root
from shadercc.ir.ops import INTERPOLATIONS, Op
from shadercc.ir.prune import prune
from shadercc.ir.shader import PassedOn, Primitives, Shader
from shadercc.ir.types import Struct, Type, contained, element_count, innermost, location_count
from shadercc.ir.values import Resource, Storage, Use
from shadercc.lift.entry import lift_interface
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.interface.unused_builtins import drop_unused_builtins
from shadercc.passes.resources.combine_samplers import combine_samplers
from shadercc.passes.resources.comparison_samplers import infer_comparison
from shadercc.passes.runner import call
from shadercc.recursion import deep_recursion
from shadercc.reflect.describe import image_info, stage_variables
from shadercc.reflect.layout import block_layout
from shadercc.reflect.linkage import Linkage, ResourceKey, SharedResource, keyed
from shadercc.reflect.model import BlockLayout, ImageInfo, StageVariable
from shadercc.reflect.slots import use_of
from shadercc.reflect.varyings import packed_size, type_at_vertex
from shadercc.spirv.opengl_notes import Interface
from shadercc.targets.backend import TranslationUnit

_PASSED_ON = ("ClipDistance", "CullDistance", "PrimitiveId", "Layer", "ViewportIndex", "ShadingRateKHR")


class Declared(NamedTuple):
    shared: SharedResource
    image: ImageInfo | None
    block: BlockLayout | None
    spelling: tuple[object, ...]  # what else OpenGL compares: the names of structs, and precisions
    is_used: bool


class Survey(NamedTuple):
    stage: str
    inputs: tuple[StageVariable, ...]  # those that have locations
    outputs: tuple[StageVariable, ...]
    unread: frozenset[tuple[int | None, int]]  # the locations and components of inputs
    invariant: frozenset[tuple[int | None, int]]  # those of outputs
    resources: tuple[Declared, ...]
    constants: frozenset[str]  # their names and ids
    primitives: Primitives
    task_payload: int | None  # its size
    passed_on: PassedOn
    builtin_inputs: frozenset[str]
    opengl: Interface | None  # what an OpenGL source declares by name


@deep_recursion()
def survey(unit: TranslationUnit, entry_point: str | None) -> Survey:
    passes = [
        call(each)
        for each in (_split_structs, drop_unused_builtins, infer_comparison, combine_samplers, prune)
    ]
    try:
        shader = unit.lowered(entry_point, passes)
    except UnsupportedError:  # the `spirv` target still takes it
        shader = lift_interface(unit.index, unit.index.entry_point(entry_point))
    read = {root(node.args[0]) for node in shader.nodes() if node.op is Op.LOAD or node.op in INTERPOLATIONS}
    unread = (
        each.varying for each in shader.variables(Storage.INPUT) if shader.functions and each not in read
    )
    inputs, outputs = (
        tuple(each for each in stage_variables(shader, storage, lambda _: "") if each.location is not None)
        for storage in (Storage.INPUT, Storage.OUTPUT)
    )
    constants = (name for each in shader.spec_constants for name in (each.name, str(each.id)))
    payloads = (packed_size(each.type) for each in shader.variables(Storage.TASK_PAYLOAD))
    places = frozenset((each.location, each.component) for each in unread)
    written = (each.varying for each in shader.variables(Storage.OUTPUT))
    invariant = frozenset((each.location, each.component) for each in written if each.invariant)
    return Survey(
        shader.stage.value,
        inputs,
        outputs,
        places,
        invariant,
        _declared(shader),
        frozenset(constants),
        shader.primitives,
        max(payloads, default=None),
        _passed_on(shader),
        frozenset(each.varying.builtin for each in shader.variables(Storage.INPUT)),
        shader.opengl and shader.opengl.interface,
    )


def _passed_on(shader: Shader) -> PassedOn:
    outputs = [
        each for each in shader.variables(Storage.OUTPUT) if not (each.varying.stream or each.varying.patch)
    ]
    ends = (
        each.varying.location + location_count(type_at_vertex(each))
        for each in outputs
        if each.varying.location is not None
    )
    builtins = {
        each.varying.builtin.replace("PrimitiveShading", "Shading"): type_at_vertex(each).count
        for each in outputs
    }
    return PassedOn(
        max(ends, default=0), tuple((each, builtins[each]) for each in _PASSED_ON if each in builtins)
    )


def _split_structs(shader: Shader) -> None:
    split_varyings(shader, can_declare=lambda variable: not isinstance(innermost(variable.type), Struct))


def _declared(shader: Shader) -> tuple[Declared, ...]:
    uses: dict[Resource | None, set[Use]] = defaultdict(set)
    is_relaxed = {each.resource: each.relaxed for each in shader.globals}
    for variable in shader.variables(Storage.HANDLE):
        uses[variable.resource].add(use_of(variable))
        uses[variable.sampler].add(Use(use_of(variable).compares))
    declared, used = [], {*is_relaxed, *uses}
    for key, resource in keyed(shader.resources):
        inner = innermost(resource.type)
        shared = SharedResource(
            key,
            resource.names,
            element_count(resource.type),
            resource.is_readonly,
            tuple(sorted(uses[resource])),
            resource.register,
        )
        block = block_layout(inner) if isinstance(inner, Struct) else None
        spelling = (is_relaxed.get(resource, False), *_spelling(inner))
        declared.append(Declared(shared, image_info(inner), block, spelling, resource in used))
    return tuple(declared)


def _spelling(type: Type) -> list[object]:
    structs = (each for each in contained(type) if isinstance(each, Struct))
    return [(each.name, *(member.relaxed for member in each.members)) for each in structs]


def shared_by(surveys: Iterable[Survey]) -> Linkage:
    """Returns the part of the linkage that is the same for every stage and variant."""
    resources: dict[ResourceKey, SharedResource] = {}
    colours = 0
    for survey in surveys:
        for own in (each.shared for each in survey.resources):
            known = resources.setdefault(own.key, own)
            uses = tuple(sorted({*known.uses, *own.uses}))
            resources[own.key] = SharedResource(
                own.key,
                tuple(dict.fromkeys((*known.names, *own.names))),
                max(known.most, own.most),
                known.is_readonly and own.is_readonly,
                uses,
                own.register,
            )
        if survey.stage == "fragment":
            colours = max(
                [colours, *((each.location or 0) + each.index + _rows(each) for each in survey.outputs)]
            )
    return Linkage(tuple(resources[key] for key in sorted(resources)), colours)


def _rows(variable: StageVariable) -> int:
    return variable.type.array[0] if variable.type.array else 1
