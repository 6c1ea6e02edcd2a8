"""What is particular to WGSL. It is run on Dawn, with layouts built from its reflection."""

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import assembled, spirv, translated
from tests.support.samples.snippets import BUFFER
from tests.support.shaders import kernel, plain_and_optimised

OUT = "layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;"


def assert_same(verifier, binary, **options):
    assert str(verifier.verify(shadercc.loads(binary), shadercc.Target("wgsl", **options))) == "same"


def layouts(result):
    slots = (slot for each in result.reflection.resources for slot in each.slots)
    fields = ("type", "min_binding_size", "sample_type", "view_dimension", "access", "format")
    return {
        slot.name: (slot.set, slot.binding, *filter(None, (getattr(slot.layout, each) for each in fields)))
        for slot in slots
    }


def test_bindings_and_their_layouts(verifier):
    source = case("targets/wgsl/bindings/layouts.frag")
    assert layouts(translated(source, "wgsl", "frag")) == {
        "albedo": (0, 0, "float", "2d"),
        "albedo_sampler": (0, 200, "filtering"),
        "shadows": (0, 1, "depth", "2d-array"),
        "shadows_sampler": (0, 101, "comparison"),
        "ids": (0, 100, "sint", "2d"),
        "fetched_1": (1, 200, "unfilterable-float", "3d"),
        "b": (1, 1, "read-only-storage", 32),
        "picture": (1, 2, "2d", "write-only", "rgba8unorm"),
        "p": (0, 900, "uniform", 16),
    }
    assert_same(verifier, spirv(source, "frag"))


def test_samples_in_branches_and_from_arrays_that_differ_between_pixels(verifier):
    source = f"""#extension GL_EXT_nonuniform_qualifier : require
    {OUT} layout(binding = 0) uniform sampler2D t[3];
    void main() {{
        color = texture(t[nonuniformEXT(int(gl_FragCoord.x) % 3)], at.xy);
        if (gl_FragCoord.y > 4) color += texture(t[0], at.zw);
    }}"""
    assert_same(verifier, spirv(source, "frag"))


def test_texel_buffers_are_folded_into_rows(verifier):
    source = """layout(binding = 0) uniform samplerBuffer t; layout(binding = 1) buffer B { vec4 r[16]; };
    void main() { for (int i = 0; i < textureSize(t); i++) r[i] = texelFetch(t, i); }"""
    assert_same(verifier, spirv(source), texel_buffer_width=5)


@plain_and_optimised
def test_barriers_that_depend_on_the_workgroup_and_its_memory(verifier, prepare):
    source = case("targets/wgsl/barriers/workgroup_and_memory.comp")
    assert_same(verifier, prepare(spirv(source)))


def test_barriers_that_depend_on_a_shared_counter_and_on_components(verifier):
    source = case("targets/wgsl/barriers/counter_and_components.comp")
    assert_same(verifier, spirv(source))


@pytest.mark.parametrize(("majorness", "store"), [("row", "m[me] = vec4(me)"), ("column", "m[1][me] = me")])
def test_invocations_do_not_share_a_vector_that_the_source_kept_apart(verifier, majorness, store):
    source = f"""layout(local_size_x = 4) in; layout(binding = 0, {majorness}_major) buffer B {{ mat4 m; }};
    void main() {{ uint me = gl_LocalInvocationIndex; {store}; }}"""
    assert "mat4x4" not in translated(source, "wgsl").code
    assert_same(verifier, spirv(source))


def test_an_element_has_one_binding_whichever_others_a_stage_uses():
    def bindings(*elements):
        reads = " + ".join(f"texture(maps[{each}], at.xy)" for each in elements)
        source = f"{OUT} layout(binding = 0) uniform sampler2D maps[8]; void main() {{ color = {reads}; }}"
        return layouts(translated(source, "wgsl", "frag"))

    assert bindings(5) | bindings(7) == bindings(7, 5)


def test_a_barrier_that_wgsl_cannot_prove_uniform_is_refused_with_its_cause():
    source = """layout(local_size_x = 4) in; layout(binding = 0) buffer B { int count, r; } state;
    void main() { for (int i = 0; i < state.count; i++) barrier(); state.r = 1; }"""
    with pytest.raises(shadercc.UnsupportedError, match="this one depends on 'state'"):
        translated(source, "wgsl")


def test_constant_expressions_that_would_not_compile_are_left_to_run_time(verifier):
    body = case("targets/wgsl/operations/invalid_constants.spvasm")
    constants = """%int_40 = OpConstant %int 40 %int_30 = OpConstant %int 30
    %huge = OpConstant %float 1e30 %minus = OpConstant %float -1"""
    assert_same(verifier, assembled(kernel(body, constants)))


def test_a_loop_with_no_exit_compiles_where_it_is_never_run(verifier):
    source = f"""{BUFFER} int spin() {{ for (;;) d[2]++; return 1; }}
    void main() {{ d[1] = d[0] > 9 ? spin() : 5; }}"""
    assert_same(verifier, spirv(source))


