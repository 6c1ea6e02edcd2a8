"""The runner for MSL: that it agrees with Vulkan, can fail, and says when it cannot tell.

The MSL here is written out, so that a mistake in the translator cannot hide one in the runner.
"""

import shutil
from dataclasses import replace

import pytest

import shadercc
from tests.support.native import spirv

HEADER = "#include <metal_stdlib>\nusing namespace metal;\n"
STORAGE = "layout(local_size_x = 16) in; layout(binding = 0) buffer B { uint at[16]; } b;"
KERNEL = "kernel void main0(device uint* b [[buffer(0)]], uint i [[thread_index_in_threadgroup]])"
SUBGROUPS = "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n"
PIXEL = "layout(location = 0) in vec4 p; layout(location = 0) out vec4 c;"
VARYING = "struct In { float4 p [[user(locn0)]]; };"


@pytest.fixture
def run(verifier):
    if not shutil.which("clang"):
        pytest.skip("clang is not installed; tests/run installs it")

    def run(glsl, stage, msl, change=lambda reflection: reflection, target="msl30"):
        module = shadercc.loads(spirv(glsl, stage))
        result = shadercc.translate(module, target)
        written = replace(result, code=HEADER + msl, reflection=change(result.reflection))
        return verifier.verify(module, target, translation=written)

    return run


def kernel(glsl, msl, before=""):
    return (
        f"{SUBGROUPS}{STORAGE} {before} void main() {{ uint i = gl_LocalInvocationIndex; {glsl} }}",
        "comp",
        f"{KERNEL} {{ {msl} }}",
    )


def lookup(glsl_type, glsl, msl_type, msl):
    return (
        f"{PIXEL} layout(binding = 0) uniform {glsl_type} t; void main() {{ c = vec4({glsl}); }}",
        "frag",
        f"{VARYING} fragment float4 main0(In in [[stage_in]], {msl_type}<float> t [[texture(0)]],"
        f"sampler s [[sampler(0)]]) {{ float4 p = in.p; return t.{msl}; }}",
    )


