"""Makes every attribute and varying a float, and every colour a `vec4` that is only written.

in ivec4 joints;  joints            attribute vec4 joints;  ivec4(joints)
gl_VertexID                         attribute float shadercc_vertex_index;  int(shadercc_vertex_index)
"""

from dataclasses import dataclass, replace

from shadercc.ir.builder import Builder
from shadercc.ir.departures import Departure
from shadercc.ir.nodes import root
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import at_end, at_start
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import FLOAT, Array, Kind, Matrix, Struct, Value, innermost, location_count
from shadercc.ir.values import Storage, Variable, zero
from shadercc.passes.interface.stage_structs import is_between_stages, require_position
from shadercc.passes.memory.views import Finder, Location, View, always, relocate
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.legacy import features

COUNTING_ATTRIBUTES = {"VertexIndex": "shadercc_vertex_index", "InstanceId": "shadercc_instance_index"}


def can_declare(dialect: Dialect, stage: Stage, variable: Variable) -> bool:
    """Decides alike for both ends of a varying, so that stages link."""
    type = variable.type
    if isinstance(type, Array):
        is_varying = (variable.storage is Storage.OUTPUT) == (stage is Stage.VERTEX)
        is_plain = type.element.kind is Kind.FLOAT
        return is_varying and is_plain and not dialect.is_es
    is_oblong = isinstance(type, Matrix) and type.count != type.element.count
    return not isinstance(type, Struct) and not (is_oblong and dialect.is_es)


def pass_floats(shader: Shader, dialect: Dialect) -> None:
    uses = prune(shader)
    moved: dict[Variable, tuple[list[Variable], Finder]] = {}
    for variable in shader.variables(Storage.INPUT, Storage.OUTPUT):
        varying, is_float = variable.varying, innermost(variable.type).kind is Kind.FLOAT
        if varying.builtin and varying.builtin not in COUNTING_ATTRIBUTES:
            continue
        if variable not in uses and variable.storage is Storage.INPUT and shader.stage is Stage.FRAGMENT:
            shader.globals.remove(variable)
            continue
        if is_between_stages(shader, variable):
            _check_interpolation(shader, dialect, variable, is_float)
        elif shader.stage is Stage.FRAGMENT:
            dialect.require(needs.DUAL_SOURCE if varying.index else None, variable.origin)
            if not is_float:
                raise features.refuse_as_too_old(dialect, variable.origin, "a render target of integers")
        if not is_float:
            floats = replace(variable, type=variable.type.with_scalar(FLOAT), relaxed=False)
            is_rounded = is_between_stages(shader, variable)
            moved[variable] = [floats], always(_AsFloats(variable.type, Location(floats), is_rounded))
    relocate(shader, moved)
    _locate_counting_attributes(shader)


def _check_interpolation(shader: Shader, dialect: Dialect, variable: Variable, is_float: bool) -> None:
    varying = variable.varying
    if varying.interpolation == "flat" or not is_float:
        name = variable.name or f"location {varying.location}"
        cause = f"{dialect.target} interpolates the flat varying '{name}', which is right only if all the "
        cause += "vertices of a primitive give it one value"
        shader.depart(Departure.FLAT_VARYINGS, variable.origin, cause, "use a later version")
        variable.varying = replace(varying, interpolation="smooth", sampling="center")
    elif varying.interpolation == "noperspective":
        dialect.require(needs.NO_PERSPECTIVE, variable.origin)
    elif varying.sampling != "center":
        is_centroid = varying.sampling == "centroid"
        dialect.require(features.CENTROID if is_centroid else needs.INTERPOLATION, variable.origin)


def _locate_counting_attributes(shader: Shader) -> None:
    inputs = shader.variables(Storage.INPUT)
    taken = {
        each.varying.location + row
        for each in inputs
        if each.varying.location is not None
        for row in range(location_count(each.type))
    }
    for variable in (each for each in inputs if each.varying.builtin in COUNTING_ATTRIBUTES):
        location = min(set(range(len(taken) + 1)) - taken)
        variable.varying = replace(variable.varying, location=location)
        taken.add(location)


@dataclass(slots=True, eq=False, repr=False)
class _AsFloats(View):
    """A view of integers that are stored as floats. Interpolation may leave those a little off."""

    location: Location
    is_rounded: bool

    def part(self, builder: Builder, index: Value) -> View:
        return _AsFloats(self.type.element, self.location.at(index), self.is_rounded)

    def load(self, builder: Builder) -> Value:
        value = builder.load(self.location.place(builder))
        if self.is_rounded:
            value = builder.op(Op.FLOOR, builder.op(Op.ADD, value, 0.5))
        return builder.convert(value, self.type.scalar)

    def store(self, builder: Builder, value: Value) -> None:
        floats = builder.convert(value, FLOAT)
        builder.store(self.location.place(builder), floats)


def write_colours_last(shader: Shader) -> None:
    """Keeps a colour that the code reads in a variable of its own, since `gl_FragColor` is only `mediump`."""
    read = {root(each.args[0]) for each in shader.nodes() if each.op is Op.LOAD}
    outputs = shader.variables(Storage.OUTPUT) if shader.stage is Stage.FRAGMENT else []
    copies = {e: shader.add(replace(e)) for e in outputs if e in read and not e.varying.builtin}
    for variable in copies:
        variable.make_private()

    def write(builder: Builder) -> None:
        for variable, colour in copies.items():
            builder.store(colour, builder.load(variable))

    if copies:
        at_end(shader, write)


def write_position(shader: Shader) -> None:
    """Gives a position to a vertex shader that has none, since GLSL 1.20 does not link one without."""
    position = shader.find_builtin("Position", Storage.OUTPUT)
    if shader.stage is Stage.VERTEX and position not in prune(shader):
        require_position(shader)
        position = shader.find_builtin("Position", Storage.OUTPUT)
        assert position
        with at_start(shader) as builder:
            builder.store(position, zero(position.type))
