"""Shaders that WebGL 2 takes only once they are transformed. Chromium draws each one."""

import numpy as np
import pytest

import shadercc
from tests.support.cases import expanded_case
from tests.support.native import assembled, optimised, spirv, tool
from tests.support.runners.opengl import COVER
from tests.support.shaders import plain_and_optimised

SIDE = 16
PIXELS = range(SIDE * SIDE)
PIXEL = expanded_case("targets/webgl/pixel.glsl")


def source_of(name):
    return expanded_case(f"targets/webgl/{name}")


def essl(source, stage="frag", prepare=bytes, **options):
    return shadercc.translate(shadercc.loads(prepare(spirv(source, stage))), "essl300", **options)


def picture(webgl, fragment, vertex=COVER, **inputs):
    numbers = webgl.draw(essl(vertex, "vert").code, fragment, (SIDE, SIDE), **inputs)
    return np.reshape(numbers, (-1, 4)).tolist()


def test_the_checker_rejects_what_only_webgl_forbids_and_what_only_linking_finds(webgl):
    start = "#version 300 es\nprecision highp float;\n"
    reserved, fine = (
        f"{start}in vec4 {name};\nout vec4 o;\nvoid main() {{ o = {name}; }}" for name in ("webgl_x", "x")
    )
    assert [bool(each) for each in webgl.errors([(reserved, "fragment"), (fine, "fragment")])] == [
        True,
        False,
    ]
    assert webgl.link_errors([(essl(COVER, "vert").code, fine)]) != [""]


@plain_and_optimised
def test_an_output_is_indexed_at_run_time(webgl, prepare):
    def expected(n):
        color = [n + i + 1000 * (i == n & 3) for i in range(4)]
        return [color[(n + 1) & 3] + color[3 - (n & 3)], *color[1:]]

    code = essl(source_of("output_component.frag"), prepare=prepare).code
    assert picture(webgl, code) == [expected(n) for n in PIXELS]


@pytest.mark.parametrize("options", [{}, {"constants": {"N": 1}}], ids=["open", "fixed"])
def test_constant_indices_are_out_of_range_in_dead_code(webgl, gl, options):
    source, expected = source_of("dead_indices.frag"), [[n, 20, 0, 0] for n in PIXELS]
    assert picture(webgl, essl(source, **options).code) == expected
    for target in ("glsl330", "glsl450", "essl310", "vkglsl"):
        drawn = gl.draw(spirv(source, "frag"), target, size=(SIDE, SIDE), options=options)
        assert drawn.reshape(-1, 4).tolist() == expected, target


def test_the_host_sets_a_constant_that_takes_indices_out_of_range(webgl):
    code = essl(source_of("dead_indices.frag"), constants={"N": 0}).code
    for value, w in (("1u", "n"), ("77u", "0")):
        defined = code.replace("\n", f"\n#define SHADERCC_CONSTANT_1 {value}\n", 1)
        assert picture(webgl, defined) == [[1, 10, 0, n if w == "n" else 0] for n in PIXELS]


def _else_chain(count):
    arms = (f"if (n == {i}) color = vec4({i * 3});" for i in range(count))
    return " else ".join([*arms, "color = vec4(-1);"]), lambda n: n * 3 if n < count else -1


def _conditional_chain(count):
    value = "".join(f"n == {i} ? twice({i}.0) : " for i in range(count))
    return f"color = vec4({value} -1.0);", lambda n: n * 2 if n < count else -1


def _nested_with_work_after(count):
    opening = "".join(f"if (n > {i}) {{ float v{i} = twice(float(n));" for i in range(count))
    closing = "".join(f"color += v{i}; }}" for i in reversed(range(count)))
    return f"color = vec4(0); {opening}{closing}", lambda n: 2 * n * min(n, count)


def _chain_with_exits_in_a_loop(count):
    arms = " else ".join(
        f"if (n == {i} + k) {{ color += 1.0; {('continue', 'break')[i % 2]}; }}" for i in range(count)
    )

    def expected(n):
        total = 0
        for k in range(3):
            total += 1 if 0 <= n - k < count else 100
            if 0 <= n - k < count and (n - k) % 2:
                break
        return total

    return f"color = vec4(0); for (int k = 0; k < 3; k++) {{ {arms} color += 100.0; }}", expected


