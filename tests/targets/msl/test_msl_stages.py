"""Meshes, rays, pointers and extensions in MSL, run on the stand-in for Metal's library where it can."""

import re
import struct
from functools import cache

import numpy as np
import pytest

import shadercc
from shadercc.verify.runners.metal import scenes
from shadercc.verify.runners.metal.binding import Bindings, memory
from shadercc.verify.runners.metal.clang import Clang
from shadercc.verify.runners.metal.fibers import load_runtime
from shadercc.verify.runners.metal.function import Function
from shadercc.verify.runners.metal.stages import compute, meshes
from shadercc.verify.scenario import Key, Scenario
from tests.support import pipelines
from tests.support.native import optimised, spirv, tool
from tests.support.stage_programs import RESULTS, SCENE, extensions, query_program
from tests.targets.msl.test_msl import assert_accepted
from tests.targets.test_random_layouts import Layout

COLOR = "layout(location = 0) out vec4 color;"
MESHES = extensions("EXT_mesh_shader")
POINTERS = extensions("EXT_buffer_reference2", "EXT_buffer_reference_uvec2", "EXT_scalar_block_layout")
FLOAT_ATOMICS = extensions("EXT_shader_atomic_float", "EXT_shader_atomic_float2")
BINDLESS = extensions("EXT_nonuniform_qualifier")
PLAIN_AND_OPTIMISED = pytest.mark.parametrize("prepare", [bytes, optimised])


def module(source, stage="comp", prepare=bytes):
    return shadercc.loads(prepare(spirv(f"#version 460\n{source}", stage)))


def msl(source, stage="comp", target="msl30", prepare=bytes, **options):
    return shadercc.translate(module(source, stage, prepare), target, **options)


def slang(source, stage, optimize, target="msl30"):
    return shadercc.translate(
        shadercc.loads(source, stage=stage, language="slang"), target, optimize=optimize
    )


@cache
def _clang():
    tool("clang", "--version")
    return (clang := Clang()), load_runtime(clang)


def loaded(result, buffers=None):
    """The arguments that dispatch it. `buffers` are by binding."""
    about = result.reflection
    version = 10 * int(about.target.removeprefix("msl"))
    scenario = Scenario(about.stage, {Key(0, at, 0): data for at, data in (buffers or {}).items()})
    function = Function(*_clang(), result.code, about.stage, about.entry_point, version)
    return function, Bindings(about, scenario), about.workgroup_size


def dispatched(result, buffers, type="f4"):
    """What is then at binding 0."""
    function, bindings, size = loaded(result, buffers)
    compute.dispatch(function, bindings, size)
    return np.frombuffer(bindings.observed().buffers[Key(0, 0, 0)], type)


def address(block, offset=0):
    return struct.pack("<Q", block.ctypes.data + offset)


def floats(words):
    return words.view("f4").tolist()


# Device addresses


@PLAIN_AND_OPTIMISED
def test_a_list_is_followed_and_changed(prepare):
    source = f"""{POINTERS} layout(local_size_x = 4) in; layout(buffer_reference) buffer Link;
    layout(buffer_reference, std430) buffer Link {{ Link next; uint visits; float weight; vec4 parts; }};
    layout(binding = 0) buffer Root {{ Link first; float sums[4]; }};
    void main() {{
        uint i = gl_LocalInvocationIndex;
        for (Link at = first; uvec2(at) != uvec2(0); at = at.next) {{
            atomicAdd(at.visits, i); sums[i] += at.weight; at.parts[i] = at.weight * i;
        }}
    }}"""
    last = memory(struct.pack("<QIf16x", 0, 10, 2))
    first = memory(address(last) + struct.pack("<If16x", 20, 0.5))
    assert dispatched(msl(source, prepare=prepare), {0: address(first) + bytes(16)})[2:].tolist() == [2.5] * 4
    assert struct.unpack("<8xI5f", first) == (26, 0.5, 0, 0.5, 1, 1.5)
    assert struct.unpack("<8xI5f", last) == (16, 2, 0, 2, 4, 6)


