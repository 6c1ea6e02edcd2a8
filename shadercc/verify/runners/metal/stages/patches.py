"""Runs the stages of a tessellated draw as docs/msl.md tells a host to, by their reflections alone.

There is no tessellator here, so the caller chooses the points at which a patch is evaluated.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from shadercc.reflect.model import MetalTessellation, Reflection, StageVariable
from shadercc.targets.options import Options
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.metal.binding import Bindings, memory
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.harness import Port
from shadercc.verify.runners.metal.stages import compute, vertices
from shadercc.verify.scenario import (
    FIRST_INSTANCE,
    FIRST_VERTEX,
    VERTEX_COUNT,
    Array,
    Draw,
    Observed,
    Scenario,
    captured,
    rows,
    split_record,
)

_UNWRITTEN = b"\xcd"
_GUARD_BYTES = 4096  # after each buffer, which no stage may change
_FACTOR_COUNTS = {"triangle": 4, "quad": 6}  # in MTLTriangleTessellationFactorsHalf, and in the quad's
_PLANES = {"Position": 0, "PointSize": 1, "ClipDistance": 2, "CullDistance": 4}
_PLANES |= {"TessLevelOuter": 0, "TessLevelInner": 1}


class PatchDraw:
    """One draw, whose stages are run in pipeline order."""

    def __init__(self, scenario: Scenario, index_size: int = 2) -> None:
        self._scenario, draw = replace(scenario), scenario.draw
        self._patch_count = draw.vertices // draw.patch_size
        self._control_points, self._patch_type = 0, ""
        sizes = self._patch_count, draw.patch_size, draw.instances
        words = (*sizes, draw.first_vertex, draw.first_instance, index_size * bool(draw.indices))
        self._buffers = {
            "draw": memory(np.array(words, "i4").tobytes()),
            "indices": memory(np.array(draw.indices or [0xCDCD], f"u{index_size}").tobytes()),
        }
        self._guards: dict[str, Array] = {}
        self.observed = Observed()

    def run_kernel(self, kernel: CompiledFunction, reflection: Reflection) -> None:
        """Runs the vertex stage or the control stage."""
        facts, size = _facts(reflection), reflection.workgroup_size
        if not size or size[1:] != (1, 1):
            raise Rejected("the reflection gives a kernel no row of threads")
        self._control_points, self._patch_type = facts.control_points or 0, facts.patch_type or ""
        for buffer in (each for each in facts.buffers if each.access == "write"):
            whole = memory(_UNWRITTEN * (buffer.element_size * self._count(buffer.role) + _GUARD_BYTES))
            self._buffers[buffer.role], self._guards[buffer.role] = np.split(whole, [-_GUARD_BYTES])
        bindings, draw = self._bindings(reflection), self._scenario.draw
        threads = self._patch_count * (facts.control_points or draw.patch_size)
        # Backwards, since no threadgroup may depend on an earlier one.
        for instance, group in reversed([*np.ndindex(draw.instances, math.ceil(threads / size[0]))]):
            supply = partial(self._supply_thread, group * size[0], instance)
            compute.dispatch(kernel, bindings, size, supply=supply)
        self._finish(bindings)

    def evaluate(
        self, function: CompiledFunction, reflection: Reflection, points: Sequence[tuple[int, int, Array]]
    ) -> vertices.Outputs:
        """Runs the post-tessellation function. Each point is an instance, a patch and a coordinate."""
        facts, declared = _facts(reflection), function.attributes.get("patch", "").replace(" ", "")
        for patch in ((self._patch_type, self._control_points), (facts.patch_type, facts.control_points)):
            if declared != "{},{}".format(*patch):
                raise Rejected(
                    "a function with [[patch({})]] cannot draw a {} of {}".format(declared, *patch)
                )

        def supply(instance: int, patch: int, at: Array, port: Port) -> ArrayLike | None:
            values: dict[str, ArrayLike] = {"instance_id": instance, "base_instance": 0, "patch_id": patch}
            return {**values, "position_in_patch": at}.get(port.attribute)

        bindings = self._bindings(reflection)
        lanes = function.run(bindings, [partial(supply, *each) for each in points])
        self._finish(bindings)
        return vertices.outputs_of(function, lanes)

    def factors(self) -> Array:
        """Returns what the tessellator reads, by instance and patch. The edges come before the inside."""
        shape = self._scenario.draw.instances, self._patch_count, _FACTOR_COUNTS[self._patch_type]
        return self._buffers["factors"].view("f2").reshape(shape)

    def stored(self, role: str, variable: StageVariable) -> Array:
        """Returns a varying's words in a buffer, by vertex or patch."""
        count, parts = self._count(role), []
        planes = self._buffers[role].view("u4").reshape(-1, count, 4)
        one = replace(variable.type, array=variable.type.array[variable.arrayed :])
        for where, component, size in rows(replace(variable, type=one)):
            first = _PLANES[where] if isinstance(where, str) else where + (2 if role == "patches" else 6)
            parts.append(np.hstack(list(planes[first : first + 2]))[:, component : component + size])
        return np.hstack(parts)

    def _count(self, role: str) -> int:
        draw = self._scenario.draw
        in_patch = {"vertices": draw.patch_size, "control_points": self._control_points}
        return draw.instances * self._patch_count * in_patch.get(role, 1)

    def _bindings(self, reflection: Reflection) -> Bindings:
        bindings = Bindings(reflection, self._scenario)
        for buffer in _facts(reflection).buffers:
            bindings.add_buffer(buffer.binding, self._buffers[buffer.role])
        return bindings

    def _finish(self, bindings: Bindings) -> None:
        for role, guard in self._guards.items():
            if guard.tobytes() != _UNWRITTEN * _GUARD_BYTES:
                raise Rejected(f"a stage writes more {role} than the reflection makes room for")
        observed = bindings.observed()
        self._scenario.buffers = self._scenario.buffers | observed.buffers
        self.observed.buffers |= observed.buffers
        self.observed.images |= observed.images

    def _supply_thread(self, first: int, instance: int, index: int, port: Port) -> ArrayLike | None:
        draw, thread = self._scenario.draw, first + index
        if port.attribute == "thread_position_in_grid":
            return thread, instance, 0
        if port.attribute != "attribute":
            return None
        values = vertices.attribute(self._scenario.attributes, port)
        if thread >= self._patch_count * draw.patch_size:  # outside the stage-in region
            return np.full(4, 77, values.dtype)
        return np.asarray(values[draw.first_vertex + (draw.indices[thread] if draw.indices else thread)])


def run_vertex_kernel(kernel: CompiledFunction, reflection: Reflection, scenario: Scenario) -> Observed:
    """Runs a lone vertex stage on the verifier's points, each as a patch."""
    points = Draw("patches", FIRST_VERTEX, VERTEX_COUNT, FIRST_INSTANCE, patch_size=1)
    draw, outputs = PatchDraw(replace(scenario, draw=points)), captured(reflection)
    draw.run_kernel(kernel, reflection)
    record = np.hstack(
        [np.zeros((VERTEX_COUNT, 0), "u4"), *(draw.stored("vertices", each) for each in outputs)]
    )
    return replace(draw.observed, vertices=split_record(record.ravel(), outputs, Options()))


def _facts(reflection: Reflection) -> MetalTessellation:
    if not reflection.tessellation:
        raise Rejected(
            f"the reflection does not make the {reflection.stage} shader a part of a tessellated draw"
        )
    return reflection.tessellation
