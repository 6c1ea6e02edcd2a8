"""GLSL for plain OpenGL, one stage at a time. tests/verify compares what it draws with the original."""

import re

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import assert_compiles, tool

pytestmark = pytest.mark.usefixtures("shaderc")

UNIFORMS = case("frontends/opengl/uniforms.frag")
EMPTY = "void main() {}\n"


def load(text, file="a.fs", **settings):
    return shadercc.loads(text, file=file, **{"language": "opengl", **settings})


def translated(text, target, file="a.fs", **options):
    return shadercc.translate(load(text, file), target, **options)


def validated(text, file="a.fs", **options):
    result = translated(text, "spirv", file, **options)
    tool("spirv-val", "--target-env", "vulkan1.1", "-", stdin=result.code)
    return result.reflection


def locations(variables):
    return {each.name: each.location for each in variables if each.location is not None}


@pytest.mark.parametrize(
    "version", ["100", "300 es", "310 es", "320 es", "110", "120", "130", "140", "150", "330", "410", "460"]
)
def test_the_preprocessor_sees_the_version_as_a_driver_gives_it(version):
    defines = {"EXPECTED": version[:3], "ES": int(version == "100" or "es" in version)}
    module = load(f"#version {version}\n" + case("frontends/opengl/macros.frag"), defines=defines)
    assert shadercc.translate(module, "spirv").reflection.stage == "fragment"


@pytest.mark.parametrize("version", ["100", "300 es", "110", "120", "130", "330 compatibility"])
def test_a_version_that_vulkan_lacks_needs_no_option(version):
    module = load(
        f"#version {version}\nuniform mat4 m; void main() {{ gl_Position = m[0]; }}", "a.vs", language=None
    )
    assert shadercc.translate(module, "spirv").reflection.resources[0].block.members[0].name == "m"


def test_the_option_glsl_version_implies_the_language_too():
    module = load("void main() { gl_FragColor = vec4(1); }", language=None, glsl_version=120)
    assert locations(shadercc.translate(module, "spirv").reflection.outputs) == {"gl_FragColor": 0}


def test_a_source_that_fails_only_for_being_opengl_names_the_option():
    with pytest.raises(shadercc.ShaderError, match=r"a\.fs:\d+: .*language='opengl' or --language opengl"):
        load(UNIFORMS, language=None)
    with pytest.raises(shadercc.ShaderError) as error:
        load(UNIFORMS.replace("* gain", "* typo"), language=None)
    assert "opengl" not in str(error.value)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("void main() { gl_Position = ftransform(); }", "'ftransform' is OpenGL's fixed-function state"),
        ("void main() { gl_Position = gl_ProjectionMatrix[0]; }", "'gl_ProjectionMatrix' is OpenGL's fixed"),
        (f"uniform sampler2DRect r; {EMPTY}", "is a rectangle texture"),
        (f"uniform atomic_uint n; {EMPTY}", "is an atomic counter"),
    ],
)
def test_what_no_other_api_has_is_refused_at_its_line(line, cause):
    with pytest.raises(shadercc.UnsupportedError, match=rf"a\.vs:6: .*{cause}"):
        load(f"#version 120\n// gl_Vertex\n#if 0\ngl_Normal\n#endif\n{line}", "a.vs")


def test_an_error_has_the_line_and_the_name_of_the_source():
    with pytest.raises(shadercc.ShaderError, match=r"a\.fs:4: .*'texture'") as error:
        load(f"#version 110\nuniform float texture;\n\nuniform int texture;\n{EMPTY}")
    assert "shadercc_" not in str(error.value)


def test_an_unknown_version_is_an_error():
    with pytest.raises(shadercc.ShaderError, match=r"a\.fs:2: .*did you mean '300 es'"):
        load(f"\n#version 300\n{EMPTY}")


def test_words_that_later_versions_took_stay_the_sources_names():
    source = case("frontends/opengl/new_words.frag")
    reflection = validated(source)
    block, texture = sorted(reflection.resources, key=lambda each: each.set)
    assert ([each.name for each in block.block.members], texture.name) == (["sample", "flat"], "texture")
    assert locations(reflection.inputs) == {"layout": 0}
    for target in ("glsl330", "essl300"):
        result = translated(source, target)
        assert_compiles(result)
        assert any("reserves the name 'flat'" in each for each in result.warnings)


def test_the_json_has_the_sign_of_an_initial_zero():
    source = "#version 330\nuniform float gain = {}; out vec4 c; void main() {{ c = vec4(gain); }}"
    for zero in ("0.0", "-0.0"):
        assert f'"initial_value": [{zero}]' in translated(source.format(zero), "vkglsl").reflection.to_json()


def test_loose_uniforms_go_into_one_std140_block_with_their_initial_values():
    block, *textures = sorted(validated(UNIFORMS).resources, key=lambda each: (each.set, each.binding))
    assert [(each.name, each.offset, each.initial_value) for each in block.block.members] == [
        ("gain", 0, (0.5,)),
        ("masks", 8, (1, 0)),
        ("turn", 16, (1, 2, 3, 4)),
        ("weights", 48, (0.25, 0.75)),
        ("lights", 80, None),
    ]
    assert [(each.name, each.set, each.binding) for each in textures] == [
        ("lights[].cookie", 1, 0),
        ("albedo", 1, 2),
    ]