@pytest.mark.parametrize("qualifier", ["", "coherent"])
@pytest.mark.parametrize("target", ["msl30", "msl32"])
def test_a_block_that_is_aligned_only_as_its_scalars_keeps_its_layout(qualifier, target):
    source = f"""{POINTERS} struct Item {{ vec3 v; float f; vec2 w; }};
    layout(buffer_reference, scalar, buffer_reference_align = 4) {qualifier} buffer Far {{
        vec4 head; layout(row_major) mat2x3 m; Item items[];
    }};
    layout(binding = 0) buffer Root {{ Far far; vec2 got; }};
    void main() {{
        got = vec2(far.m[1].z, far.head.w);
        Item item = far.items[1]; item.v += far.m[0]; far.items[0] = item; far.head.yz = item.w;
    }}"""
    far, result = memory(np.arange(-1, 22, dtype="f4").tobytes()), msl(source, target=target)
    assert dispatched(result, {0: address(far, 4) + bytes(8)})[2:].tolist() == [9, 3]
    assert floats(far)[:17] == [-1, 0, 20, 21, 3, 4, 5, 6, 7, 8, 9, 20, 23, 26, 19, 20, 21]
    assert "packed_float4 head" in result.code
    assert "struct [[gnu::may_alias]] Far {" in result.code


@pytest.mark.parametrize("alignment", [4, 8, 16])
def test_random_layouts_at_an_address(alignment):
    offsets = memory(np.arange(-alignment, 65536, 4, "f4").tobytes())
    low, high = struct.unpack("<2I", address(offsets, alignment))
    words = f"%word = OpTypeInt 32 0 %words = OpTypeVector %word 2 %low = OpConstant %word {low} "
    words += f"%high = OpConstant %word {high} %address = OpConstantComposite %words %low %high"
    for seed in range(alignment * 100, alignment * 100 + 8):
        layout = Layout(seed, "%float", 4)
        leaves = [*layout.random.choices(layout.leaves, k=7), layout.leaves[-1]]
        text = layout.reader("PhysicalStorageBuffer", leaves).decode()
        text = re.sub(r"%random = OpVariable \S+ \w+", words, text).replace(
            "OpDecorate %random Binding 1", ""
        )
        text = text.replace("%p0 =", "%random = OpBitcast %ptr_block %address %p0 =")
        text = re.sub(r"OpLoad %float %p\d", rf"\g<0> Aligned {alignment}", text)
        found = dispatched(shadercc.translate(shadercc.loads(text), "msl30"), {0: bytes(32)}, "i4")
        assert found.tolist() == [offset for _, offset in leaves], seed


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize("optimize", [False, True])
def test_slangs_pointers(optimize):
    source = """struct Vertex { float3 at; uint16_t small; uint8_t tiny; float2 uv; };
    struct Root { Vertex* vertices; uint* counts; }; [[vk::binding(0)]] RWStructuredBuffer<Root> root;
    void swap(Vertex* a, Vertex* b) { Vertex kept = *a; *a = *b; *b = kept; }
    [shader("compute")] [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
        Vertex* own = root[0].vertices + 2 * i;
        swap(own, own + 1); own->tiny += 1; own[1].at.y = own->uv.x;
        InterlockedAdd(root[0].counts[1], own->small);
    }"""
    form = struct.Struct("<3fHBx2f")
    vertices = memory(b"".join(form.pack(n, n, n, 100 * n, n, 10 + n, 0) for n in range(4)))
    counts = memory(bytes(8))
    dispatched(slang(source, "comp", optimize), {0: address(vertices) + address(counts)})
    assert list(form.iter_unpack(vertices))[2:] == [(3, 3, 3, 300, 4, 13, 0), (2, 13, 2, 200, 2, 12, 0)]
    assert counts.view("u4").tolist() == [0, 400]


# Arrays with no length