def test_a_constant_that_sizes_an_array_is_fixed_with_a_warning():
    source = """layout(constant_id = 1) const int TAPS = 3; layout(constant_id = 2) const float GAIN = 2;
    layout(binding = 0) uniform U { vec4 taps[TAPS]; }; layout(binding = 1) buffer B { vec4 r; };
    void main() { r = taps[TAPS - 1] * GAIN; }"""
    result = translated(source, "wgsl")
    assert [(each.name, each.emitted_name) for each in result.reflection.constants] == [("GAIN", "2")]
    assert "'TAPS' sets the length of an array, so it is fixed at 3" in result.warnings[0]
    chosen = translated(source, "wgsl", constants={"TAPS": 5})
    assert ("array<vec4f, 5>" in chosen.code, chosen.warnings) == (True, [])


def test_storage_images_with_no_format():
    source = """layout(binding = 3) uniform writeonly image2D picture;
    void main() { imageStore(picture, ivec2(0), vec4(1)); }"""
    with pytest.raises(shadercc.UnsupportedError, match="give it with the option 'image_formats'"):
        translated(source, "wgsl")
    for key in ("picture", "0.3"):
        result = translated(source, "wgsl", image_formats={key: "bgra8unorm"})
        assert (layouts(result)["picture"][-1], result.warnings) == ("bgra8unorm", [])
    with pytest.raises(shadercc.OptionError, match="did you mean 'rgba8unorm'"):
        translated(source, "wgsl", image_formats={"picture": "rgba8norm"})


@pytest.mark.parametrize(
    ("stage", "source", "enabled"),
    [
        ("vert", "void main() { gl_Position = vec4(1); gl_ClipDistance[1] = 1; }", "clip_distances"),
        (
            "frag",
            f"{OUT} layout(location = 0, index = 1) out vec3 b; void main() {{ color = at; b = at.xyz; }}",
            "dual_source_blending",
        ),
        (
            "frag",
            f"#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
            f"{OUT} void main() {{ color = f16vec4(at) * 2.5hf; }}",
            "f16",
        ),
        (
            "frag",
            f"#extension GL_KHR_shader_subgroup_vote : require\n"
            f"{OUT} void main() {{ if (at.x > 0) color.x = float(subgroupAny(at.y > 0)); }}",
            "subgroups",
        ),
    ],
    ids=lambda value: value if " " not in value else "",
)
def test_extensions_are_enabled_and_reported(tint_and_naga, stage, source, enabled):
    result = translated(source, "wgsl", stage)
    assert result.reflection.extensions == (enabled,)
    tint_and_naga[0].create_shader_module(code=result.code)


def test_naga_accepts_random_programs(tint_and_naga):
    from tests.support.generators.random_programs import program

    naga = tint_and_naga[1]
    for seed in range(6):
        naga.create_shader_module(code=translated(program(seed), "wgsl").code)
    with pytest.raises(pytest.importorskip("wgpu").GPUError):
        naga.create_shader_module(code="fn f() { let x = 1i + 1u; }")


@pytest.mark.parametrize(
    ("stage", "source", "what"),
    [
        ("vert", f"{BUFFER} void main() {{ d[0] = 1; }}", "a vertex shader that writes memory"),
        (
            "frag",
            f"{OUT} layout(binding = 0) uniform sampler2DShadow t;"
            "void main() { color.x = textureLod(t, at.xyz, 1); }",
            "a depth comparison at a level",
        ),
        (
            "frag",
            f"{OUT} layout(early_fragment_tests) in; void main() {{ if (at.x > 0) discard; }}",
            "early fragment tests",
        ),
        ("comp", f"{BUFFER} void main() {{ d[0] = int(double(d[1]) / 3); }}", "the type float64"),
    ],
    ids=["stores", "level", "early tests", "double"],
)
def test_refusals(stage, source, what):
    with pytest.raises(shadercc.UnsupportedError, match=f"wgsl cannot express {what}"):
        translated(source, "wgsl", stage)


FLOAT_ATOMICS = """#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_float : require
layout(binding = 0) buffer Data { float sum, least, most, of_shared; };"""


def test_float_atomics_are_loops(verifier):
    source = case("targets/wgsl/operations/float_atomics.comp")
    assert_same(verifier, spirv(source))


def test_the_host_supplies_the_view():
    source = "#extension GL_EXT_multiview : require\nvoid main() { gl_Position = vec4(gl_ViewIndex); }"
    assert [each.supplies for each in translated(source, "wgsl", "vert").reflection.host_values] == [
        "view_index"
    ]


@pytest.mark.parametrize(
    ("stage", "source", "cause"),
    [
        ("tese", "layout(quads) in; void main() {}", "only vertex, fragment and compute stages"),
        ("frag", FLOAT_ATOMICS + "void main() { atomicAdd(sum, 1.0); }", "floats in a fragment shader"),
    ],
)
def test_an_unsupported_stage_or_extension_is_refused_with_its_cause(stage, source, cause):
    with pytest.raises(shadercc.UnsupportedError, match=cause):
        translated(source, "wgsl", stage)
