"""The targets `essl100` and `glsl120`. Mesa runs both, and Chromium's WebGL 1 draws the first as well."""

from dataclasses import replace

import pytest

import shadercc
from shadercc import Target
from shadercc.verify import Verifier, translate_program
from tests.support.cases import expanded_case
from tests.support.generators import random_fragments
from tests.support.native import optimised, spirv, tool
from tests.support.runners.webgl1 import WebGl1Verifier, open_webgl1
from tests.support.shaders import plain_and_optimised

EXACT = [
    "signed_integers",
    "unsigned_integers",
    "functions",
    "loops",
    "switches",
    "arrays",
    "blocks",
    "textures",
]
each_target = pytest.mark.parametrize("target", ["essl100", "glsl120"])


@pytest.fixture(scope="module")
def in_browser(verifier):
    with open_webgl1() as webgl, WebGl1Verifier(webgl) as in_browser:
        yield in_browser


def module(name, prepare=bytes):
    return shadercc.loads(prepare(spirv(expanded_case(f"targets/legacy/{name}"), name.rpartition(".")[2])))


def fragment(body, declarations=""):
    source = f"{expanded_case('targets/legacy/pixel.glsl')}{declarations}\nvoid main() {{ {body} }}"
    return shadercc.loads(source, file="a.frag")


def assert_same(verifier, in_browser, shader, target, **options):
    target = Target(target, remap_depth=True, **options)
    assert str((in_browser if target.language == "essl100" else verifier).verify(shader, target)) == "same"


@each_target
@pytest.mark.parametrize("name", [*EXACT, "medium"])
def test_a_shader_draws_the_original_picture(verifier, in_browser, name, target):
    assert_same(verifier, in_browser, module(f"{name}.frag"), target)


@pytest.mark.parametrize("name", ["loops", "switches", "arrays"])
def test_so_does_an_optimised_one(verifier, in_browser, name):
    assert_same(verifier, in_browser, module(f"{name}.frag", optimised), "essl100")


@pytest.mark.parametrize("name", [*EXACT, "native_textures"])
def test_glslang_takes_glsl120(name, tmp_path):
    (tmp_path / "a.frag").write_text(shadercc.translate(module(f"{name}.frag"), "glsl120").code)
    assert b"ERROR" not in tool("glslang", tmp_path / "a.frag")


def test_the_browser_enforces_the_form_of_loops_and_notices_a_wrong_picture(in_browser):
    loop = "uniform int n; void main() { for (int i = 0; i < %s; i++) { gl_Position.x += 1.0; } }"
    assert list(map(bool, in_browser.webgl.errors([(loop % "n", "vertex"), (loop % 4, "vertex")]))) == [1, 0]
    shader, target = module("loops.frag"), Target("essl100", remap_depth=True)
    result = shadercc.translate(shader, target)
    edited = replace(result, code=result.code.replace("< 20;", "< 19;"))
    assert in_browser.verify(shader, target, translation=edited).outcome == "different"


@each_target
def test_a_program_links_and_draws(verifier, in_browser, target):
    stages, judge = (
        [module("skinned.vert"), module("skinned.frag")],
        in_browser if target == "essl100" else verifier,
    )
    assert str(verifier.verify(stages[0], target)) == "same"
    assert str(judge.verify_program(stages, Target(target, remap_depth=True))) == "same"


def test_the_reflection_says_what_to_set():
    vertex, pixel = translate_program([module("skinned.vert"), module("skinned.frag")], "essl100")
    assert [(e.emitted_name, e.location, e.type.scalar, e.builtin) for e in vertex.reflection.inputs] == [
        ("joints", 1, "float32", None),
        ("position", 0, "float32", None),
        ("shadercc_vertex_index", 2, "float32", "VertexIndex"),
        ("shadercc_instance_index", 3, "float32", "InstanceId"),
    ]
    (block,) = vertex.reflection.resources
    assert [
        (e.name, e.offset, e.type.array, e.array_strides) for slot in block.slots for e in slot.uniforms
    ] == [
        *((f"vs_object_bones_pose_{at}", 16 * at, (8,), (80,)) for at in range(4)),
        ("vs_object_bones_weight", 64, (8,), (80,)),
        ("vs_object_tint", 640, (), ()),
    ]
    assert [slot.name for slot in pixel.reflection.resources[0].slots] == ["fs_object_fragment_tint"]
    assert [each.emitted_name for each in pixel.reflection.outputs] == ["gl_FragColor"]