TABLES = f"""{BINDLESS} layout(local_size_x = 2) in; layout(binding = 0) buffer Results {{ vec4 results[]; }};
layout(binding = 1) uniform sampler2D combined[]; layout(set = 1, binding = 0) uniform texture2D images[];
layout(set = 1, binding = 1) uniform sampler samplers[];
layout(set = 1, binding = 2) buffer Lists {{ uint head; float rest[]; }} lists[];
layout(set = 2, binding = 0) uniform Blocks {{ vec4 v; }} blocks[];
layout(set = 2, binding = 1, r32f) uniform image2D written[];
vec4 look(uint i) {{
    return textureLod(combined[nonuniformEXT(i)], vec2(0.3), 0) + blocks[nonuniformEXT(i)].v
        + textureLod(nonuniformEXT(sampler2D(images[nonuniformEXT(1 - i)], samplers[nonuniformEXT(i)])),
            vec2(0.6), 0);
}}
void main() {{
    uint i = gl_LocalInvocationIndex;
    results[i] = look(i) + lists[nonuniformEXT(i)].rest.length();
    atomicAdd(lists[nonuniformEXT(i)].head, i + 1); lists[nonuniformEXT(i)].rest[1] = i;
    imageStore(written[nonuniformEXT(i)], ivec2(1), vec4(i));
}}"""


@pytest.mark.parametrize("argument_buffers", [False, True])
def test_tables_run_as_on_vulkan(verifier, argument_buffers):
    target = shadercc.Target("msl30", argument_buffers=argument_buffers)
    assert str(verifier.verify(module(TABLES), target)) == "same"


def test_each_table_takes_one_buffer_index():
    reflection = msl(TABLES).reflection
    slots = [slot for each in reflection.resources for slot in each.slots]
    assert {(each.register, each.count) for each in slots[1:]} == {("buffer", 0)}
    assert [(each.name, each.binding) for each in slots[1:3]] == [
        ("combined", 1),
        ("combined_sampler", 2),
    ]
    (sizes,) = reflection.host_values
    assert len({each.binding for each in (*slots, sizes)}) == len(slots) + 1
    assert (sizes.supplies, sizes.offset, sizes.type.array) == ("buffer_size", None, (0,))


def test_a_long_array_of_buffers_stays_whole_in_an_argument_buffer():
    source = f"""{BINDLESS} layout(binding = 0) buffer Root {{ uint pick; }};
    layout(binding = 1) buffer Many {{ uint n; }} many[100]; layout(binding = 2) buffer Last {{ uint last; }};
    void main() {{ pick = many[nonuniformEXT(pick)].n + last; }}"""
    result = msl(source, argument_buffers=True)
    buffers = {Key(0, 1, at): struct.pack("<I", 2 * at) for at in range(100)}
    buffers |= {Key(0, 0, 0): struct.pack("<I", 77), Key(0, 2, 0): struct.pack("<I", 1000)}
    bindings = Bindings(result.reflection, Scenario("compute", buffers))
    compute.dispatch(Function(*_clang(), result.code, "compute", "main0", 300), bindings, (1, 1, 1))
    assert bindings.observed().buffers[Key(0, 0, 0)] == struct.pack("<I", 1154)
    assert "unused" not in result.code


# Float atomics

SUMS = f"""{FLOAT_ATOMICS} layout(local_size_x = 16) in; shared float total;
layout(binding = 0) buffer Data {{ float sum, least, most, of_shared; vec4 parts; float seen[16]; }};
void main() {{
    uint i = gl_LocalInvocationIndex;
    if (i == 0) total = 0.5;
    barrier();
    seen[i] = atomicAdd(sum, 0.25); atomicMin(least, 2.0 - i); atomicMax(most, -1.0 - i);
    atomicAdd(total, float(i)); atomicAdd(parts[i % 4], float(i));
    barrier();
    if (i == 0) of_shared = total;
}}"""


@pytest.mark.parametrize("target", ["msl21", "msl30"])
def test_float_atomics(target):
    result = msl(SUMS, target=target)
    data = dispatched(result, {0: np.array([1, np.nan, -9, *[0] * 21], "f4").tobytes()}).tolist()
    assert data[:8] == [5, -13, -1, 120.5, 24, 28, 32, 36]
    assert sorted(data[8:]) == [1 + at / 4 for at in range(16)]
    assert ("atomic_float" in result.code) == (target == "msl30")


def test_a_helper_skips_the_loop_of_a_float_atomic(tmp_path):
    source = (
        f"{FLOAT_ATOMICS} layout(binding = 0) buffer D {{ float f; }}; void main() {{ atomicMax(f, 1.0); }}"
    )
    assert_accepted(result := msl(source, "frag"), tmp_path)
    assert "simd_is_helper_thread" in result.code


