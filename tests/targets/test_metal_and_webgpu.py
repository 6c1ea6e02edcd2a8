"""What MSL and WGSL adapt alike, run beside the original."""

import pytest

import shadercc
from tests.support.native import assembled, spirv
from tests.support.shaders import kernel, plain_and_optimised
from tests.targets.hlsl.test_hlsl import FUNCTIONS, WAVES
from tests.targets.test_buffers import SCALAR
from tests.targets.test_control_flow import BUFFER, FROM_ASSEMBLY, FROM_GLSL
from tests.targets.test_random_layouts import Layout

pytestmark = pytest.mark.parametrize("target", ["msl24", "wgsl"])

OUT = "layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;"


def assert_same(verifier, binary, target):
    assert str(verifier.verify(shadercc.loads(binary), target)) == "same"


@plain_and_optimised
@pytest.mark.parametrize("name", FROM_GLSL)
def test_control_flow(verifier, name, prepare, target):
    source, before, _ = FROM_GLSL[name]
    setup = "".join(f"d[{at}] = {number};" for at, number in enumerate(before))
    source = BUFFER + source.replace("void main() {", f"void main() {{ {setup}")
    assert_same(verifier, prepare(spirv(source)), target)


@pytest.mark.parametrize("name", FROM_ASSEMBLY)
def test_phis(verifier, name, target):
    body, before, _ = FROM_ASSEMBLY[name]
    setup = "".join(f"OpStore %at_{at} %int_{number}\n" for at, number in enumerate(before))
    assert_same(verifier, assembled(kernel(setup + body)), target)


EXPRESSIONS = {
    **FUNCTIONS,
    "scalar geometry": "length(v.x) + distance(v.y, v.z), normalize(v.w + 0.01) + reflect(v.x, v.y),"
    "refract(v.x / 4, 1.0, v.y), faceforward(v.x, v.y, v.z)",
    "parts": "modf(v * 1.5, m[0]) + m[0] + radians(v) + degrees(v) + roundEven(v * 4) + tanh(v * 100)",
    "not finite": "isinf(uintBitsToFloat(0x7f800000u + uint(v.x > 9))),"
    "isnan(uintBitsToFloat(0x7fc00000u + uint(abs(v.x)))),"
    "min(v.z, 1.0 / 0.0), v.w > -1.0 / 0.0",
    "comparisons": "bvec4(v.x < v.y, v.z > v.w, int(v.x) < int(v.y * 9) >> 1, v.x < 0 || v.y < 0 && v.z > 0)",
    "fields": "bitfieldExtract(ivec2(v * 99), 2, 5),"
    "bitfieldInsert(uvec2(abs(v)), uvec2(5), 1, 3) + -uint(m[0].x > 0)",
}


@plain_and_optimised
@pytest.mark.parametrize("name", EXPRESSIONS)
def test_functions(verifier, prepare, name, target):
    source = f"""layout(binding = 0) buffer B {{ mat4 m; vec4 v, r; }};
    void main() {{ r = vec4({EXPRESSIONS[name]}); }}"""
    assert_same(verifier, prepare(spirv(source)), target)


@pytest.mark.parametrize("storage", ["Uniform", "StorageBuffer"])
def test_random_layouts(verifier, storage, target):
    for seed in range(25):
        layout = Layout(seed, "%float", 4)
        text = layout.reader(storage, [*layout.random.choices(layout.leaves, k=7), layout.leaves[-1]])
        module = shadercc.loads(text.replace(b"OpConvertFToS", b"OpBitcast"))
        assert str(verifier.verify(module, target)) == "same", seed


