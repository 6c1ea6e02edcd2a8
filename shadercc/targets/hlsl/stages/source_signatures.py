"""The signatures of a stage whose source is HLSL: its own semantics and types, in its own order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from shadercc.ir.shader import Stage
from shadercc.ir.types import Varying, Vector, array, matrix
from shadercc.ir.values import Variable
from shadercc.passes.interface.interface_structs import Field, Share
from shadercc.reflect.varyings import type_at_vertex
from shadercc.targets.hlsl.stages.signatures import POSITIONS, Signatures, make_field


class SourceSignatures(Signatures):
    def linked(self, variables: Sequence[Variable], elsewhere: Sequence[Variable] = ()) -> list[Field]:
        return (
            super().linked(variables, elsewhere)
            if self.shader.links_by_location
            else self._as_declared(variables)
        )

    def unlinked(self, variables: Sequence[Variable]) -> list[Field]:
        renamed = {}
        for each in variables if self.shader.stage is Stage.VERTEX else ():
            if semantic := self._vertex_semantics.get(str(each.varying.location)):
                renamed[each] = each.varying.source_semantic, each.origin
                each.varying, each.origin = replace(each.varying, source_semantic=semantic), None
        fields = self._as_declared(variables)
        for each, (semantic, origin) in renamed.items():  # for the reflection and for messages
            each.varying, each.origin = replace(each.varying, source_semantic=semantic), origin
        return fields

    def _registers(
        self, variables: Sequence[Variable], elsewhere: Sequence[Variable] = (), at_least: int = 0
    ) -> Iterator[Field]:
        if self.shader.links_by_location:
            return super()._registers(variables, elsewhere, at_least)
        return iter(self._as_declared([each for each in variables if not each.varying.builtin]))

    def _as_declared(self, variables: Sequence[Variable]) -> list[Field]:
        """Lays out variables in the source's order.

        Clip and cull distances come last, since the front ends merge them into one array and lose their
        position.
        """
        fields: list[Field] = []
        distances = [each for each in variables if each.varying.builtin.endswith("Distance")]
        # A variable with no built-in or semantic is the previous stage's output, which this one lacks.
        declared = (
            e for e in variables if (e.varying.builtin or e.varying.source_semantic) and e not in distances
        )
        # The parts of an array or a matrix have one origin. A mesh links by name alone.
        is_mesh = self.shader.stage is Stage.MESH
        for _, group in groupby(declared, lambda e: e if is_mesh or e.varying.builtin else e.origin or e):
            first, *rest = group
            if first.varying.builtin and first.varying.builtin not in POSITIONS:
                fields += (self._with_source_semantic(each, first) for each in self.system_values([first]))
            else:
                fields.append(self._field([first, *rest]))
        return fields + self.system_values(distances)

    def _with_source_semantic(self, field: Field, variable: Variable) -> Field:
        """Restores the source's semantic.

        SV_DepthLessEqual, for example, is the same built-in as SV_Depth.
        """
        member, semantic = field.member, variable.varying.source_semantic
        return (
            make_field(member.name, member.type, semantic, [*field.shares], member.varying)
            if semantic
            else field
        )

    def _field(self, parts: list[Variable]) -> Field:
        first, varying = parts[0], parts[0].varying
        type, semantic = type_at_vertex(first), varying.source_semantic or "SV_Position"
        if type.width == 64:
            raise self.model.refuse(first.origin, "64-bit inputs and outputs")
        is_attribute_or_target = (
            self.shader.stage is {"input": Stage.VERTEX, "output": Stage.FRAGMENT}[first.storage]
        )
        qualifiers = Varying() if is_attribute_or_target else self._interpolation(first)
        if len(parts) == 1:
            return make_field(first.name or "position", type, semantic, [Share(first)], qualifiers)
        is_matrix = varying.is_column_major and isinstance(type, Vector) and len(parts) <= 4
        whole = matrix(type, len(parts)) if is_matrix else array(type, len(parts))
        shares = [Share(each, row=at) for at, each in enumerate(parts)]
        field = make_field(first.name.removesuffix("_0"), whole, semantic, shares, qualifiers)
        for each in parts:
            each.varying = replace(each.varying, semantic=each.varying.source_semantic)
        return field