@pytest.mark.parametrize("target", ["glsl330", "glsl450", "essl300"])
def test_an_opengl_host_finds_every_name_and_chooses_every_number(gl, target):
    vertex = "#version 330\nin vec2 corner; out vec2 uv; void main() { uv = corner; gl_Position = uv.xyxy; }"
    stages = translated(vertex, target, "a.vs").code, translated(UNIFORMS, target).code
    assert not re.search(r"binding|location = \d+\) in", "".join(stages))
    original, program = gl.context.program(vertex, UNIFORMS), gl.context.program(*stages)
    assert set(original) <= set(program)
    if target.startswith("glsl"):
        for name in ("gain", "masks", "turn", "weights"):
            assert program[name].value == original[name].value


def test_the_sources_own_numbers_are_kept():
    source = """#version 430
    layout(location = 1) in vec2 b; in vec2 c; in vec2 a; out vec4 o;
    uniform sampler2D free; layout(binding = 0) uniform sampler2D bound; layout(location = 5) uniform vec4 v;
    void main() { o = texture(free, a) + texture(bound, b + c) + v; }"""
    reflection = validated(source)
    assert locations(reflection.inputs) == {"a": 0, "b": 1, "c": 2}
    assert {each.name: each.binding for each in reflection.resources if each.set == 1} == {
        "bound": 0,
        "free": 1,
    }
    code = translated(source, "glsl430").code
    assert "layout(location = 5) uniform vec4 v;" in code
    assert "layout(binding = 0) uniform sampler2D bound;" in code


def test_lone_stages_agree_whatever_their_order_and_say_when_they_might_not():
    vertex = "#version 330\nout vec2 uv; out mat2 m; out vec2 a; void main() { uv = a = m[0] = vec2(1); }"
    fragment = "#version 330\nin vec2 a; in vec2 uv; in mat2 m; out vec2 o; void main() { o = m * a + uv; }"
    written, read = translated(vertex, "spirv", "a.vs"), translated(fragment, "spirv")
    assert (
        locations(written.reflection.outputs)
        == locations(read.reflection.inputs)
        == {"a": 0, "m": 1, "uv": 3}
    )
    assert all("build the stages as one program" in each.warnings[0] for each in (written, read))
    chosen = {"uv": 0, "a": 4, "m": 2}
    read = translated(fragment, "spirv", locations=chosen)
    assert (locations(read.reflection.inputs), read.warnings) == (chosen, [])
    assert translated(fragment, "glsl330").warnings == []
    assert "did you mean 'uv'" in translated(fragment, "glsl330", locations={"uvs": 0}).warnings[0]


def test_lone_stages_never_share_a_binding():
    declarations = "#version 330\nuniform vec4 {0}; uniform sampler2D {0}_map;"
    vertex = declarations.format("v") + "void main() { gl_Position = v + texture(v_map, v.xy); }"
    fragment = declarations.format("f") + "out vec4 o; void main() { o = f + texture(f_map, f.xy); }"
    resources = (*validated(vertex, "a.vs").resources, *validated(fragment).resources)
    assert len({(each.set, each.binding) for each in resources}) == 4


def test_a_lone_geometry_stage_cannot_know_who_converts_depth():
    source = f"#version 330\nlayout(points) in; layout(points, max_vertices = 1) out;\n{EMPTY}"
    assert "max_vertices = 1" in translated(source, "glsl330", "a.gs").code
    with pytest.raises(shadercc.UnsupportedError, match="build the stages as one program"):
        translated(source, "spirv", "a.gs")


def test_a_function_may_take_a_struct_that_holds_a_sampler():
    source = """#version 330
    struct M { sampler2D map; float gain; }; uniform M m; out vec4 o;
    vec4 shade(M each) { return texture(each.map, vec2(0.5)) * each.gain; }
    void main() { o = shade(m); }"""
    assert {each.name for each in validated(source).resources} == {"uniforms", "m.map"}


@pytest.mark.parametrize("chosen", [{"normal": 0}, {"normal": 4, "model": 1}])
def test_the_option_locations_cannot_give_one_location_twice(chosen):
    inputs = "layout(location = 0) in vec4 position; in vec4 normal; in mat4 model;"
    source = f"#version 330\n{inputs}\nvoid main() {{ gl_Position = model * position + normal; }}"
    assert validated(source, "a.vs", locations={"normal": 5, "model": 1, "position": 5})
    with pytest.raises(shadercc.ShaderError, match=f"puts 'normal' at location {chosen['normal']}, which"):
        translated(source, "spirv", "a.vs", locations=chosen)


@pytest.mark.parametrize("version", ["100", "120", "330"])
def test_a_loop_may_index_an_array_of_samplers(version):
    source = f"""#version {version}
    uniform sampler2D maps[2];
    void main() {{ for (int i = 0; i < 2; i++) gl_FragColor = texture2D(maps[i], gl_FragCoord.xy); }}"""
    result = translated(source, "essl300")
    assert_compiles(result)
    assert "texture(maps[1], " in result.code