# Meshes

PAYLOAD = (
    "struct Load { float scale; vec3 shift; uint picks[4]; mat2 m; uint n; }; taskPayloadSharedEXT Load load;"
)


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


MESH = f"""{MESHES}{PAYLOAD} layout(local_size_x = 3) in;
layout(triangles, max_vertices = 8, max_primitives = 5) out;
out gl_MeshPerVertexEXT {{ vec4 gl_Position; float gl_ClipDistance[2]; float gl_CullDistance[2]; }}
    gl_MeshVerticesEXT[];
layout(location = 0) out Vertex {{ vec2 turned; float list[2]; }} vertex[];
layout(location = 3) perprimitiveEXT flat out int number[];
void put(uint v) {{
    gl_MeshVerticesEXT[v].gl_Position.xyz = load.shift + v * load.scale;
    gl_MeshVerticesEXT[3 - v].gl_Position.w = load.picks[v];
    gl_MeshVerticesEXT[v].gl_ClipDistance = float[](v, 7);
    gl_MeshVerticesEXT[v].gl_CullDistance = float[](v - 1.5, v == 1 ? 1 : -1);
    vertex[v].turned = load.m * vec2(v, 1); vertex[v].list[v & 1] = v; vertex[v].list[~v & 1] = 9;
}}
void main() {{
    uint i = gl_LocalInvocationIndex;
    SetMeshOutputsEXT(4, 4);
    for (uint at = i; at < 4; at += 3) {{
        put(at);
        gl_PrimitiveTriangleIndicesEXT[at] = (uvec3(0, 1, 2) + at) % 4;
        gl_MeshPrimitivesEXT[at].gl_Layer = int(at); gl_MeshPrimitivesEXT[at].gl_PrimitiveID = int(20 + at);
        number[at] = -int(at);
    }}
    if (i != 1) return;
    gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = true;
}}"""


@PLAIN_AND_OPTIMISED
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
    assert meshes.run_object(*loaded(slang(first, "task", optimize)), payload) == [3, 1, 2]
    outputs, indices, count = meshes.run_mesh(*loaded(slang(second, "mesh", optimize)), payload)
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


# Ray queries


@cache
def scene():
    """The one that lavapipe is given."""
    built, build = [], pipelines._Pipeline.structure

    def record(pipeline, level, parts):
        built.append((parts, made := build(pipeline, level, parts)))
        return made

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipelines._Pipeline, "structure", record)
        pipelines._scene.__wrapped__()
    *bottom, ([(_, instances, _, _)], _) = built
    geometries = {
        at: [
            scenes.Geometry(np.frombuffer(data, "f4").reshape(count, -1, 3), is_opaque)
            for _, data, count, is_opaque in parts
        ]
        for parts, (_, at) in bottom
    }
    return scenes.scene(
        [
            scenes.Instance(geometries[at], np.reshape(rows, (3, 4)), word >> 24, word & 0xFFFFFF)
            for *rows, word, _, at in struct.iter_unpack("<12f2IQ", instances)
        ]
    )


def assert_same_rays(original, result):
    expected = pipelines.run([pipelines.Shader("compute", original)], pipelines.Work()).results
    got = dispatched(result, {0: bytes(expected.nbytes), 2: scene()})
    assert expected.any()
    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)


def query(body, declarations=""):
    """Nothing here depends on the order of the candidates."""
    culling = extensions("EXT_ray_flags_primitive_culling") + "layout(primitive_culling);"
    return query_program(body, declarations, culling)


def getters(committed):
    names = ("InstanceCustomIndex", "InstanceId", "GeometryIndex", "PrimitiveIndex", "ObjectRayOrigin")
    names += ("ObjectRayDirection", "ObjectToWorld", "WorldToObject", "T")
    return f"""{" ".join(f"put(rayQueryGetIntersection{each}EXT(q, {committed}));" for each in names)}
    put(vec3(rayQueryGetIntersectionBarycentricsEXT(q, {committed}),
        rayQueryGetIntersectionFrontFaceEXT(q, {committed})));"""


