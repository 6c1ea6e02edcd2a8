"""Draws patches as the original on Vulkan, and as MSL on the stand-in, and compares every vertex.

The stand-in has no tessellator, so it evaluates the points that Vulkan's made. An evaluation shader names its
point at location 0: the coordinate, and 100 * instance + patch. Its other outputs are vec4 too.
"""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

import shadercc
from shadercc.verify import translate_program
from shadercc.verify.runners.metal.clang import Standard
from shadercc.verify.runners.metal.function import CompiledFunction, stage_of
from shadercc.verify.runners.metal.stages.patches import PatchDraw
from shadercc.verify.scenario import Key, Program
from shadercc.verify.scenes import SceneInputs, merged
from tests.support.runners.metal import clang_and_runtime

_RECORD, _RECORD_BYTES = Key(3, 0), 1 << 20
# The edges, in the order of Metal's factors, each as the coordinate that is constant along it and its value.
_EDGES = {"triangle": ((0, 0), (1, 0), (2, 0)), "quad": ((0, 0), (1, 0), (0, 1), (1, 1))}


class Drawn(NamedTuple):
    """`original` has each output of each vertex, by the attribute that it has in MSL."""

    original: dict[str, np.ndarray]
    instances: np.ndarray
    patches: np.ndarray
    metal: PatchDraw


def _recorder(evaluation, distances):
    """Returns a geometry shader that appends each vertex to a buffer, and the names of what it appends."""
    locations = [each.location for each in evaluation.outputs if each.location is not None]
    values = {"position": "gl_in[i].gl_Position", **{f"user(locn{at})": f"given{at}[i]" for at in locations}}
    values |= {f"user(clip{at})": f"vec4(gl_in[i].gl_ClipDistance[{at}])" for at in range(distances)}
    clip = f"float gl_ClipDistance[{distances}];" * bool(distances)
    source = f"""#version 460
    layout(triangles) in; layout(points, max_vertices = 1) out;
    in gl_PerVertex {{ vec4 gl_Position; {clip} }} gl_in[];
    layout(set = 3, binding = 0) buffer Record {{ uint count; vec4 record[]; }};
    {"".join(f"layout(location = {at}) in vec4 given{at}[];" for at in locations)}
    void main() {{
        uint at = atomicAdd(count, {3 * len(values)});
        for (int i = 0; i < 3; i++) {{ {"".join(f"record[at++] = {each};" for each in values.values())} }}
    }}"""
    return shadercc.translate(shadercc.loads(source, file="recorder.geom"), "spirv"), list(values)


@cache
def _compiled(code, stage, name, target):
    standard = Standard(10 * int(target.removeprefix("msl")))
    return CompiledFunction(*clang_and_runtime(), code, stage, name, standard)


def compiled(result):
    reflection = result.reflection
    function = _compiled(result.code, stage_of(reflection), reflection.entry_point, reflection.target)
    function.require_flags(reflection.compiler_flags)
    return function


def assert_same_patches(vulkan, modules, translations, draw, *, y=1, index_size=2, clip_distances=0):
    """Compares outputs, storage buffers, segments and winding. `y` is the factor of the position's y."""
    originals = translate_program(modules, "spirv")
    reflections = [each.reflection for each in originals]
    scenario = SceneInputs(0, False, False).scenario(merged(reflections), (), False, has_attributes=True)
    scenario = replace(scenario, stage="fragment", draw=draw)
    recorder, names = _recorder(reflections[-1], clip_distances)
    buffers = vulkan.run(
        Program.of(shadercc.Target("spirv"), [*originals, recorder]),
        replace(scenario, buffers=scenario.buffers | {_RECORD: bytes(_RECORD_BYTES)}),
    ).buffers
    words = np.frombuffer(buffers.pop(_RECORD), "f4")
    record = words[4:][: 4 * words[:1].view("u4")[0]].reshape(-1, len(names), 4)
    assert len(record)
    original = dict(zip(names, record.transpose(1, 0, 2), strict=True))
    at = original["user(locn0)"][:, :3]
    instances, patches = np.divmod(original["user(locn0)"][:, 3].astype(int), 100)
    instances -= draw.first_instance

    metal, (*kernels, evaluation) = PatchDraw(scenario, index_size), translations
    for each in kernels:
        metal.run_kernel(compiled(each), each.reflection)
    _, distinct = np.unique(original["user(locn0)"], axis=0, return_index=True)
    points = [(instances[each], patches[each], at[each]) for each in distinct]
    outputs = metal.evaluate(compiled(evaluation), evaluation.reflection, points)
    outputs["position"].view("f4")[:, 1] *= y
    for name, expected in original.items():
        actual = outputs[name].view("f4")
        wanted = expected[distinct, : actual.shape[1]]
        np.testing.assert_allclose(actual, wanted, rtol=1e-4, atol=1e-4, equal_nan=False, err_msg=name)
    for key, content in metal.observed.buffers.items():
        if key in buffers:
            np.testing.assert_allclose(*(np.frombuffer(e, "f4") for e in (content, buffers[key])), rtol=1e-5)

    # A lone stage may leave a mode to its partner.
    facts = [each.reflection.tessellation for each in translations[1:]]
    mode, winding = (
        next(filter(None, (getattr(e, n) for e in facts))) for n in ("partition_mode", "winding")
    )
    for instance, patch in np.ndindex(metal.factors().shape[:2]):
        own = at[(instances == instance) & (patches == patch)]
        edges = _EDGES[facts[-1].patch_type]
        made = [len(np.unique(own[own[:, axis] == value], axis=0)) - 1 for axis, value in edges if len(own)]
        assert made == _segments(metal.factors()[instance, patch, : len(edges)], mode), (instance, patch)
    assert _winding(at) == winding
    return Drawn(original, instances, patches, metal)


def _segments(factors, mode):
    """Counts the segments of each edge by Metal's rules. A patch that is culled has no edges."""
    if not all(factors > 0):
        return []
    lowest, highest, step = {
        "integer": (1, 64, 1),
        "fractional_odd": (1, 63, 2),
        "fractional_even": (2, 64, 2),
    }[mode]
    return [
        lowest + step * math.ceil((min(max(each, lowest), highest) - lowest) / step)
        for each in factors.tolist()
    ]


def _winding(at):
    """Names the winding of the triangles as Metal does, with v pointing up."""
    first, second, third = at[:, :2].reshape(-1, 3, 2).transpose(1, 0, 2)
    (ax, ay), (bx, by) = (second - first).T, (third - first).T
    return "counter_clockwise" if (ax * by - ay * bx).sum() > 0 else "clockwise"