@each_target
def test_an_opengl_source_keeps_its_names(verifier, in_browser, target):
    shader = shadercc.loads(expanded_case("targets/legacy/loose.fs"), file="a.frag", language="opengl")
    result = shadercc.translate(shader, target)
    names = {slot.name for each in result.reflection.resources for slot in each.slots}
    assert (names, result.warnings) == ({"lights", "textureSize", "albedo"}, [])
    assert str((in_browser if target == "essl100" else verifier).verify(shader, target)) == "same"


@each_target
@pytest.mark.parametrize(("name", "word"), [("hash.frag", "wide_integers"), ("flat.frag", "flat_varyings")])
def test_a_departure_is_refused_until_it_is_allowed(verifier, in_browser, target, name, word):
    with pytest.raises(shadercc.UnsupportedError, match=f"allow='{word}'"):
        shadercc.translate(module(name), target)
    assert_same(verifier, in_browser, module(name), target, allow=[word])


@plain_and_optimised
def test_a_loop_with_no_bound_takes_one_from_the_option(verifier, in_browser, prepare):
    shader = module("unbounded.frag", prepare)
    with pytest.raises(shadercc.UnsupportedError, match="loop_bound"):
        shadercc.translate(shader, "essl100")
    assert_same(verifier, in_browser, shader, "glsl120")
    assert_same(verifier, in_browser, shader, "essl100", loop_bound=8)  # which 6 takes to reach 1
    assert verifier.verify(shader, Target("essl100", loop_bound=6)).outcome == "different"


def test_textures_that_webgl_lacks_need_the_option(verifier):
    shader = module("native_textures.frag")
    with pytest.raises(shadercc.UnsupportedError, match="WebGL does not take 3D textures"):
        shadercc.translate(shader, "essl100")
    extensions = shadercc.translate(shader, "essl100", webgl=False).reflection.extensions
    assert extensions == ("GL_EXT_frag_depth", "GL_EXT_shadow_samplers", "GL_OES_texture_3D")
    assert str(verifier.verify(shader, Target("essl100", webgl=False))) == "same"
    assert str(verifier.verify(shader, "glsl120")) == "same"


def test_a_fragment_shader_asks_for_highp_only_if_it_needs_it():
    def has_fallback(name, **options):
        return (
            "#ifdef GL_FRAGMENT_PRECISION_HIGH" in shadercc.translate(module(name), "essl100", **options).code
        )

    assert has_fallback("medium.frag")
    assert not has_fallback("loops.frag")
    assert has_fallback("loops.frag", allow=["medium_precision"])


@each_target
def test_a_specialisation_constant_is_fixed_with_a_warning(verifier, target):
    shader = fragment(
        "color = vec4(0); for (uint i = 0u; i < COUNT; i++) color++;",
        "layout(constant_id = 1) const uint COUNT = 3u;",
    )
    (warning,) = shadercc.translate(shader, target).warnings
    assert "'COUNT' cannot stay open" in warning
    assert str(verifier.verify(shader, Target(target, constants={"COUNT": 5}))) == "same"


