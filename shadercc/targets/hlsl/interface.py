"""The signatures of a stage: which semantic holds each input and output, and in what order.

Direct3D links stages by register as well as by name. So the position comes first in both signatures, and each
location up to the last takes one whole register, used or not. System values follow them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import BOOL, FLOAT, UINT, Array, Member, Type, Varying, vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.interface_structs import Field, Share, wrap_entry_point
from shadercc.targets.hlsl.model import Model

_VEC4, _UVEC3 = vector(FLOAT, 4), vector(UINT, 3)
_SYSTEM_VALUES: dict[str, tuple[str, Type]] = {
    "Position": ("SV_Position", _VEC4),
    "FragCoord": ("SV_Position", _VEC4),
    "VertexId": ("SV_VertexID", UINT),
    "InstanceId": ("SV_InstanceID", UINT),
    "Layer": ("SV_RenderTargetArrayIndex", UINT),
    "ViewportIndex": ("SV_ViewportArrayIndex", UINT),
    "PrimitiveId": ("SV_PrimitiveID", UINT),
    "FrontFacing": ("SV_IsFrontFace", BOOL),
    "SampleId": ("SV_SampleIndex", UINT),
    "SampleMask": ("SV_Coverage", UINT),
    "FragDepth": ("SV_Depth", FLOAT),
    "GlobalInvocationId": ("SV_DispatchThreadID", _UVEC3),
    "WorkgroupId": ("SV_GroupID", _UVEC3),
    "LocalInvocationId": ("SV_GroupThreadID", _UVEC3),
    "LocalInvocationIndex": ("SV_GroupIndex", UINT),
}
_PLAIN = Varying()
_DISTANCES = ("ClipDistance", "CullDistance")


def make_signatures(shader: Shader, model: Model, vertex_semantics: Mapping[str, str]) -> None:
    signature = _Signature(shader, model, vertex_semantics)
    wrap_entry_point(shader, signature.fields(Storage.INPUT), signature.fields(Storage.OUTPUT))


class _Signature:
    def __init__(self, shader: Shader, model: Model, vertex_semantics: Mapping[str, str]) -> None:
        self._shader = shader
        self._model = model
        self._vertex_semantics = vertex_semantics

    def fields(self, storage: Storage) -> list[Field]:
        variables, stage = self._shader.variables(storage), self._shader.stage
        builtins = {each.varying.builtin: each for each in variables if each.varying.builtin}
        for name, variable in builtins.items():
            if name not in _SYSTEM_VALUES and name not in _DISTANCES:
                raise self._model.refuse(variable.origin, f"the built-in {name}")
        is_linked = (stage, storage) in ((Stage.VERTEX, Storage.OUTPUT), (Stage.FRAGMENT, Storage.INPUT))
        position = builtins.pop("Position", None) or builtins.pop("FragCoord", None)
        fields = [_field("position", _VEC4, "SV_Position", [Share(position)] if position else [])] * is_linked
        fields += self._locations([each for each in variables if not each.varying.builtin], is_linked)
        for name in filter(builtins.__contains__, _DISTANCES):
            fields += _distances(builtins[name])
        for name in filter(builtins.__contains__, _SYSTEM_VALUES):
            semantic, type = _SYSTEM_VALUES[name]
            fields.append(_field(builtins[name].name, type, semantic, [Share(builtins[name])]))
        return fields

    def _locations(self, variables: list[Variable], is_linked: bool) -> Iterator[Field]:
        by_number: dict[int, list[Share]] = defaultdict(list)
        for variable in variables:
            varying = variable.varying
            if variable.type.width == 64:
                raise self._model.refuse(variable.origin, "64-bit inputs and outputs")
            # The second source of dual-source blending is the second target.
            by_number[(varying.location or 0) + varying.index].append(Share(variable, varying.component))
        for number in range(max(by_number, default=-1) + 1) if is_linked else sorted(by_number):
            shares, semantic = by_number[number], f"TEXCOORD{number}"
            if not shares:
                yield _field(f"unused_{number}", _VEC4, semantic, [])
                continue
            first = shares[0].variable
            if not is_linked:
                is_attribute = first.storage is Storage.INPUT
                semantic = (
                    self._vertex_semantics.get(str(number), semantic)
                    if is_attribute
                    else f"SV_Target{number}"
                )
            count = 4 if is_linked else max(share.component + share.variable.type.count for share in shares)
            varying = first.varying
            if first.type.is_integer or varying.interpolation == "flat":  # which takes no other modifier
                varying = replace(varying, interpolation="flat", sampling="center")
            yield _field(
                first.name,
                vector(first.type.scalar, count),
                semantic,
                shares,
                varying if is_linked else _PLAIN,
            )


def _distances(variable: Variable) -> Iterator[Field]:
    assert isinstance(variable.type, Array)
    name, total = variable.varying.builtin, variable.type.count
    for first in range(0, total, 4):
        shares = [Share(variable, at - first, at) for at in range(first, min(first + 4, total))]
        yield _field(f"{name}{first // 4}", vector(FLOAT, len(shares)), f"SV_{name}{first // 4}", shares)


def _field(name: str, type: Type, semantic: str, shares: list[Share], varying: Varying = _PLAIN) -> Field:
    for share in shares:
        if not share.element:
            share.variable.varying = replace(share.variable.varying, semantic=semantic)
    is_invariant = any(
        share.variable.varying.invariant and share.variable.storage is Storage.OUTPUT for share in shares
    )
    return Field(
        Member(name, type, varying=replace(varying, semantic=semantic, invariant=is_invariant)), shares
    )