QUERIES = {
    "committed": query(f"""rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, 0, 0x100 + 1 + id % 3, from, 0.25, direction, 8.5);
        while (rayQueryProceedEXT(q))
            if (rayQueryGetIntersectionBarycentricsEXT(q, false).x > 0.3) rayQueryConfirmIntersectionEXT(q);
        put(rayQueryGetRayTMinEXT(q)); put(rayQueryGetWorldRayOriginEXT(q));
        put(rayQueryGetWorldRayDirectionEXT(q)); put(rayQueryGetIntersectionTypeEXT(q, true));
        if (rayQueryGetIntersectionTypeEXT(q, true) != 0) {{ {getters("true")} }}"""),
    "candidates": query(f"""rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, gl_RayFlagsNoOpaqueEXT, 2, from, 0, direction, 20);
        while (rayQueryProceedEXT(q)) {{
            cursor = 128 * int(id) + 64 * rayQueryGetIntersectionGeometryIndexEXT(q, false);
            if (rayQueryGetIntersectionPrimitiveIndexEXT(q, false) == id % 2) {{ {getters("false")} }}
        }}"""),
    "flags": query(
        """for (int bit = 0; bit < 10; bit++) {
            rayQueryInitializeEXT(q[bit % 2], scene, 1 << bit & ~4, 7, from, 0, direction, 20);
            put(rayQueryGetRayFlagsEXT(q[bit % 2])); put(finish(bit % 2));
        }""",
        """rayQueryEXT q[2];
        vec3 finish(int i) {
            vec3 seen = vec3(0);
            while (rayQueryProceedEXT(q[i])) {
                if (rayQueryGetIntersectionTypeEXT(q[i], false) == 0) rayQueryConfirmIntersectionEXT(q[i]);
                else if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(q[i])) seen.x = 1;
                else seen.y = 1;
            }
            if (rayQueryGetIntersectionTypeEXT(q[i], true) != 0)
                seen.z = rayQueryGetIntersectionTEXT(q[i], true);
            return seen;
        }""",
    ),
    "boxes and early ends": query("""rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, gl_RayFlagsTerminateOnFirstHitEXT, 4, from, 0, direction, 20);
        int count = 0;
        while (rayQueryProceedEXT(q)) { count++; rayQueryGenerateIntersectionEXT(q, 1.4); }
        put(count); put(rayQueryGetIntersectionTypeEXT(q, true));
        if (count > 0) put(rayQueryGetIntersectionTEXT(q, true));
        rayQueryInitializeEXT(q, scene, gl_RayFlagsNoOpaqueEXT, 3, from, 0, direction, 20);
        while (rayQueryProceedEXT(q)) { count++; rayQueryTerminateEXT(q); }
        put(count);"""),
}


@PLAIN_AND_OPTIMISED
@pytest.mark.parametrize("name", QUERIES)
def test_ray_queries_find_what_lavapipe_does(name, prepare):
    ((_, original, _),) = QUERIES[name].shaders(prepare)
    assert_same_rays(original, shadercc.translate(shadercc.loads(original), "msl24"))


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize("optimize", [False, True])
def test_slangs_ray_queries(optimize):
    source = """[[vk::binding(0)]] RWStructuredBuffer<float4> results;
    [[vk::binding(2)]] RaytracingAccelerationStructure scene;
    [shader("compute")] [numthreads(8, 8, 1)] void main(uint i : SV_GroupIndex, uint3 at : SV_GroupThreadID) {
        RayDesc ray = { float3(at.xy * 0.243 - 0.87, 0.1), 0, float3(0.01, -0.02, 1), 20 };
        RayQuery<RAY_FLAG_CULL_BACK_FACING_TRIANGLES> q; q.TraceRayInline(scene, 0, 3, ray);
        while (q.Proceed())
            if (q.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE) q.CommitNonOpaqueTriangleHit();
        if (q.CommittedStatus() == COMMITTED_TRIANGLE_HIT)
            results[i] = float4(q.CommittedRayT(), q.CommittedInstanceID(),
                q.CommittedObjectToWorld3x4()[0].yw);
    }"""
    assert_same_rays(slang(source, "comp", optimize, "spirv").code, slang(source, "comp", optimize))