def _long_disjunction(count):
    test = " || ".join(f"twice(float(n)) == {4 * i}.0" for i in range(2 * count))
    return f"color = vec4({test});", lambda n: n % 2 == 0


@pytest.mark.parametrize(
    ("make", "prepare"),
    [
        (_else_chain, bytes),
        (_conditional_chain, optimised),
        (_nested_with_work_after, bytes),
        (_chain_with_exits_in_a_loop, bytes),
        (_long_disjunction, bytes),
    ],
)
def test_branches_are_deeper_than_webgl_allows(webgl, make, prepare):
    body, expected = make(140)
    source = f"{PIXEL} float twice(float x) {{ return 2.0 * x; }} void main() {{ {body} }}"
    assert picture(webgl, essl(source, prepare=prepare).code) == [[expected(n)] * 4 for n in PIXELS]


def test_every_arm_of_a_deep_chain_returns(webgl):
    arms = " else ".join(f"if (i == {i}) {{ return {i + 5}; }}" for i in range(140))
    source = f"{PIXEL} int f(int i) {{ {arms} else return 1; }} void main() {{ color = vec4(f(n)); }}"
    assert picture(webgl, essl(source).code) == [[n + 5 if n < 140 else 1] * 4 for n in PIXELS]


@plain_and_optimised
def test_structs_are_deeper_than_webgl_allows(webgl, prepare):
    """Each float in memory holds its own offset, so the picture shows where the shader read."""
    result = essl(source_of("deep_structs.frag"), prepare=prepare)
    slots = {slot.kind: slot for resource in result.reflection.resources for slot in resource.slots}
    uniforms = {
        each.name: list(range(each.offset, each.offset + each.size, 4)) for each in slots["uniforms"].uniforms
    }
    blocks = {slots["uniform_buffer"].name: np.arange(0, 112, 4, "f4").tobytes()}
    expected = [[24 + 24 * (n & 1), 80 * (1 + (n & 3 == 1)) + 92, 97, 32 + 32 * (n & 1)] for n in PIXELS]
    assert picture(webgl, result.code, uniforms=uniforms, blocks=blocks) == expected


def test_variables_are_larger_than_webgl_allows(webgl):
    assert picture(webgl, essl(source_of("long_arrays.frag")).code) == [[2, n, 7, 0] for n in PIXELS]


@pytest.mark.parametrize("qualifier", ["const", ""])
def test_a_table_is_larger_than_webgl_allows(webgl, gl, qualifier):
    """Mesa draws this one, since SwiftShader takes minutes to compile such a table."""
    rows = ", ".join(f"vec4({i}, {i % 7}, 1, 2)" for i in range(4100))
    source = f"{PIXEL} {qualifier} vec4 t[] = vec4[]({rows}); void main() {{ color = t[4099 - n * 16]; }}"
    assert webgl.errors([(essl(source).code, "fragment")]) == [""]
    drawn = gl.draw(spirv(source, "frag"), "essl300", size=(SIDE, SIDE))
    assert drawn.reshape(-1, 4).tolist() == [[i, i % 7, 1, 2] for i in range(4099, 3, -16)]


def test_a_loop_steps_with_calls_and_arrays(webgl):
    expected = [[n & 7, 2 ** ((n & 7) - (n & 7 > 2)), 0, 0] for n in PIXELS]
    assert picture(webgl, essl(source_of("comma_steps.frag")).code) == expected


@plain_and_optimised
def test_loops_have_no_exit_that_webgl_can_see(webgl, prepare):
    code = essl(source_of("endless_loops.frag"), prepare=prepare).code
    assert picture(webgl, code) == [[n if n % 3 and n % 5 else 0] * 4 for n in PIXELS]


