"""Fits one stage to the rest of its program, before any other pass.

Targets number all the resources of a shader, used or not. So each stage is given those of the others too,
and all arrive at the same slots. Varyings get what stricter linkers than Vulkan's need on both sides.
"""

import re
from dataclasses import replace

from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    FLOAT,
    SAMPLER,
    Dimension,
    ImageForm,
    Kind,
    Struct,
    Type,
    Varying,
    array,
    image,
    innermost,
    matrix,
    scalar,
    vector,
)
from shadercc.ir.values import BLOCK_STORAGES, Resource, Storage, Variable
from shadercc.passes.interface.narrow_inputs import widen_inputs
from shadercc.passes.interface.split_varyings import split_varyings
from shadercc.passes.resources.binding_models import replace_resources
from shadercc.reflect.linkage import Linkage, SharedResource, keyed
from shadercc.reflect.model import StageVariable

_MOST_IN_A_PATCH = 32


def link(shader: Shader, linkage: Linkage) -> None:
    share_resources(shader, linkage)
    shader.colours, shader.is_last = linkage.colours, linkage.is_last
    shader.preceding, shader.links_by_location = linkage.preceding, linkage.links_by_location
    shader.is_in_program = linkage.is_program
    shader.primitives = linkage.primitives or shader.primitives
    if linkage.next_inputs or linkage.dropped or linkage.added or linkage.invariant or linkage.widened:
        _match_varyings(shader, linkage)


def share_resources(shader: Shader, linkage: Linkage) -> None:
    own, suffixes = dict(keyed(shader.resources)), dict(linkage.suffixes)
    declared = {own.get(each.key) or _foreign(each): each for each in linkage.resources}

    def linked(resource: Resource) -> Resource:
        key, names, most, is_readonly, uses, _ = declared[resource]
        suffix = suffixes.get(key, "")
        return replace(resource, names=names, most=most, is_readonly=is_readonly, uses=uses, suffix=suffix)

    shader.resources = list(declared)
    replace_resources(shader, linked)
    uniforms = {name for each in linkage.resources for name in each.names}
    for variable in shader.globals:
        if variable.resource:
            variable.name = variable.name and variable.name + variable.resource.suffix
        elif variable.storage is Storage.INPUT and variable.name and variable.name in uniforms:
            variable.name += "_in"  # WebGL links no attribute that has the name of another stage's uniform


def _foreign(shared: SharedResource) -> Resource:
    """Makes a stand-in for another stage's resource. Its type need only be of the right kind."""
    set, binding, kind, _ = shared.key
    form = ImageForm(
        Dimension.D2, FLOAT, storage=kind.startswith("storage"), combined=kind == "combined_texture"
    )
    storage = Storage(kind) if kind in BLOCK_STORAGES else Storage.HANDLE
    type: Type = (
        Struct("", ()) if storage in BLOCK_STORAGES else SAMPLER if kind == "sampler" else image(form)
    )
    type = ACCELERATION_STRUCTURE if kind == str(ACCELERATION_STRUCTURE) else type
    return Resource("", type, storage, set, binding, register=shared.register, is_foreign=True)


def _match_varyings(shader: Shader, linkage: Linkage) -> None:
    split_varyings(shader, can_declare=lambda variable: not isinstance(innermost(variable.type), Struct))
    next_inputs = {each.location: each for each in linkage.next_inputs}
    for output in shader.variables(Storage.OUTPUT):
        if read := next_inputs.get(output.varying.location):
            output.varying = replace(output.varying, interpolation=read.interpolation, sampling=read.sampling)
    for input in shader.variables(Storage.INPUT):
        place = (input.varying.location, input.varying.component)
        if place in linkage.dropped:
            shader.globals.remove(input)
        elif input.varying.location is not None:
            input.varying = replace(input.varying, invariant=place in linkage.invariant)
    widen_inputs(shader, dict(linkage.widened))
    shader.globals += (_input(each, shader) for each in linkage.added)


def _input(written: StageVariable, shader: Shader) -> Variable:
    kind, width = re.split(r"(?=\d)", written.type.scalar, maxsplit=1)
    type = vector(scalar(Kind(kind), int(width)), written.type.components)
    type = matrix(type, written.type.columns) if written.type.columns > 1 else type
    is_arrayed = shader.stage is not Stage.FRAGMENT and written.rate != "patch"
    vertices = shader.primitives.input_vertices if shader.stage is Stage.GEOMETRY else _MOST_IN_A_PATCH
    for count in reversed([*[vertices] * is_arrayed, *written.type.array[written.arrayed :]]):
        type = array(type, count)
    varying = Varying(
        written.location, written.component, interpolation=written.interpolation, sampling=written.sampling
    )
    varying = replace(
        varying, arrayed=is_arrayed, patch=written.rate == "patch", per_primitive=written.rate == "primitive"
    )
    if varying.per_primitive:
        shader.features = {Feature.PER_PRIMITIVE_INPUTS: shader.entry.origin, **shader.features}
    return Variable(type, Storage.INPUT, varying=varying, name=written.name)