@pytest.mark.parametrize("argument_buffers", [False, True])
@pytest.mark.parametrize("length", ["", "3"])
def test_arrays_of_scenes(tmp_path, length, argument_buffers):
    source = f"""{BINDLESS}{extensions("EXT_ray_query")}{COLOR} layout(location = 0) flat in int i;
    layout(binding = 2) uniform accelerationStructureEXT all[{length}]; rayQueryEXT q[2];
    void start() {{ rayQueryInitializeEXT(q[i], all[nonuniformEXT(i)], 0, 1, vec3(0), 0, vec3(1), 9); }}
    void main() {{ start(); color = vec4(rayQueryProceedEXT(q[1])); }}"""
    assert_accepted(result := msl(source, "frag", argument_buffers=argument_buffers), tmp_path)
    first = 0 if argument_buffers else 2
    slots = {(each.register, each.binding, each.count) for each in result.reflection.resources[0].slots}
    assert slots == ({("buffer", first + at, 1) for at in range(3)} if length else {("buffer", first, 0)})


# Fragments, and the rest

BARYCENTRICS = extensions("EXT_fragment_shader_barycentric") + COLOR
INTERLOCK = extensions("ARB_fragment_shader_interlock") + "layout(pixel_interlock_ordered) in;"
STENCIL = extensions("ARB_shader_stencil_export")
DATA = "layout(binding = 0) coherent buffer Data { int n; };"


def interlocked(code):
    return f"void main() {{ beginInvocationInterlockARB(); {code}; endInvocationInterlockARB(); }}"


# A fragment shader, the first version that takes it, and what that must say.
FORMS = {
    "barycentrics": (
        f"{BARYCENTRICS} void main() {{ color = gl_BaryCoordNoPerspEXT.xyzz; }}",
        "msl22",
        r"\[\[barycentric_coord, center_no_perspective\]\]",
    ),
    "stencil": (
        f"{STENCIL} void main() {{ gl_FragStencilRefARB = 3; }}",
        "msl21",
        r"uint \w+ \[\[stencil\]\]",
    ),
    "stencil after early tests": (
        f"{STENCIL} layout(early_fragment_tests) in; void main() {{ gl_FragStencilRefARB = 3; }}",
        "msl21",
        "fragment void",
    ),
    "coverage": (
        f"""{extensions("ARB_post_depth_coverage")}{COLOR} layout(post_depth_coverage) in;
        void main() {{ color = vec4(gl_SampleMaskIn[0]); }}""",
        "msl23",
        r"\[\[sample_mask, post_depth_coverage\]\]",
    ),
    "primitives' inputs": (
        f"{MESHES}{COLOR} layout(location = 2) perprimitiveEXT in vec4 v; void main() {{ color = v; }}",
        "msl30",
        r"\[\[user\(locn2\), flat\]\]",
    ),
    "interlock": (
        f"""{INTERLOCK}{DATA} layout(binding = 1, r32i) coherent uniform iimage2D image;
        layout(binding = 2) readonly buffer Fixed {{ int m; }};
        {interlocked("n *= imageLoad(image, ivec2(m)).x")}""",
        "msl21",
        r"buffer\(0\), raster_order_group\(0\).*buffer\(2\)\]\].*texture\(1\), raster_order_group\(0\)",
    ),
    "quad votes": (
        f"{extensions('KHR_shader_subgroup_vote', 'EXT_shader_quad_control')}{COLOR}"
        "void main() { color = vec4(subgroupQuadAny(gl_FrontFacing) != subgroupQuadAll(gl_FrontFacing)); }",
        "msl23",
        "quad_any.*quad_all",
    ),
}
VERSIONS = ["msl21", "msl22", "msl23", "msl24", "msl30"]


@pytest.mark.parametrize("name", FORMS)
def test_a_form_from_its_first_version(tmp_path, name):
    source, first, pattern = FORMS[name]
    for argument_buffers in (True, False):
        assert_accepted(result := msl(source, "frag", first, argument_buffers=argument_buffers), tmp_path)
    assert re.search(pattern, result.code, re.DOTALL)
    for earlier in VERSIONS[: VERSIONS.index(first)]:
        with pytest.raises(shadercc.UnsupportedError, match=f"use {first} or later"):
            msl(source, "frag", earlier)