def test_an_array_shadow_sampler_takes_offsets_levels_and_biases(webgl):
    random = np.random.default_rng(1)
    levels = [random.choice([0.25, 0.75], (2, SIDE >> each, SIDE >> each)) for each in range(3)]

    def lit(n, level, right=0, down=0):
        x, y, side = (n % SIDE >> level) + right, (n // SIDE >> level) + down, SIDE >> level
        return levels[level][1, y % side, x % side] > 0.5

    expected = [[lit(n, 0, 1, -1), lit(n, n % 3), lit(n, n % 3), lit(n, 1, 1)] for n in PIXELS]
    result = essl(source_of("shadow_array.frag"))
    assert not result.reflection.extensions
    assert picture(webgl, result.code, depth_levels=levels) == expected


def test_clip_distances_clip_on_webgl_and_on_a_native_driver(webgl, gl):
    vertex, white = source_of("clipped.vert"), f"{PIXEL} void main() {{ color = vec4(1); }}"
    drawn = picture(webgl, essl(white).code, vertex, clips=True)
    assert drawn == [[n % SIDE >= SIDE // 2] * 4 for n in PIXELS]
    assert essl(vertex, "vert").reflection.extensions == ("GL_ANGLE_clip_cull_distance",)
    assert essl(vertex, "vert", webgl=False).reflection.extensions == ("GL_EXT_clip_cull_distance",)
    assert gl.draw(spirv(white, "frag"), "essl300", spirv(vertex, "vert"))[:, 2:].all()


def _deep_calls():
    functions = "".join(f"void f{i + 1}() {{ f{i}(); }}" for i in range(255))
    return f"void f0() {{ color.x = 1.0; }} {functions} void main() {{ f255(); }}"


_LOOPS = "for (int i = 0; i < n; i++) " * 130
_STRUCTS = "struct S0 { float x; };" + "".join(f"struct S{i + 1} {{ S{i} s[2]; }};" for i in range(4))
BEYOND_WEBGL = {
    "nested this deeply": f"void main() {{ {_LOOPS} color.x += 1.0; }}",
    "calls that are nested": _deep_calls(),
    "structs that are nested": f"{_STRUCTS} void main() {{ S4 s; color.x = s.s[n].s[n].s[n].s[n].x; }}",
    "64 KiB or more": "void main() { float a[20000], b[20000]; a[n] = 1.0; b = a; color.x = b[n + 1]; }",
    "cube shadow sampler": """layout(binding = 0) uniform samplerCubeShadow s;
        void main() { color.x = textureLod(s, gl_FragCoord, 2.0); }""",
}


@pytest.mark.parametrize("cause", BEYOND_WEBGL)
def test_what_webgl_cannot_take_is_refused_unless_the_target_is_native(cause):
    source = f"#extension GL_EXT_texture_shadow_lod : require\n{PIXEL}{BEYOND_WEBGL[cause]}"
    with pytest.raises(shadercc.UnsupportedError, match=f"WebGL does not take .*{cause}.*'webgl'"):
        essl(source)
    assert essl(source, webgl=False).code.startswith("#version 300 es")


def test_an_opengl_source_keeps_the_names_in_its_uniforms_or_is_refused():
    structs = "struct S0 { float x; };" + "".join(f"struct S{i + 1} {{ S{i} s; }};" for i in range(3))
    source = f"#version 330\n{structs} uniform U {{ S3 s; }}; out float o; void main() {{ o = s.s.s.s.x; }}"
    with pytest.raises(shadercc.UnsupportedError, match="nested more than 4 deep, as in 'U'"):
        shadercc.translate(shadercc.loads(source, file="a.frag", language="opengl"), "essl300")


def test_a_constant_index_is_past_the_default_of_a_specialised_length(webgl, gl):
    """No front end writes this, so the default is lowered in the assembly."""
    body = "float a[N]; a[0] = 1.0; if (N > 3) a[3] = float(n); color = vec4(a[N - 1]);"
    source = f"{PIXEL} layout(constant_id = 0) const int N = 4; void main() {{ {body} }}"
    text = tool("spirv-dis", "-", stdin=spirv(source, "frag")).decode()
    binary = assembled(text.replace("OpSpecConstant %int 4", "OpSpecConstant %int 1"))
    assert (gl.draw(binary, "vkglsl") == 1).all()
    code = shadercc.translate(shadercc.loads(binary), "essl300").code
    assert picture(webgl, code) == [[1] * 4 for _ in PIXELS]
    longer = code.replace("\n", "\n#define SHADERCC_CONSTANT_0 4\n", 1)
    assert picture(webgl, longer) == [[n] * 4 for n in PIXELS]
