"""The signatures of a stage: which semantic holds each input and output, and in what order.

Direct3D links stages by register as well as by name. So the position comes first in both signatures, and each
location up to the last takes one whole register, used or not. System values follow them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from shadercc.ir.shader import PassedOn, Shader, Stage
from shadercc.ir.types import BOOL, FLOAT, UINT, Member, Type, Varying, array, vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.interface.interface_structs import Field, Share
from shadercc.passes.interface.sample_shading import runs_per_sample
from shadercc.reflect.varyings import type_at_vertex
from shadercc.targets.hlsl.model import ShaderModel


class _SystemValue(NamedTuple):
    semantic: str
    type: Type
    since: int = 50


_VEC3, _VEC4, _UVEC3 = vector(FLOAT, 3), vector(FLOAT, 4), vector(UINT, 3)
_SYSTEM_VALUES = {
    "VertexId": _SystemValue("SV_VertexID", UINT),
    "InstanceId": _SystemValue("SV_InstanceID", UINT),
    "Layer": _SystemValue("SV_RenderTargetArrayIndex", UINT),
    "ViewportIndex": _SystemValue("SV_ViewportArrayIndex", UINT),
    "PrimitiveShadingRateKHR": _SystemValue("SV_ShadingRate", UINT, 64),
    "ShadingRateKHR": _SystemValue("SV_ShadingRate", UINT, 64),
    "PrimitiveId": _SystemValue("SV_PrimitiveID", UINT),
    "CullPrimitiveEXT": _SystemValue("SV_CullPrimitive", BOOL),
    "InvocationId": _SystemValue("SV_GSInstanceID", UINT),
    "TessCoord": _SystemValue("SV_DomainLocation", _VEC3),
    "ViewIndex": _SystemValue("SV_ViewID", UINT, 61),
    "BaryCoordKHR": _SystemValue("SV_Barycentrics", _VEC3, 61),
    "BaryCoordNoPerspKHR": _SystemValue("SV_Barycentrics", _VEC3, 61),
    "FrontFacing": _SystemValue("SV_IsFrontFace", BOOL),
    "SampleId": _SystemValue("SV_SampleIndex", UINT),
    "SampleMask": _SystemValue("SV_Coverage", UINT),
    "FragDepth": _SystemValue("SV_Depth", FLOAT),
    "FragStencilRefEXT": _SystemValue("SV_StencilRef", UINT),
    "GlobalInvocationId": _SystemValue("SV_DispatchThreadID", _UVEC3),
    "WorkgroupId": _SystemValue("SV_GroupID", _UVEC3),
    "LocalInvocationId": _SystemValue("SV_GroupThreadID", _UVEC3),
    "LocalInvocationIndex": _SystemValue("SV_GroupIndex", UINT),
}
_NO_QUALIFIERS, _NOTHING = Varying(), PassedOn()
POSITIONS = ("Position", "FragCoord")
_DISTANCES = ("ClipDistance", "CullDistance")
_LEVELS = {"TessLevelOuter": "SV_TessFactor", "TessLevelInner": "SV_InsideTessFactor"}
_LEVEL_COUNTS = {"triangles": (3, 1), "quads": (4, 2), "isolines": (2, 0)}
_MAX_REGISTERS = 32


def is_patch_constant(variable: Variable) -> bool:
    """The decoration is not enough: glslang also puts Patch on built-ins such as TessCoord."""
    return variable.varying.patch and variable.varying.builtin in ("", *_LEVELS)


class Signatures:
    """Lays out signatures. Each method returns the fields for some variables, and records their semantics."""

    def __init__(self, shader: Shader, model: ShaderModel, vertex_semantics: Mapping[str, str]) -> None:
        self.shader = shader
        self.model = model
        self._vertex_semantics = vertex_semantics

    def linked(self, variables: Sequence[Variable], elsewhere: Sequence[Variable] = ()) -> list[Field]:
        """Lays out a vertex that passes between two stages. The locations of `elsewhere` get no padding."""
        position = [Share(each) for each in variables if each.varying.builtin in POSITIONS]
        # Without the modifier, every sample would get the pixel's centre.
        where = Varying(sampling="sample") if position and runs_per_sample(self.shader) else _NO_QUALIFIERS
        fields = [make_field("position", _VEC4, "SV_Position", position, where)]
        is_input = any(each.storage is Storage.INPUT for each in variables)
        preceding = self.shader.preceding if is_input else _NOTHING
        fields += self._registers(variables, elsewhere, preceding.locations)
        others = [each for each in variables if each.varying.builtin not in POSITIONS]
        system_values = self.system_values(others, preceding)
        self._check_size(len(fields) + _min_registers(system_values), variables)
        return fields + system_values

    def unlinked(self, variables: Sequence[Variable]) -> list[Field]:
        """Lays out vertex attributes, render targets, or a stream that is only captured."""
        fields = []
        for number, shares in sorted(self._by_location(variables).items()):
            first, semantic = shares[0].variable, f"TEXCOORD{number}"
            if self.shader.stage is Stage.VERTEX:
                semantic = self._vertex_semantics.get(str(number), semantic)
            elif self.shader.stage is Stage.FRAGMENT:
                semantic = f"SV_Target{number}"
            count = max(share.component + share.variable.type.count for share in shares)
            fields.append(make_field(first.name, vector(first.type.scalar, count), semantic, shares))
        return fields + self.system_values(variables)

    def per_primitive(self, variables: Sequence[Variable]) -> list[Field]:
        """Lays out a mesh's per-primitive outputs, which link by name alone and so need no padding."""
        return [each for each in self._registers(variables) if each.shares] + self.system_values(variables)

    def per_patch(self, variables: Sequence[Variable]) -> list[Field]:
        """Lays out patch constants: the tessellation factors, used or not, and then the locations."""
        fields, counts = [], _LEVEL_COUNTS[self.shader.primitives.input]
        for (name, semantic), count in zip(_LEVELS.items(), counts, strict=True):
            levels = [each for each in variables if each.varying.builtin == name]
            shares = [Share(each, at, at) for each in levels for at in range(min(count, each.type.count))]
            fields += [make_field(name, array(FLOAT, count), semantic, shares)] if count else []
        for other in (each for each in variables if each.varying.builtin not in ("", *_LEVELS)):
            raise self.model.refuse(other.origin, f"the built-in {other.varying.builtin} for a whole patch")
        registers = list(self._registers(variables))
        self._check_size(sum(counts) + len(registers), variables)
        return fields + registers

    def system_values(self, variables: Sequence[Variable], preceding: PassedOn = _NOTHING) -> list[Field]:
        """Lays out system values.

        Those of the preceding stage come first, read or not, so that each is in the same register.
        """
        builtins = {each.varying.builtin: each for each in variables if each.varying.builtin}
        for name, variable in builtins.items():
            if name not in _SYSTEM_VALUES and name not in _DISTANCES:
                raise self.model.refuse(variable.origin, f"the built-in {name}")
        counts, fields = dict(preceding.builtins), list[Field]()
        # FXC packs a primitive's id alike in two stages only if it comes before the layer.
        is_written = any(each.storage is Storage.OUTPUT for each in variables)
        order = (*_DISTANCES, *["PrimitiveId"] * is_written, *_SYSTEM_VALUES)
        for name in dict.fromkeys([*counts, *filter(builtins.__contains__, order)]):
            if name in _DISTANCES:
                fields += _distances(name, builtins.get(name), counts.get(name, 0))
            elif name in builtins:
                fields.append(self._system_value(builtins[name]))
            elif self.shader.stage is Stage.FRAGMENT:  # the others cannot declare these, which come last
                fields.append(make_field(f"unused_{name}", UINT, _SYSTEM_VALUES[name].semantic, []))
        return fields

    def _system_value(self, variable: Variable) -> Field:
        shader, name, varying = self.shader, variable.varying.builtin, _NO_QUALIFIERS
        semantic, type, since = _SYSTEM_VALUES[name]
        self.model.require(since, f"the built-in {name}", variable.origin)
        if name == "ViewIndex" and shader.stage is Stage.TASK:
            raise self.model.refuse(variable.origin, "the view's index in a task shader")
        if name == "InvocationId" and shader.stage is Stage.TESSELLATION_CONTROL:
            semantic = "SV_OutputControlPointID"
        elif name == "TessCoord" and shader.primitives.input != "triangles":
            type = vector(FLOAT, 2)
        elif name == "BaryCoordKHR":
            varying = Varying(sampling=variable.varying.sampling)
        elif name == "BaryCoordNoPerspKHR":
            varying = Varying(interpolation="noperspective", sampling=variable.varying.sampling)
            semantic += "1" if shader.find_builtin("BaryCoordKHR", Storage.INPUT) else ""
        return make_field(variable.name, type, semantic, [Share(variable)], varying)

    def _by_location(self, variables: Sequence[Variable]) -> dict[int, list[Share]]:
        found: dict[int, list[Share]] = defaultdict(list)
        for variable in (each for each in variables if not each.varying.builtin):
            varying = variable.varying
            if type_at_vertex(variable).width == 64:
                raise self.model.refuse(variable.origin, "64-bit inputs and outputs")
            # The second source of dual-source blending is the second target.
            found[(varying.location or 0) + varying.index].append(Share(variable, varying.component))
        return found

    def _registers(
        self, variables: Sequence[Variable], elsewhere: Sequence[Variable] = (), at_least: int = 0
    ) -> Iterator[Field]:
        by_location, taken = self._by_location(variables), self._by_location(elsewhere)
        for number in range(max([at_least - 1, *by_location, *taken]) + 1):
            shares, semantic = by_location[number], f"TEXCOORD{number}"
            if shares:
                first = shares[0].variable
                type = vector(type_at_vertex(first).scalar, 4)
                yield make_field(first.name, type, semantic, shares, self._interpolation(first))
            elif number not in taken:
                yield make_field(f"unused_{number}", _VEC4, semantic, [])

    def _interpolation(self, variable: Variable) -> Varying:
        varying = variable.varying
        if varying.patch:
            return _NO_QUALIFIERS
        is_raw = varying.per_primitive or (varying.arrayed and self.shader.stage is Stage.FRAGMENT)
        if is_raw or type_at_vertex(variable).is_integer or varying.interpolation == "flat":
            return replace(varying, interpolation="flat", sampling="center")  # which takes no other modifier
        return varying

    def _check_size(self, registers: int, variables: Sequence[Variable]) -> None:
        if registers > _MAX_REGISTERS:
            last = max(variables, key=lambda each: each.varying.location or 0)
            what = f"a signature of {registers} registers, where {_MAX_REGISTERS} fit"
            raise self.model.refuse(last.origin, what, "lower locations")


