"""Features that MSL and WGSL adapt in the same way. Each translation is compared with the original."""

import pytest

import shadercc
from tests.support.cases import case, expanded_case
from tests.support.generators.random_layouts import RandomLayout
from tests.support.native import spirv
from tests.support.samples.control_flow import (
    FROM_ASSEMBLY,
    FROM_GLSL,
    assembly_with_inputs,
    glsl_with_inputs,
)
from tests.support.samples.snippets import BUFFER, FUNCTIONS, SCALAR
from tests.support.shaders import assert_same, plain_and_optimised

pytestmark = pytest.mark.parametrize("target", ["msl24", "wgsl"])

OUT = "layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;"


@plain_and_optimised
@pytest.mark.parametrize("name", FROM_GLSL)
def test_control_flow(verifier, name, prepare, target):
    assert_same(verifier, prepare(glsl_with_inputs(name)), target)


@pytest.mark.parametrize("name", FROM_ASSEMBLY)
def test_phis(verifier, name, target):
    assert_same(verifier, assembly_with_inputs(name), target)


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
        layout = RandomLayout(seed, "%float", 4)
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
    source = case("targets/metal_and_webgpu/atomic_and_plain.comp")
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
    source = case("targets/metal_and_webgpu/globals.comp")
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
    source = expanded_case("targets/metal_and_webgpu/subgroups.comp")
    assert_same(verifier, spirv(source), target)


def test_vertex_inputs_outputs_and_draw_parameters(verifier, target):
    source = case("targets/metal_and_webgpu/draw_parameters.vert")
    assert_same(verifier, spirv(source, "vert"), shadercc.Target(target, flip_y=True))


def test_fragment_built_ins_and_a_kill_that_ends_a_loop(verifier, target):
    source = case("targets/metal_and_webgpu/kill_in_loop.frag")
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
    source = case("targets/metal_and_webgpu/storage_images.comp")
    assert_same(verifier, spirv(source), target)


def test_specialisation_constants(verifier, target):
    source = case("targets/metal_and_webgpu/specialisation_constants.comp")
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


def test_reserved_names(verifier, target):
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
