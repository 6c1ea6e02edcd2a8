"""Task and mesh shaders in MSL, run on the stand-in for Metal's library."""

import struct

import pytest

from shadercc.verify.runners.metal.binding import memory
from shadercc.verify.runners.metal.stages import meshes
from tests.support.cases import case, expanded_case
from tests.support.runners.metal import (
    floats,
    loaded,
    msl,
    msl_from_slang,
)
from tests.support.samples.snippets import MESHES, RESULTS
from tests.support.shaders import plain_and_optimised

PAYLOAD = case("targets/msl/meshes/payload.glsl")


def task(count):
    return f"""{MESHES}{PAYLOAD}{RESULTS} layout(local_size_x = 4) in;
    uint finish(bool now) {{ if (now) EmitMeshTasksEXT(load.n, 2, 1 + gl_LocalInvocationIndex); return 1; }}
    void main() {{
        uint i = gl_LocalInvocationIndex;
        if (i == 0) {{ load.scale = 2; load.n = 0; }}
        barrier();
        load.picks[i] = 3 - i; load.m[i / 2][i % 2] = i; {count};
        if (i < 3) load.shift[i] = 10 * i;
        barrier();
        for (;;) results[i] += finish(results[i] == 3);
    }}"""


MESH = expanded_case("targets/msl/meshes/payload.mesh")


@plain_and_optimised
@pytest.mark.parametrize("count", ["if (i == 3) load.n = 6", "atomicAdd(load.n, i)"])
def test_a_task_hands_its_payload_to_a_mesh(prepare, count):
    first, second = msl(task(count), "task", prepare=prepare), msl(MESH, "mesh", prepare=prepare, flip_y=True)
    assert [each.reflection.payloads[0].size for each in (first, second)] == [80, 80]
    payload, (function, bindings, size) = memory(bytes(81 * [0xAB])), loaded(first, {0: bytes(16)})
    assert meshes.run_object(function, bindings, size, payload) == [6, 2, 1]
    assert floats(bindings.memory[0]) == [3] * 4
    assert payload[80] == 0xAB

    outputs, indices, primitives = meshes.run_mesh(*loaded(second), payload)
    assert floats(outputs["position"][:4]) == [[2 * v, -10 - 2 * v, 20 + 2 * v, v] for v in range(4)]
    assert floats(outputs["clip_distance"][:4]) == [[v, 7] for v in range(4)]
    assert floats(outputs["user(clip0)"][:4]) == [[v] for v in range(4)]
    assert floats(outputs["user(locn0)"][:4]) == [[2, 3 + v] for v in range(4)]
    assert floats(outputs["user(locn2)"][:4]) == [[9], [1], [9], [3]]
    assert (primitives, indices[:12].tolist()) == (4, [0, 1, 2, 1, 2, 3, 2, 3, 0, 3, 0, 1])
    assert outputs["user(locn3)"][:4].view("i4").ravel().tolist() == [0, -1, -2, -3]
    assert outputs["render_target_array_index"][:4].ravel().tolist() == [0, 1, 2, 3]
    assert outputs["primitive_id"][:4].ravel().tolist() == [20, 21, 22, 23]
    assert outputs["primitive_culled"][:4].ravel().tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("shape", "write", "expected"),
    [("points", "Point{} = 1 - i", [1, 0]), ("lines", "Line{} = uvec2(i, 1 - i)", [0, 1, 1, 0])],
)
@pytest.mark.parametrize("is_drawn", [0, 1])
def test_points_lines_and_empty_meshes(shape, write, expected, is_drawn):
    source = f"""{MESHES} layout(local_size_x_id = 1, local_size_x = 2) in;
    layout({shape}, max_vertices = 2, max_primitives = 2) out; layout(binding = 0) buffer D {{ uint drawn; }};
    void main() {{
        uint i = gl_LocalInvocationIndex;
        if (drawn == 0) return;
        SetMeshOutputsEXT(2, 2);
        gl_MeshVerticesEXT[i].gl_PointSize = 4; gl_Primitive{write.format("IndicesEXT[i]")};
    }}"""
    result = msl(source, "mesh")
    mesh = meshes.run_mesh(*loaded(result, {0: struct.pack("<I", is_drawn)}), memory(b""))
    assert mesh.primitive_count == 2 * is_drawn
    assert not is_drawn or mesh.indices.tolist() == expected
    assert ("point_size" in mesh.outputs) == (shape == "points")
    assert result.reflection.primitives.output == shape


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize("optimize", [False, True])
def test_slangs_task_and_mesh(optimize):
    load = "struct Load { uint ids[4]; float3 tint; };"
    first = f"""{load} groupshared Load load;
    [shader("amplification")] [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{
        load.ids[i] = 5 * i; load.tint = float3(1, 2, 3);
        DispatchMesh(3, 1, 2, load);
    }}"""
    second = f"""{load} struct V {{ float4 at : SV_Position; float3 tint : COLOR; }};
    struct P {{ uint id : SV_PrimitiveID; bool culled : SV_CullPrimitive; float2 face : FACE; }};
    [shader("mesh")] [outputtopology("triangle")] [numthreads(4, 1, 1)]
    void main(uint i : SV_GroupIndex, in payload Load load, OutputVertices<V, 4> vertices,
        OutputIndices<uint3, 2> corners, OutputPrimitives<P, 2> faces) {{
        SetMeshOutputCounts(4, 2);
        V v = {{ float4(load.ids[i], 0, 0, 1), load.tint * i }}; vertices[i] = v;
        if (i < 2) {{ corners[i] = uint3(i, i + 1, i + 2); }}
        if (i < 2) {{ P p = {{ 7 + i, i == 1, float2(i, 4) }}; faces[i] = p; }}
    }}"""
    payload = memory(bytes(32))
    assert meshes.run_object(*loaded(msl_from_slang(first, "task", optimize)), payload) == [3, 1, 2]
    outputs, indices, count = meshes.run_mesh(*loaded(msl_from_slang(second, "mesh", optimize)), payload)
    assert (count, indices.tolist()) == (2, [0, 1, 2, 1, 2, 3])
    assert floats(outputs["position"]) == [[5 * i, 0, 0, 1] for i in range(4)]
    assert floats(outputs["user(locn0)"]) == [[i, 2 * i, 3 * i] for i in range(4)]
    assert floats(outputs["user(locn1)"]) == [[0, 4], [1, 4]]
    assert [outputs[each].ravel().tolist() for each in ("primitive_id", "primitive_culled")] == [
        [7, 8],
        [0, 1],
    ]


def test_an_output_that_another_invocation_wrote_is_read_back():
    source = f"""{MESHES} layout(local_size_x = 16) in; layout(location = 0) out float a[];
    layout(location = 1) out float b[]; layout(points, max_vertices = 16, max_primitives = 1) out;
    void main() {{
        uint i = gl_LocalInvocationIndex; SetMeshOutputsEXT(16, 0); a[i] = i; barrier(); b[i] = a[15 - i];
    }}"""
    mesh = meshes.run_mesh(*loaded(msl(source, "mesh")), memory(b""))
    assert floats(mesh.outputs["user(locn1)"].ravel()) == list(range(15, -1, -1))
