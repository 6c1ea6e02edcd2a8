"""Whole pipelines of every stage: the original on lavapipe, against its translation."""

import pytest

from tests.support.shaders import plain_and_optimised

pytest.importorskip("shadercc.verify.runners.opengl", exc_type=ImportError)
pytest.importorskip("shadercc.verify.runners.vulkan", exc_type=(ImportError, OSError))

from tests.support import foreign_programs as foreign
from tests.support import pipelines
from tests.support.pipelines import Work
from tests.support.stage_programs import CORNER, GEOMETRY, MESH, PROGRAMS, TESSELLATION, VERTEX, Program
from tests.support.translated_pipelines import assert_same, build, run

pytestmark = pytest.mark.usefixtures("shaderc", "gl")

CLASSIC = GEOMETRY | TESSELLATION


@plain_and_optimised
@pytest.mark.parametrize("name", PROGRAMS)
def test_on_vulkan(name, prepare):
    assert_same(PROGRAMS[name].shaders(prepare), PROGRAMS[name].work, "vkglsl")


@plain_and_optimised
@pytest.mark.parametrize("target", ["glsl450", "essl310", "essl320"])
@pytest.mark.parametrize("name", CLASSIC)
def test_on_opengl(name, target, prepare):
    assert_same(CLASSIC[name].shaders(prepare), CLASSIC[name].work, target)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        *((name, "vkglsl") for name in MESH),
        *(
            (name, target)
            for name in ("strips, invocations and layers", "triangles, odd, ccw", "all five stages")
            for target in ("vkglsl", "glsl450")
        ),
    ],
)
def test_the_last_stage_alone_flips_y(name, target):
    assert_same(PROGRAMS[name].shaders(), PROGRAMS[name].work, target, flip_y=True)


@plain_and_optimised
@pytest.mark.parametrize("target", ["vkglsl", "glsl450", "essl320"])
@pytest.mark.parametrize("front_end", ["dxc", "slang"])
@pytest.mark.parametrize("name", foreign.CLASSIC)
def test_hlsl(slang, name, front_end, target, prepare):
    program = foreign.CLASSIC[name]
    original = program.shaders(front_end)
    translations = build(program.shaders(front_end, prepare), target)
    expected = pipelines.run(original, program.work)
    assert expected.picture.any()
    assert not expected.differences(run(translations, program.work))


@plain_and_optimised
@pytest.mark.parametrize("name", foreign.MODERN)
def test_what_only_slang_compiles(slang, name, prepare):
    assert_same(foreign.MODERN[name].shaders("slang", prepare), foreign.MODERN[name].work, "vkglsl")


WHITE = "layout(location = 0) out vec4 color; void main() { color = vec4(1); }"
CAPTURED = {
    "from vertices": Program(
        {
            "vert": f"""{CORNER} struct S {{ float a; vec2 b[2]; }};
            layout(xfb_buffer = 0, xfb_stride = 64) out gl_PerVertex {{
                layout(xfb_offset = 16) vec4 gl_Position; float gl_PointSize;
            }};
            layout(location = 0, xfb_buffer = 0, xfb_offset = 36) out float list[3];
            layout(location = 3, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 80) out Out {{
                vec3 first; mat2 m; layout(xfb_offset = 48) float last;
            }} v;
            layout(location = 8) out float uncaptured;
            layout(location = 9, xfb_buffer = 1, xfb_offset = 56) out S s;
            void main() {{
                float n = gl_VertexIndex;
                gl_Position = corner(gl_VertexIndex); gl_PointSize = 1; list = float[](1, 2, n);
                uncaptured = 4;
                v.first = vec3(5, 6, n); v.m = mat2(7, 8, 9, n); v.last = 10;
                s = S(11, vec2[](vec2(12, 13), vec2(14, n)));
            }}""",
            "frag": WHITE,
        },
        Work(3, "point_list", captures=True),
    ),
    "from two streams": Program(
        {
            "vert": VERTEX,
            "geom": """layout(points) in; layout(points, max_vertices = 5) out;
            layout(location = 0) in vec4 tint[];
            layout(location = 0, stream = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 shade;
            layout(location = 1, stream = 2, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 24) out Second {
                vec2 a; float b;
            } second;
            void main() {
                for (int i = 0; i < 3; i++) {
                    second.a = tint[0].xz; second.b = i;
                    EmitStreamVertex(2); EndStreamPrimitive(2);
                    gl_Position = gl_in[0].gl_Position + vec4(0.2 * i, 0, 0, 0); shade = tint[0] + i;
                    if (i != 1) { EmitStreamVertex(0); EndStreamPrimitive(0); }
                }
            }""",
            "frag": "layout(location = 0) in vec4 shade; layout(location = 0) out vec4 color;"
            "void main() { color = shade; }",
        },
        Work(3, "point_list", captures=True),
    ),
}


@plain_and_optimised
@pytest.mark.parametrize("target", ["vkglsl", "glsl450"])
@pytest.mark.parametrize("name", CAPTURED)
def test_transform_feedback(name, target, prepare):
    program = CAPTURED[name]
    if target == "glsl450":  # llvmpipe captures no member of gl_PerVertex, whoever wrote the shader
        sources = {
            suffix: text.replace("layout(xfb_offset = 16)", "") for suffix, text in program.sources.items()
        }
        program = program._replace(sources=sources)
    seen = assert_same(program.shaders(prepare), program.work, target)
    assert seen.captured.any(axis=1).all()


@pytest.mark.parametrize(
    ("name", "target", "right", "wrong"),
    [
        ("triangles, equal, cw", "glsl450", "ccw", "cw"),
        ("triangles, equal, cw", "vkglsl", "cw", "ccw"),
        ("quads, even, cw", "essl320", "fractional_even", "equal"),
        ("quads, equal, ccw", "vkglsl", "gl_TessLevelInner[1]", "gl_TessLevelInner[0]"),
        ("patch outputs and barriers", "glsl450", "[2 - i]", "[i]"),
        ("strips, invocations and layers", "vkglsl", "EndPrimitive();", ""),
        ("clip and cull distances", "glsl450", "0.5 -", "1.5 -"),
        ("task payload and primitive outputs", "vkglsl", "= true", "= false"),
        ("committed hits", "vkglsl", "ObjectToWorld", "WorldToObject"),
        ("hits and misses", "vkglsl", "terminateRayEXT", "return"),
    ],
)
def test_a_wrong_translation_is_noticed(name, target, right, wrong):
    shaders, work = PROGRAMS[name].shaders(), PROGRAMS[name].work
    mutated = [each._replace(code=each.code.replace(right, wrong)) for each in build(shaders, target)]
    assert pipelines.run(shaders, work).differences(run(mutated, work))