def _min_registers(system_values: Sequence[Field]) -> int:
    """Returns a lower bound: compilers pack distances together, and likewise the layer and the viewport."""
    distances = sum(e.member.type.count for e in system_values if "Distance" in e.member.varying.semantic)
    return (distances + 3) // 4 + any("ArrayIndex" in each.member.varying.semantic for each in system_values)


def _distances(name: str, variable: Variable | None, written: int) -> Iterator[Field]:
    own = type_at_vertex(variable).count if variable else 0
    for first in range(0, max(own, written), 4):
        elements = range(first, min(first + 4, max(own, written)))
        shares = [Share(variable, at - first, at) for at in elements if variable and at < own]
        yield make_field(
            f"{name}{first // 4}", vector(FLOAT, len(elements)), f"SV_{name}{first // 4}", shares
        )


def make_field(
    name: str, type: Type, semantic: str, shares: list[Share], varying: Varying = _NO_QUALIFIERS
) -> Field:
    for share in shares:
        if not share.element:
            share.variable.varying = replace(share.variable.varying, semantic=semantic)
    is_invariant = any(
        share.variable.varying.invariant and share.variable.storage is Storage.OUTPUT for share in shares
    )
    return Field(
        Member(name, type, varying=replace(varying, semantic=semantic, invariant=is_invariant)), shares
    )