@pytest.mark.parametrize("layout", ["std140", "std430", "scalar", "std140, row_major", "scalar, row_major"])
def test_whole_structs_are_copied_between_layouts(verifier, layout, target):
    source = f"""{SCALAR} struct S {{ vec3 v; float f; mat2 m; float list[3]; mat2x3 n; vec3 last; }};
    layout(binding = 0, {layout}) uniform U {{ float first; S s[2]; int i; }} u;
    layout(binding = 1, {layout}) buffer B {{ vec3 v; float after; S s[]; }} b;
    void main() {{
        S copy = u.s[u.i % 2]; copy.m[1] += copy.v.zy; b.s[u.i] = copy;
        b.v = u.s[1].n[u.i % 2] + b.s.length();
        b.s[0].n[1][u.i - 1] = u.first;
    }}"""
    assert_same(verifier, spirv(source), target)


@plain_and_optimised
def test_memory_that_is_used_both_atomically_and_plainly(verifier, prepare, target):
    source = """layout(local_size_x = 4) in; struct Bin { uint count; float weight; };
    layout(binding = 0) buffer B { Bin bins[3], copy; ivec4 sums; int least; uint flag; };
    shared Bin local[2]; shared vec4 gathered; shared mat2 m;
    void main() {
        uint me = gl_LocalInvocationIndex;
        if (me < 2) { local[me] = bins[me]; m[me] = vec2(me, 3); }
        gathered[me] = me * 2;
        barrier();
        atomicAdd(local[me % 2].count, me); atomicMin(least, -int(me)); atomicAdd(sums.y, int(me));
        atomicCompSwap(flag, bins[2].count, 9);
        memoryBarrierShared(); barrier();
        if (me == 0) { copy = local[1]; copy.weight += dot(gathered, vec4(m)); }
    }"""
    assert_same(verifier, prepare(spirv(source)), target)


def test_buffers_at_one_binding(verifier, target):
    source = """layout(binding = 0) buffer Floats { vec4 f[2]; };
    layout(binding = 0) buffer Bits { uvec4 u[2]; };
    void main() { u[1].y = u[0].x >> 1; memoryBarrierBuffer(); barrier(); f[0].z = f[1].y; }"""
    assert_same(verifier, spirv(source), target)


def test_arrays_of_buffers(verifier, target):
    source = """layout(binding = 0) buffer B { int n; vec2 v[]; } b[4];
    layout(binding = 1) uniform U { vec2 v; int i; } u[4];
    void main() { int i = u[0].i; b[i].v[1] = u[3 - i].v + b[i].v.length(); atomicAdd(b[i].n, 5); }"""
    assert_same(verifier, spirv(source), target)


def test_globals_reach_the_functions_that_use_them(verifier, target):
    source = """layout(local_size_x = 2) in; layout(push_constant) uniform P { int step; };
    layout(binding = 0) coherent buffer B { ivec2 r[2]; mat2 m; uint n; };
    const int TABLE[4] = int[](3, 1, 4, 1);
    int total = 7; shared int slots[2];
    int leaf(int i) { total += TABLE[i] * step; return total; }
    void publish() { slots[gl_LocalInvocationID.x] = leaf(step); }
    void main() {
        for (int i = leaf(0) % 2; leaf(i) < 60; i = (i + 1) % 4) { publish(); }
        if (gl_LocalInvocationIndex == 1) n++;
        barrier(); r[gl_LocalInvocationIndex] = ivec2(total, slots[1 - gl_LocalInvocationIndex] + m[1]);
    }"""
    assert_same(verifier, spirv(source), target)


def test_a_fence_in_a_branch_joins_the_barrier(verifier, target):
    source = f"""{BUFFER} layout(local_size_x = 4) in; shared int s;
    void main() {{
        if (gl_LocalInvocationIndex == 3) {{ s = d[7]; d[6] = 9; memoryBarrier(); }}
        barrier(); d[gl_LocalInvocationIndex] = s + d[6];
    }}"""
    assert_same(verifier, spirv(source), target)


def test_a_fence_that_only_some_invocations_reach_is_refused_beside_atomics(target):
    source = f"""{BUFFER} layout(local_size_x = 4) in;
    void main() {{ if (gl_LocalInvocationIndex == 3) {{ d[1] = 9; memoryBarrier(); atomicAdd(d[0], 1);
    }} }}"""
    with pytest.raises(shadercc.UnsupportedError, match="memory barrier unless a whole workgroup reaches it"):
        shadercc.translate(shadercc.loads(spirv(source)), target)