def test_the_host_supplies_the_view(tmp_path):
    source = f"""{extensions("EXT_multiview", "EXT_device_group")}
    void main() {{ gl_Position = vec4(gl_ViewIndex, gl_DeviceIndex, 0, 1); }}"""
    assert_accepted(result := msl(source, "vert", "msl21"), tmp_path)
    assert [(each.supplies, each.offset) for each in result.reflection.host_values] == [("view_index", 0)]


def test_printf_is_logged(tmp_path):
    source = rf"""{extensions("EXT_debug_printf")} void main() {{
        debugPrintfEXT("100%% {{double}};\n%1.2v3f %v2u %x %d", vec3(1), uvec2(2), 3, true);
        debugPrintfEXT("%s", 1);
    }}"""
    assert_accepted(result := msl(source, target="msl32"), tmp_path)
    assert r'log("100%% {double};\012%1.2v3hlf %v2hlu %x %d", float3(1.0f), uint2(2u), 3, ' in result.code
    assert ["left out" in each for each in result.warnings] == [True]
    assert "os_log" not in msl(source, target="msl31").code


def control(capability, mode):
    return f"""{extensions("EXT_spirv_intrinsics")}
    spirv_execution_mode(capabilities = [{capability}], {mode}, 32);
    layout(binding = 0) buffer D {{ float f; }}; void main() {{ f *= 0.0; }}"""


def test_special_values_need_safe_math():
    assert "math_mode(safe)" in msl(control(4466, 4461), target="msl32").code
    assert "without fast math" in msl(control(4466, 4461)).warnings[0]


RAY = f"{extensions('EXT_ray_query')}{SCENE}{DATA} rayQueryEXT q;"
START = "rayQueryInitializeEXT(q, scene, 0, 1, vec3(0), 0, vec3(1), 9);"
REFUSED = {
    "host-side compute pass": ("tese", "layout(quads) in; void main() {}"),
    "Metal has no such stage": (
        "geom",
        "layout(points) in; layout(points, max_vertices = 1) out; void main() {}",
    ),
    "use ray queries": ("rmiss", f"{extensions('EXT_ray_tracing')} void main() {{}}"),
    "DenormPreserve": ("comp", control(4464, 4459)),
    "inputs by vertex": (
        "frag",
        f"{BARYCENTRICS} layout(location = 0) pervertexEXT in vec4 v[]; void main() {{ color = v[1]; }}",
    ),
    "with and without perspective": (
        "frag",
        f"{BARYCENTRICS} void main() {{ color.xyz = gl_BaryCoordEXT + gl_BaryCoordNoPerspEXT; }}",
    ),
    "interlock by pixel": ("frag", INTERLOCK + DATA + interlocked("n *= gl_SampleID")),
    "interlock on memory at an address": (
        "frag",
        f"""{POINTERS}{INTERLOCK} layout(buffer_reference) buffer Far {{ int n; }};
        layout(push_constant) uniform P {{ Far far; }}; {interlocked("far.n *= 3")}""",
    ),
    "shader binding table": (
        "comp",
        f"""{RAY} void main() {{
            n = int(rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(q, true));
        }}""",
    ),
    "ray queries in a task shader": (
        "task",
        f"{MESHES}{RAY} void main() {{ {START} EmitMeshTasksEXT(1, 1, 1); }}",
    ),
    "outputs and shared variables take": (
        "mesh",
        f"""{MESHES} layout(points, max_vertices = 256, max_primitives = 1) out;
        layout(location = 0) out vec4 v[][9]; void main() {{ v[0][0].x = 1; }}""",
    ),
    "takes 32000 bytes": (
        "task",
        f"""{MESHES} taskPayloadSharedEXT vec3 load[2000];
        void main() {{ load[0].x = 1; EmitMeshTasksEXT(1, 1, 1); }}""",
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_has_its_cause(cause):
    stage, source = REFUSED[cause]
    with pytest.raises(shadercc.UnsupportedError, match=cause):
        msl(source, stage, "msl32")
