"""What is particular to MSL. It is checked and run on the stand-in for Metal's library."""

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import spirv, translated
from tests.support.samples.snippets import BUFFER, SUBGROUPS
from tests.support.shaders import kernel

OUT = "layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;"
NARROW = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"


def assert_same(verifier, source, target="msl30", stage="comp", **options):
    module = shadercc.loads(spirv(source, stage))
    assert str(verifier.verify(module, shadercc.Target(target, **options))) == "same"


def slots(result):
    found = (slot for each in result.reflection.resources for slot in each.slots)
    return {slot.name: (slot.set, slot.register, slot.binding) for slot in found}


RESOURCES = """layout(set = 0, binding = 0) buffer A { vec4 v[]; } a;
layout(set = 0, binding = 1) uniform Idle { int i; } idle;
layout(set = 1, binding = 0) uniform U { vec2 uv; } u; layout(set = 1, binding = 20) uniform sampler2D t[2];
layout(set = 0, binding = 21, r32f) uniform image2D image; layout(push_constant) uniform P { float lod; } p;
void main() {
    a.v[0] = textureLod(t[1], u.uv + 0.01, int(p.lod)) + a.v.length(); imageStore(image, ivec2(1), a.v[0]);
}"""


def test_indices_keep_their_bindings_where_they_can_and_never_collide(verifier):
    result = translated(RESOURCES, "msl21")
    assert slots(result) == {
        "a": (None, "buffer", 0),
        "u": (None, "buffer", 2),
        "p": (None, "buffer", 3),
        "image": (None, "texture", 21),
        "t": (None, "texture", 0),
        "t_sampler": (None, "sampler", 0),
    }
    assert [(each.supplies, each.binding) for each in result.reflection.host_values] == [("buffer_size", 4)]
    assert_same(verifier, RESOURCES, "msl21")


def test_argument_buffers(verifier):
    assert slots(translated(RESOURCES, "msl30", argument_buffers=True)) == {
        "a": (0, "buffer", 0),
        "image": (0, "texture", 2),
        "u": (1, "buffer", 0),
        "t": (1, "texture", 1),
        "t_sampler": (1, "sampler", 3),
        "p": (None, "buffer", 2),
    }
    assert_same(verifier, RESOURCES, argument_buffers=True)


def test_too_many_samplers_need_argument_buffers():
    source = (
        f"{OUT} layout(binding = 0) uniform sampler2D t[17]; void main() {{ color = texture(t[16], at.xy); }}"
    )
    with pytest.raises(
        shadercc.UnsupportedError, match="'t' past sampler index 15; use argument_buffers=True"
    ):
        translated(source, "msl30", "frag")
    assert translated(source, "msl30", "frag", argument_buffers=True).reflection.resources[0].used


def test_the_entry_point_keeps_its_name_where_that_is_legal():
    text = kernel("")
    for name, emitted in (("main", "main0"), ("blur", "blur"), ("kernel", "kernel_1")):
        result = shadercc.translate(shadercc.loads(text.replace('"main"', f'"{name}"')), "msl30")
        assert (result.reflection.source_entry_point, result.reflection.entry_point) == (name, emitted)
        assert f"kernel void {emitted}(" in result.code


def test_narrow_and_wide_integers_wrap_at_their_own_width(verifier):
    source = f"""{NARROW} layout(binding = 0) buffer B {{ uint16_t a; int8_t b; i16vec3 v; int64_t wide;
    int r[6]; }};
    void main() {{
        uint16_t big = uint16_t(65535) - a; r[0] = int(big * big); r[1] = int((b + int8_t(126)) / int8_t(2));
        r[2] = int(~a >> 3); v = -v << 14; wide = (wide << 62) / 3; r[3] = int(pack32(u16vec2(a, big)));
        r[4] = int(float16_t(a) * 0.5hf + 2047.0hf); r[5] = int(abs(-b) % int8_t(2));
    }}"""
    assert_same(verifier, source)


def test_atomics_on_images(verifier):
    source = """layout(local_size_x = 4) in; layout(binding = 0, r32i) uniform iimage2DArray counts;
    layout(binding = 1, r32ui) uniform uimageBuffer words;
    void main() {
        int me = int(gl_LocalInvocationIndex); imageAtomicAdd(counts, ivec3(1, 2, me / 2), me - 5);
        imageAtomicCompSwap(words, me, imageLoad(words, me == 1 ? 12 : me).x,
                            imageAtomicMax(words, me + 4, 9u << 28));
    }"""
    assert_same(verifier, source, "msl31")


