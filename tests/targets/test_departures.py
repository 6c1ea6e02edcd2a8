"""Output that would compute something else than the source says is refused, until `allow` names it."""

import pytest

import shadercc
from shadercc.cli import main
from tests.support.native import spirv, translated
from tests.support.shaders import assert_same

POINT = "layout(location = 0) in vec4 p; void main() {{ gl_Position = p; {} }}"
SAMPLE = "layout(location = 0) out vec4 c; void main() {{ c = vec4({}, gl_SampleID, 0); }}"
FENCE = """layout(binding = 0) coherent buffer B { int data; int flag; };
void main() { data = 1; memoryBarrierBuffer(); atomicAdd(flag, 1); }"""
MISS = "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}"


@pytest.mark.parametrize(
    ("word", "target", "stage", "source"),
    [
        ("point_size", "wgsl", "vert", POINT.format("gl_PointSize = 4;")),
        (
            "point_size",
            "hlsl50",
            "vert",
            POINT.format("float s = 1; if (p.x > 0) s = p.y; gl_PointSize = s;"),
        ),
        ("point_size", "hlsl60", "vert", POINT.format("float s = 1; modf(p.x, s); gl_PointSize = s;")),
        ("workgroup_fence", "wgsl", "comp", FENCE),
        ("workgroup_fence", "msl30", "comp", FENCE),
        ("pixel_center", "wgsl", "frag", SAMPLE.format("gl_FragCoord.xy")),
        ("pixel_center", "wgsl", "frag", SAMPLE.format("ivec2(gl_FragCoord.xz)")),
        ("payload_size", "hlsl63", "rmiss", MISS),
    ],
)
def test_a_departure_needs_its_word(word, target, stage, source):
    with pytest.raises(shadercc.UnsupportedError, match=f"accept that with allow='{word}'"):
        translated(source, target, stage, allow=["fused_arithmetic"])
    assert translated(source, target, stage, allow=[word]).warnings == []


@pytest.mark.parametrize("target", ["wgsl", "hlsl50"])
@pytest.mark.parametrize("code", ["gl_PointSize = 1;", "float size = 1; gl_PointSize = size;"])
def test_a_point_size_of_one_changes_nothing(verifier, target, code):
    assert translated(POINT.format(code), target, "vert").warnings == []
    assert_same(verifier, spirv(POINT.format(code), "vert"), target)


def test_a_point_size_changes_nothing_in_triangles():
    source = """layout(points) in; layout(triangle_strip, max_vertices = 3) out;
    void main() { gl_Position = vec4(1); gl_PointSize = 4; EmitVertex(); }"""
    assert translated(source, "hlsl50", "geom").warnings == []


def test_a_sample_may_ask_for_its_pixel(verifier):
    source = SAMPLE.format("ivec2(gl_FragCoord.xy) + floor(gl_FragCoord.y)")
    assert translated(source, "wgsl", "frag").warnings == []
    assert_same(verifier, spirv(source, "frag"), "wgsl")


def test_the_refusal_has_the_line_and_the_command_line_takes_words(tmp_path, capfd, shaderc):
    file = tmp_path / "a.vert"
    file.write_text("#version 450\nvoid main() {\n    gl_PointSize = 2.0;\n}\n")
    assert main(["compile", str(file), "-t", "wgsl"]) == 1
    assert "a.vert:3: error: WebGPU draws points one pixel wide" in capfd.readouterr().err
    assert main(["compile", str(file), "-t", "wgsl", "--option", "allow=pixel_center,point_size"]) == 0


def test_an_unknown_word_is_an_error():
    assert shadercc.Target("wgsl", allow="point_size") == shadercc.Target("wgsl", allow=["point_size"] * 2)
    with pytest.raises(shadercc.OptionError, match="did you mean 'point_size'"):
        shadercc.Target("wgsl", allow=["pointsize"])
    with pytest.raises(shadercc.OptionError, match="must be a list"):
        shadercc.Target("wgsl", allow=True)