@each_target
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("color = vec4(N + 123456789);", "the constant 123456789.*wide_integers"),
        ("color = vec4(N * 65599);", "this product.*wide_integers"),
        ("color = vec4(uint(N) / 3u);", "may have wrapped.*wide_integers"),
        ("color = vec4(floatBitsToInt(gl_FragCoord.x));", "the bits of a float"),
        ("color = textureOffset(map, gl_FragCoord.xy, ivec2(1));", "texel_offsets"),
        ("color = vec4(texture(numbers, vec2(0)));", "textures of int"),
        ("precise float x = gl_FragCoord.x * 3.0 + 1.0; color = vec4(x);", "fused_arithmetic"),
        ("color = vec4(gl_FragCoord.x + 1.0 / 0.0);", "the constant inf"),
    ],
)
def test_what_cannot_be_exact_is_refused_with_its_place(target, body, cause, shaderc):
    shader = fragment(
        body, "layout(binding = 0) uniform sampler2D map; layout(binding = 1) uniform isampler2D numbers;"
    )
    with pytest.raises(shadercc.UnsupportedError, match=f"a.frag:6:.*{cause}"):
        shadercc.translate(shader, target)


@each_target
def test_unsigned_inputs_may_use_all_their_bits(target):
    body = "color = vec4(a.x / 4096u >> 10, (a.y >> 22) % 100u, a.z < a.w, float(a.x) / 1e9);"
    with Verifier(any_integers=True) as verifier:
        assert (
            str(verifier.verify(fragment(body, "layout(binding = 0) uniform A { uvec4 a; };"), target))
            == "same"
        )


def test_a_vertex_shader_with_no_position_links(verifier):
    shader = shadercc.loads(
        "#version 450\nlayout(location = 0) out float x; void main() { x = 2.0; }", file="a.vert"
    )
    assert str(verifier.verify(shader, "glsl120")) == "same"


def test_arithmetic_on_the_position_has_full_precision(verifier):
    shader = fragment("color = vec4(int(gl_FragCoord.x) * 9973 % 251, gl_FragCoord.y * 1e5 > 2e5, 0, 0);")
    assert str(verifier.verify(shader, "essl100")) == "same"


@each_target
@pytest.mark.parametrize("seed", range(2))
def test_random_control_flow(verifier, target, seed):
    binary = spirv(random_fragments.control_flow(seed), "frag")
    shader = shadercc.loads(optimised(binary) if seed % 2 else binary)
    assert str(verifier.verify(shader, Target(target, allow=["wide_integers"], loop_bound=40))) == "same"


def test_an_integer_output_is_compared_as_a_number(verifier):
    source = "#version 450\nlayout(location = 0) out ivec2 n; void main() { n = ivec2(gl_VertexIndex, -7); }"
    target = Target("essl100", allow=["flat_varyings"])
    assert str(verifier.verify(shadercc.loads(source, file="a.vert"), target)) == "same"


@each_target
def test_an_allowed_offset_is_right_on_the_first_level(verifier, target):
    body = "color = textureOffset(map, (gl_FragCoord.xy + 0.25) / 32.0, ivec2(3, -1));"
    shader = fragment(body, "layout(binding = 0) uniform sampler2D map;")
    assert str(verifier.verify(shader, Target(target, allow=["texel_offsets"]))) == "same"


def test_glsl120_has_arrays_of_textures(verifier):
    body = "color = texture(maps, vec3(gl_FragCoord.xy / 32.0, N & 3)) + vec4(textureSize(maps, 1), 0);"
    assert (
        str(verifier.verify(fragment(body, "layout(binding = 0) uniform sampler2DArray maps;"), "glsl120"))
        == "same"
    )


@each_target
def test_a_vertex_shader_samples_and_fetches(verifier, in_browser, target):
    source = """#version 450
    layout(binding = 0) uniform sampler2D map; layout(location = 0) in vec2 uv;
    void main() { gl_Position = texture(map, uv + 0.03) + texelFetch(map, ivec2(gl_VertexIndex & 3), 0); }"""
    shader = shadercc.loads(source, file="a.vert")
    assert str(verifier.verify(shader, target)) == "same"
    assert in_browser.webgl.errors([(shadercc.translate(shader, "essl100").code, "vertex")]) == [""]


@each_target
def test_an_hlsl_source_keeps_its_arithmetic(verifier, slang, target):
    shader = shadercc.loads(
        expanded_case("targets/legacy/shaded.ps.hlsl"), file="a.ps.hlsl", front_end="slang"
    )
    assert str(verifier.verify(shader, target)) == "same"