def test_fences_without_a_barrier(verifier):
    source = """layout(local_size_x = 4) in; layout(binding = 0) coherent buffer B { vec3 v; int n; };
    void main() { if (gl_LocalInvocationIndex == 3) { v += 1; memoryBarrierBuffer(); atomicAdd(n, 1); } }"""
    assert "atomic_thread_fence(mem_flags::mem_device" in translated(source, "msl32").code
    assert_same(verifier, source, "msl32")


def test_function_constants_and_those_that_must_be_macros():
    source = f"""layout(constant_id = 4) const int N = 2;
    layout(constant_id = 7) const bool ON = true; {BUFFER}
    void main() {{ int list[N * 2]; list[d[0]] = 1; d[1] = ON ? list[1] : 0; }}"""
    result = translated(source, "msl21")
    assert [each.emitted_name for each in result.reflection.constants] == ["SHADERCC_CONSTANT_4", "ON_given"]
    assert "constant bool ON_given [[function_constant(7)]];" in result.code


def test_a_constant_that_counts_textures_is_fixed():
    source = f"""{OUT} layout(constant_id = 1) const int N = 2; layout(binding = 0) uniform sampler2D t[N];
    void main() {{ color = texture(t[1], at.xy); }}"""
    result = translated(source, "msl21", "frag")
    assert result.reflection.constants == ()
    assert "'N' counts resources, so it is fixed at 2" in result.warnings[0]


def test_sparse_feedback_needs_no_warning(assert_accepted):
    source = case("targets/msl/textures/sparse_feedback.frag")
    result = translated(source, "msl23", "frag")
    assert (result.warnings, result.code.count(".sparse_"), result.code.count(".resident()")) == ([], 3, 3)
    assert_accepted(result)


def test_framebuffer_fetch(assert_accepted):
    source = f"""{OUT} layout(binding = 4, input_attachment_index = 2) uniform isubpassInput below;
    vec4 read() {{ return vec4(subpassLoad(below)); }} void main() {{ color = read(); }}"""
    result = translated(source, "msl21", "frag", platform="ios", framebuffer_fetch=True)
    assert "int4 below [[color(2)]]" in result.code
    assert slots(result) == {"below": (None, "color", 2)}
    assert_accepted(result)


def test_explicit_interpolation_and_the_inputs_of_one_sample(verifier):
    source = f"""{OUT} layout(location = 1) noperspective in vec2 plain;
    void main() {{
        color = at + interpolateAtOffset(at, vec2(0.25, -0.125)) + interpolateAtSample(plain, 1).xyxy;
        color.xy += gl_FragCoord.xy + gl_SamplePosition + gl_SampleMaskIn[0];
    }}"""
    assert_same(verifier, source, stage="frag")


def test_clip_distances_reach_the_fragment_shader(verifier):
    assert_same(verifier, f"{OUT} void main() {{ color = at + gl_ClipDistance[1]; }}", stage="frag")


def test_dual_source_blending_invariance_and_early_tests(assert_accepted):
    source = f"""{OUT} layout(location = 0, index = 1) out vec4 more; layout(early_fragment_tests) in;
    void main() {{ precise vec4 sum = at * at + at; color = more = sum; }}"""
    result = translated(source, "msl21", "frag")
    for form in ("[[color(0), index(1)]]", "[[early_fragment_tests]] fragment", "FP_CONTRACT OFF"):
        assert form in result.code
    assert_accepted(result)
    result = translated("invariant gl_Position; void main() { gl_Position = vec4(1); }", "msl21", "vert")
    assert "[[position, invariant]]" in result.code


@pytest.mark.parametrize(
    ("source", "options", "remedy"),
    [
        (f"{SUBGROUPS} {BUFFER} void main() {{ d[0] = subgroupAdd(d[1]); }}", {"platform": "ios"}, "msl22"),
        (f"{NARROW} {BUFFER} void main() {{ d[0] = int(int64_t(d[1]) * d[2] >> 32); }}", {}, "msl22"),
        (f"{BUFFER} void main() {{ d[0] = int(double(d[1]) / 3); }}", {}, "vkglsl or spirv"),
        (
            "layout(binding = 0, r32i) uniform iimage2D i; void main() { imageAtomicAdd(i, ivec2(0), 1); }",
            {},
            "msl31",
        ),
    ],
    ids=["subgroups", "long", "double", "image atomics"],
)
def test_refusals_name_their_remedy(source, options, remedy):
    with pytest.raises(shadercc.UnsupportedError, match=f"msl21 cannot express .*; use {remedy}"):
        translated(source, "msl21", **options)


def test_the_platform_is_one_of_two():
    with pytest.raises(shadercc.OptionError, match="must be 'macos' or 'ios', not 'iOS'"):
        shadercc.Target("msl30", platform="iOS")
