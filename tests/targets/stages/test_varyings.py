"""Varyings, built-ins and coordinate conventions, checked by drawing."""

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import assembled, assert_compiles, spirv, translated

DRAWING_TARGETS = ["glsl330", "glsl450", "essl300", "essl320", "vkglsl"]
OUT = "layout(location = 0) out vec4 color;"
CORNER = "gl_Position = vec4(vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2) * 2.0 - 1.0, 0.25, 1.0);"


def fragment(code, declarations=""):
    return spirv(f"{declarations} {OUT} void main() {{ {code} }}", "frag")


@pytest.mark.parametrize("target", DRAWING_TARGETS)
@pytest.mark.parametrize("strip_names", [False, True])
def test_varyings_link_by_location_whatever_their_names_and_shapes(gl, target, strip_names):
    vertex = f"""struct S {{ float x; vec2 y[2]; }};
    layout(location = 0) out Out {{ flat int id; S s[2]; }} v; layout(location = 7) out mat2 m;
    void main() {{ {CORNER} v.id = 1; v.s[gl_InstanceIndex + 1] = S(2, vec2[2](vec2(3), vec2(4)));
    m = mat2(5); }}"""
    declarations = """struct T { float p; vec2 q[2]; };
    layout(location = 0) flat in int n; layout(location = 1) in T t[2]; layout(location = 7) in mat2 other;"""
    pixels = gl.draw(
        fragment("color = vec4(n, t[n].p, t[1].q[n].x, other[1][1]);", declarations),
        target,
        spirv(vertex, "vert"),
        host={"base_instance": 0},
        options={"strip_names": strip_names},
    )
    assert pixels[1, 1].tolist() == pytest.approx([1, 2, 4, 5])


def test_the_instance_index_includes_the_base_that_the_host_supplies(gl):
    vertex = f"layout(location = 0) flat out int id; void main() {{ {CORNER} id = gl_InstanceIndex; }}"
    shown = fragment("color = vec4(id);", "layout(location = 0) flat in int id;")
    pixels = gl.draw(shown, "essl300", spirv(vertex, "vert"), host={"base_instance": 40}, instances=3)
    assert pixels[0, 0, 0] == 42


CONVENTIONS = (
    "color = vec4(uv.y, gl_FragCoord.y, dFdy(uv.y), gl_FragCoord.z);",
    "layout(location = 0) in vec2 uv;",
)


@pytest.mark.parametrize(
    ("options", "first_row"),
    [
        ({}, [0.125, 0.5, 0.25, 0.75]),
        ({"remap_depth": True}, [0.125, 0.5, 0.25, 0.5]),
        ({"flip_y": True}, [0.875, 0.5, -0.25, 0.75]),
        ({"flip_y": True, "flip_fragment_y": True}, [0.875, 3.5, 0.25, 0.75]),
    ],
)
def test_coordinate_conventions(gl, options, first_row):
    pixels = gl.draw(fragment(*CONVENTIONS), "glsl450", options=options, host={"framebuffer_height": 4})
    assert pixels[0, 0].tolist() == pytest.approx(first_row)


@pytest.mark.parametrize(("flip_y", "faces_front"), [(False, 1), (True, 0)])
def test_flipping_reverses_the_winding(gl, flip_y, faces_front):
    pixels = gl.draw(fragment("color = vec4(gl_FrontFacing);"), "glsl450", options={"flip_y": flip_y})
    assert pixels[0, 0, 0] == faces_front


@pytest.mark.parametrize(("flip_y", "first_row"), [(False, 0.125), (True, 0.875)])
def test_point_coordinates_start_at_the_top_of_the_picture(gl, flip_y, first_row):
    vertex = spirv("void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 4; }", "vert")
    shown = fragment("color = vec4(gl_PointCoord.y);")
    assert (
        gl.draw(shown, "glsl450", vertex, options={"flip_y": flip_y}, mode=0, vertices=1)[0, 0, 0]
        == first_row
    )


@pytest.mark.parametrize("target", ["glsl450", "essl310"])
def test_a_demoted_fragment_helps_with_derivatives_but_writes_nothing(gl, target):
    declarations = """#extension GL_EXT_demote_to_helper_invocation : require
    layout(binding = 0) buffer Count { int count; };"""
    code = "if (gl_FragCoord.x < 1.0) demote; atomicAdd(count, 1); color = vec4(dFdx(gl_FragCoord.x * 3.0));"
    count = gl.context.buffer(bytes(4))
    pixels = gl.draw(fragment(code, declarations), target, size=(2, 2), resources={0: count})
    assert pixels[0, :, 0].tolist() == [0, 3]
    assert int.from_bytes(count.read(), "little") == 2


@pytest.mark.parametrize("target", ["glsl330", "glsl450", "essl310", "vkglsl"])
def test_output_initialisers_and_an_unsigned_sample_mask(gl, target):
    assert (
        gl.draw(assembled(case("targets/varyings/sample_mask.spvasm")), target, samples=4)[1, 1].tolist()
        == [0.75] * 4
    )


def test_unused_members_of_per_vertex_are_dropped_and_invariance_is_kept():
    result = translated(f"invariant gl_Position; void main() {{ {CORNER} }}", "essl300", "vert")
    assert [each.builtin for each in result.reflection.outputs] == ["Position"]
    assert "invariant gl_Position;" in result.code
    assert_compiles(result)


def test_a_sample_number_that_is_only_declared_still_asks_for_sample_shading():
    assert "gl_SampleID" in shadercc.translate(shadercc.loads(fragment("gl_SampleID;")), "glsl450").code