# Each is a shader, its translation, and an edit that makes the translation wrong.
PAIRS = {
    "barrier": (
        kernel(
            "s[i] = b.at[i] + i; barrier(); b.at[i] = s[15 - i];",
            "threadgroup uint s[16]; s[i] = b[i] + i; threadgroup_barrier(mem_flags::mem_threadgroup);"
            "b[i] = s[15 - i];",
            "shared uint s[16];",
        ),
        ("threadgroup_barrier", "simdgroup_barrier"),
    ),
    "weak exchange": (
        kernel(
            "atomicCompSwap(b.at[i], 2u, 9u);",
            "uint e; do { e = 2; } while (!atomic_compare_exchange_weak_explicit((device atomic_uint*)b + i,"
            "&e, 9, memory_order_relaxed, memory_order_relaxed) && e == 2);",
        ),
        ("e == 2", "false"),
    ),
    "lanes in a loop": (
        kernel(
            "for (uint n = 0; n < 3; n++) { if (i % 3 != n) continue; b.at[i] += subgroupAdd(i); }"
            "b.at[i] += subgroupExclusiveAdd(2u);",
            "uint n = 0; while (n++ < 3) { if (i % 3 != n - 1) continue; b[i] += simd_sum(i); }"
            "b[i] += simd_prefix_exclusive_sum(2u);",
        ),
        ("exclusive", "inclusive"),
    ),
    "signed overflow": (
        kernel("b.at[i] = int(b.at[i]) * 0x7fffffff;", "b[i] = uint(b[i]) * 0x7fffffff;"),
        ("uint(b[i])", "int(b[i])"),
    ),
    "wild pointer": (kernel("b.at[i] = 7;", "b[i] = 7;"), ("b[i]", "((device uint*)8ul)[i]")),
    "half": (
        kernel("b.at[i] = packHalf2x16(vec2(i, 0.25));", "b[i] = as_type<uint>(half2(i, 0.25h));"),
        ("half2(i, 0.25h)", "half2(i, 0.25h).yx"),
    ),
    "buffer index": (kernel("b.at[i] = i;", "b[i] = i;"), ("buffer(0)", "buffer(1)")),
    "address space": (
        kernel("b.at[i] = i;", "device uint& r = b[i]; r = i;"),
        ("device uint&", "thread uint&"),
    ),
    "layout": (
        (
            "layout(binding = 0) buffer B { vec3 v; float f; }; void main() { f = v.y + 9; }",
            "comp",
            "struct B { packed_float3 v; float f; };"
            "kernel void main0(device B& b [[buffer(0)]]) { b.f = b.v.y + 9; }",
        ),
        ("packed_", ""),
    ),
    "image": (
        (
            "layout(binding = 0, rgba8) uniform imageCube t;"
            "void main() { imageStore(t, ivec3(1, 2, 3), imageLoad(t, ivec3(4, 5, 1)).wzyx); }",
            "comp",
            "kernel void main0(texturecube<float, access::read_write> t [[texture(0)]]) {"
            "t.write(t.read(uint2(4, 5), 1).wzyx, uint2(1, 2), 3); }",
        ),
        ("(1, 2), 3", "(1, 2), 0"),
    ),
    "vertex": (
        (
            "layout(location = 1) in vec3 at; layout(location = 2, component = 1) out int id;"
            "void main() { gl_Position = vec4(at, 1); id = gl_VertexIndex * 10 + gl_InstanceIndex; }",
            "vert",
            "struct In { float3 at [[attribute(1)]]; };"
            "struct Out { float4 at [[position]]; int id [[user(locn2_1)]]; };"
            "vertex Out main0(In in [[stage_in]], uint v [[vertex_id]], uint i [[instance_id]]) {"
            "return {float4(in.at, 1), int(v * 10 + i)}; }",
        ),
        ("locn2_1", "locn2"),
    ),
    "perspective": (
        (
            PIXEL + "void main() { c = p + dFdx(p) - dFdy(p) + gl_FragCoord + float(gl_FrontFacing); }",
            "frag",
            VARYING + "fragment float4 main0(In in [[stage_in]], float4 at [[position]],"
            "bool front [[front_facing]]) { return in.p + dfdx(in.p) - dfdy(in.p) + at + float(front); }",
        ),
        ("user(locn0)", "user(locn0), center_no_perspective"),
    ),
    "discard": (
        (
            "layout(binding = 0) buffer B { uint n; };"
            "void main() { if (gl_FragCoord.x > 3) discard; atomicAdd(n, 1u); }",
            "frag",
            "fragment void main0(float4 at [[position]], device atomic_uint* n [[buffer(0)]]) {"
            "if (at.x > 3) discard_fragment(); atomic_fetch_add_explicit(n, 1, memory_order_relaxed); }",
        ),
        ("at.x > 3", "at.x > 4"),
    ),
    "samples": (
        (
            PIXEL + "void main() { c = interpolateAtSample(p, 1) + gl_SamplePosition.xyxy; }",
            "frag",
            "struct In { interpolant<float4, interpolation::perspective> p [[user(locn0)]]; };"
            "fragment float4 main0(In in [[stage_in]], uint n [[sample_id]]) {"
            "return in.p.interpolate_at_sample(1) + get_sample_position(n).xyxy; }",
        ),
        ("at_sample(1)", "at_sample(n)"),
    ),
    "implicit level": (
        lookup("sampler2D", "texture(t, p.xy, 0.5)", "texture2d", "sample(s, p.xy, bias(0.5))"),
        ("bias", "level"),
    ),
    "offset and layer": (
        lookup(
            "sampler2DArray",
            "textureLodOffset(t, vec3(p.xy, 2), p.w, ivec2(2, -3))",
            "texture2d_array",
            "sample(s, p.xy, 2, level(p.w), int2(2, -3))",
        ),
        (", int2(2, -3)", ""),
    ),
    "volume": (
        lookup(
            "sampler3D",
            "textureGrad(t, p.xyz, vec3(0.3), p.wzy / 9)",
            "texture3d",
            "sample(s, p.xyz, gradient3d(0.3, p.wzy / 9))",
        ),
        ("0.3", "0.2"),
    ),
    "cube": (
        lookup("samplerCube", "texture(t, p.xyz)", "texturecube", "sample(s, p.xyz)"),
        ("p.xyz", "-p.xyz"),
    ),
    "gather": (
        lookup(
            "sampler2D", "textureGather(t, p.xy, 2)", "texture2d", "gather(s, p.xy, int2(0), component::z)"
        ),
        ("component::z", "component::y"),
    ),
    "comparison": (
        lookup("sampler2DShadow", "texture(t, p.xyz / 4)", "depth2d", "sample_compare(s, p.xy / 4, p.z / 4)"),
        ("p.z / 4", "1 - p.z / 4"),
    ),
    "texture type": (
        lookup("sampler2DMS", "texelFetch(t, ivec2(3, 1), 2)", "texture2d_ms", "read(uint2(3, 1), 2)"),
        ("_ms", ""),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_right_translation_is_same_and_a_wrong_one_different(run, name):
    (glsl, stage, msl), (old, new) = PAIRS[name]
    assert str(run(glsl, stage, msl)) == "same"
    assert old in msl
    assert run(glsl, stage, msl.replace(old, new)).outcome == "different"


TWO_BUFFERS = "layout(binding = 0) buffer A { float a; }; layout(binding = 1) buffer B { float b; };"
TWO_BUFFERS += "void main() { a = b + 9; }"


def test_wrong_reflection_is_different(run):
    def swapped(reflection):
        first, second = reflection.resources
        resources = (replace(first, slots=second.slots), replace(second, slots=first.slots))
        return replace(reflection, resources=resources)

    msl = "kernel void main0(device float& a [[buffer(0)]], device float& b [[buffer(1)]]) { a = b + 9; }"
    assert str(run(TWO_BUFFERS, "comp", msl)) == "same"
    assert run(TWO_BUFFERS, "comp", msl, swapped).outcome == "different"
    assert run(TWO_BUFFERS, "comp", msl, lambda each: replace(each, entry_point="k")).outcome == "different"


def test_an_argument_buffer_is_filled_by_id(run):
    msl = "struct Set {{ device float* {} [[id(0)]]; device float* {} [[id(1)]];"
    msl += "constant uint* unbound [[id(2)]]; }};"
    msl += "kernel void main0(constant Set& set [[buffer(0)]]) {{ *set.a = *set.b + 9; }}"
    target = shadercc.Target("msl30", argument_buffers=True)
    assert str(run(TWO_BUFFERS, "comp", msl.format("a", "b"), target=target)) == "same"
    assert run(TWO_BUFFERS, "comp", msl.format("b", "a"), target=target).outcome == "different"
    reads_null = msl.format("a", "b").replace("+ 9", "+ 9 + *set.unbound")
    assert run(TWO_BUFFERS, "comp", reads_null, target=target).outcome == "different"


@pytest.mark.parametrize(
    ("msl", "reason"),
    [
        ("read(uint2(99))", "a read outside a texture"),
        ("sample(sampler(filter::linear), p.xy)", "samplers that the shader declares"),
        ("sample(s, p.xy) + (int(t.get_width()) / int(p.x * 0))", "integer division"),
    ],
)
def test_what_has_no_certain_value_is_not_comparable(run, msl, reason):
    verdict = run(*lookup("sampler2D", "texture(t, p.xy)", "texture2d", msl))
    assert verdict.outcome == "not comparable"
    assert reason in verdict.detail