def test_subgroups(verifier, target):
    source = f"""{WAVES} layout(local_size_x = 8) in;
    layout(binding = 0) buffer B {{ int x[8]; uvec4 r[8][5]; }};
    void main() {{
        uint me = gl_SubgroupInvocationID; int v = x[me] - int(me); uvec4 votes = subgroupBallot(v < 0);
        r[me][0] = uvec4(subgroupAdd(v), subgroupInclusiveAdd(v), subgroupExclusiveMax(v), subgroupMin(v));
        r[me][1] = uvec4(subgroupInclusiveXor(v), subgroupShuffleXor(v, me & 3),
                         subgroupQuadSwapVertical(v > 0), subgroupAllEqual(v));
        r[me][2] = uvec4(subgroupBallotInclusiveBitCount(votes), subgroupBallotFindLSB(votes),
                         subgroupBallotFindMSB(votes), subgroupInverseBallot(votes));
        r[me][3] = uvec4(gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, subgroupAnd(v < 3), gl_SubgroupSize);
        if (me != 2)
            r[me][4] = uvec4(subgroupClusteredAdd(v, 4), subgroupInclusiveMin(v), subgroupElect(), 0);
    }}"""
    assert_same(verifier, spirv(source), target)


def test_vertex_inputs_outputs_and_draw_parameters(verifier, target):
    source = """#version 460
    layout(location = 2) in mat2 m; layout(location = 5) in ivec2 ids;
    layout(location = 5, component = 3) in int k;
    struct S { vec2 a[2]; mat2 m; }; layout(location = 1) out S s;
    layout(location = 6, component = 1) flat out int b; layout(location = 6, component = 2) flat out ivec2 c;
    layout(push_constant) uniform P { float scale; vec2 shift; } p;
    void main() {
        gl_Position = vec4(m * p.shift * p.scale, 0, 1); s = S(vec2[2](m[1], ids), m); c = ids * k;
        for (int i = 0; i < 2; i++) gl_ClipDistance[1] = m[i].x;
        gl_ClipDistance[0] = 2;
        b = gl_VertexIndex * 100 + gl_InstanceIndex + 1000 * gl_BaseInstance + gl_DrawID;
    }"""
    assert_same(verifier, spirv(source, "vert"), shadercc.Target(target, flip_y=True))


def test_fragment_built_ins_and_a_kill_that_ends_a_loop(verifier, target):
    source = """layout(location = 2) out vec3 color; layout(location = 0, component = 1) out int other;
    layout(location = 1) noperspective in vec2 flatly; layout(location = 0) flat in uint n;
    void check(int i) { if (i > int(gl_FragCoord.x)) discard; }
    void main() {
        for (int i = 0; gl_FragCoord.y < 2.0; i++) check(i);
        color = gl_FragCoord.xyw + float(gl_FrontFacing) + flatly.xyy; other = int(n);
        gl_FragDepth = gl_FragCoord.z / 2;
    }"""
    assert_same(verifier, spirv(source, "frag"), target)


def test_a_demoted_fragment_helps_with_derivatives_but_writes_nothing(verifier, target):
    source = f"""#extension GL_EXT_demote_to_helper_invocation : require
    {OUT} layout(binding = 0) buffer Count {{ int count; }};
    void main() {{ if (int(gl_FragCoord.x) % 3 == 0) demote; atomicAdd(count, 1); color = dFdxFine(at); }}"""
    assert_same(verifier, spirv(source, "frag"), target)


def test_a_depth_texture_that_is_also_read_plainly(verifier, target):
    source = f"""#extension GL_EXT_samplerless_texture_functions : require
    {OUT} layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform samplerShadow s;
    void main() {{
        color = texelFetch(t, ivec2(gl_FragCoord.xy) / 2, 0) + textureSize(t, 1).x;
        color.x += texture(sampler2DShadow(t, s), vec3(at.xy, fract(at.z)));
    }}"""
    assert_same(verifier, spirv(source, "frag"), target)


def test_layers_round_to_even_and_are_clamped(verifier, target):
    source = """layout(binding = 0) uniform sampler2DArray t; layout(binding = 1) buffer B { vec4 r[6]; };
    void main() { for (int i = 0; i < 6; i++) r[i] = textureLod(t, vec3(0.3, 0.6, i - 1.5), 0); }"""
    assert_same(verifier, spirv(source), target)


def test_storage_images(verifier, target):
    source = """layout(local_size_x = 4, local_size_y = 2) in;
    layout(binding = 0, rgba8) uniform image2DArray source;
    layout(binding = 1, rgba32f) uniform imageCubeArray cubes;
    layout(binding = 2, r32i) uniform iimage1D row; layout(binding = 3, r32ui) uniform uimageBuffer words;
    void main() {
        ivec3 me = ivec3(gl_LocalInvocationID.xy, 2); int n = int(gl_LocalInvocationIndex);
        imageStore(cubes, ivec3(me.yx, 7 + n), imageLoad(source, me) + imageSize(cubes).z);
        imageStore(row, n, imageLoad(row, n) + imageSize(row));
        imageStore(words, n + 3, uvec4(imageSize(words)));
    }"""
    assert_same(verifier, spirv(source), target)


def test_specialisation_constants(verifier, target):
    source = """layout(constant_id = 0) const int N = 3; layout(constant_id = 1) const uint SHIFT = 33;
    layout(constant_id = 2) const float SCALE = 0; layout(local_size_x_id = 3) in;
    const ivec2 PAIR = ivec2(N, 2) * 3; shared int s[gl_WorkGroupSize.x * 2];
    layout(binding = 0) buffer B { int d[N + 1]; };
    void main() {
        int copy[N]; for (int i = 0; i < N; i++) copy[i] = d[i] + PAIR.yx[i % 2];
        s[1] = copy[2]; d[0] = s[1]; if (SHIFT < 32) d[1] <<= SHIFT; if (SCALE > 0) d[2] = int(1 / SCALE);
    }"""
    assert_same(verifier, spirv(source), target)


def test_derived_constants_may_overflow_and_guard_a_division(verifier, target):
    source = f"""{BUFFER} layout(constant_id = 0) const int N = 0;
    layout(constant_id = 1) const int BITS = 31;
    layout(constant_id = 2) const float FAR = 3e38;
    void main() {{
        d[0] = N > 0 ? 64 / N : 7; d[1] &= int(~0u << BITS); d[2] = 1 << BITS; d[3] = int(FAR * 2.0 > d[4]);
    }}"""
    assert_same(verifier, spirv(source), target)


def test_members_named_after_what_their_struct_needs(verifier, target):
    source = f"""{BUFFER} layout(constant_id = 0) const int N = 2; struct Mat {{ int x; }};
    struct Two {{ int N; Mat Mat; Mat other; int list[N]; }};
    void main() {{ Two two; two.Mat.x = d[1]; two.list[1] = 5; d[0] = two.Mat.x + two.list[1]; }}"""
    assert_same(verifier, spirv(source), target)


def test_names_that_the_languages_keep(verifier, target):
    names = [
        "kernel",
        "device",
        "level",
        "array",
        "f32",
        "ptr",
        "target",
        "select",
        "in_",
        "float4",
        "Array",
        "read",
    ]
    source = f"""layout(binding = 0) buffer depth2d {{ int {", ".join(names)}; }} vertex;
    struct texture_2d {{ int fn; }};
    int saturate(texture_2d let) {{ return let.fn; }}
    void main() {{ {"".join(f"int {each} = vertex.{each}; vertex.read += {each};" for each in names)}
    vertex.ptr = saturate(texture_2d(mix(kernel, level, device > 1))); }}"""
    assert_same(verifier, spirv(source), target)
