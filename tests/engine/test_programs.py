"""Stages and variants that are built together."""

import json
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from shadercc.engine.workers import jobs

pytestmark = pytest.mark.usefixtures("shaderc")

CORNER = "gl_Position = vec4(vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2) * 2.0 - 1.0, 0.25, 1.0);"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(vertex, fragment, *arguments, status=0):
    """Builds a program. Each stage is a pair of its declarations and its code."""
    Path("p.vert").write_text(f"#version 450\n{vertex[0]}\nvoid main() {{ {CORNER}\n{vertex[1]}\n}}")
    out = "layout(location = 0) out vec4 color;"
    Path("p.frag").write_text(f"#version 450\n{out}\n{fragment[0]}\nvoid main() {{\n{fragment[1]}\n}}")
    assert main(["compile", "p.frag", "p.vert", "--program", "p", "-o", "out", *arguments]) == status


def slots(path):
    resources = json.loads(Path(path).read_text())["resources"]
    return {
        (each["set"], each["binding"], slot["kind"], slot["comparison"], str(slot["sampler"])): (
            slot["set"],
            slot["register"],
            slot["binding"],
        )
        for each in resources
        for slot in each["slots"]
    }


def out(location, text):
    return f"layout(location = {location}) {text};"


@pytest.mark.parametrize(
    ("vertex", "fragment", "message"),
    [
        (
            out(1, "out vec2 uv"),
            out(0, "in vec2 uv"),
            "is not an output of the vertex shader p.vert:2; its 'uv' is at location 1",
        ),
        (
            out(0, "out float uv"),
            out(0, "in vec2 uv"),
            "is float32x2, but the vertex shader p.vert:2 writes float32",
        ),
        (
            "layout(binding = 0) uniform U { vec4 a; vec2 uv; };",
            "layout(binding = 0) uniform U { vec2 uv; };",
            "'uv' is at offset 0 here, and 16 there",
        ),
        (
            "layout(binding = 0) uniform U { ivec2 uv; };",
            "layout(binding = 0) uniform V { vec2 uv; };",
            "'uv' is float32x2 here, and int32x2 there",
        ),
        (
            "layout(binding = 0) uniform sampler2D t;",
            "layout(binding = 0) uniform V { vec2 uv; };",
            "it is a uniform buffer here, and combined texture there",
        ),
        (
            "layout(push_constant) uniform P { mat4 m; };",
            "layout(push_constant) uniform P { layout(offset = 8) vec2 uv; };",
            "'uv' at 8 overlaps 'm' at 0",
        ),
    ],
    ids=["location", "type", "offset", "member", "kind", "push constants"],
)
def test_stages_that_do_not_match(capfd, vertex, fragment, message):
    build((vertex, ""), (fragment, "color = uv.xyxy;"), "-t", "spirv", "-t", "essl300", status=1)
    line, excerpt = capfd.readouterr().err.splitlines()
    assert (line.startswith("p.frag:3: error: "), message in line) == (True, True), line
    assert ("p.vert:2" in line, excerpt.strip()) == (True, fragment)
    assert not Path("out").exists()


def test_only_the_variant_that_is_wrong_is_named(capfd):
    vertex = (f"#if A == 1 || B == 1\n{out(0, 'out vec2 uv')}\n#endif", "")
    build(
        vertex,
        (out(0, "in vec2 uv"), "color = uv.xyxy;"),
        *["-t", "wgsl", "--variant", "A=0,1", "--variant", "B=0,1"],
        status=1,
    )
    assert capfd.readouterr().err.splitlines()[0].endswith("p.vert [variant A=0 B=0; target wgsl]")


# Vulkan lets all of this pass, and OpenGL would link none of it as it is.
VERTEX = (
    """layout(set = 1, binding = 0) uniform Camera { float scale; } camera;
    layout(set = 0, binding = 0) uniform Shared { float a; float b; } both;
    layout(set = 0, binding = 1) uniform sampler2D image;
    layout(push_constant) uniform P { float first; } pushed;
    layout(location = 0) out int id; layout(location = 1) out float unread;
    layout(location = 2) out vec2 sum;""",
    "id = 7; unread = 1; sum = vec2(camera.scale + both.b + pushed.first, texelFetch(image, ivec2(0), 0).x);",
)
FRAGMENT = (
    """layout(set = 2, binding = 0) uniform Camera { vec2 other; } camera;
    layout(set = 0, binding = 0) uniform Shared { float a; } both;
    layout(set = 1, binding = 1) uniform sampler2D image;
    layout(push_constant) uniform P { layout(offset = 4) float second; } pushed;
    layout(location = 0) flat in int n; layout(location = 2) centroid in vec2 total;
    layout(location = 5) in vec4 never;""",
    "color = vec4(n + camera.other.y + both.a, total, pushed.second + texelFetch(image, ivec2(0), 0).x);",
)


@pytest.mark.parametrize("names", ["strip_names=false", "strip_names=true"])
@pytest.mark.parametrize("target", ["essl300", "glsl330"])
def test_a_program_links_on_old_opengl_and_draws_by_reflection(gl, target, names):
    import numpy as np

    build(VERTEX, FRAGMENT, "-t", target, "--option", names)
    context, stems = gl.context, [f"out/{target}/p/p.{stage}" for stage in ("vert", "frag")]
    program = context.program(*(Path(f"{each}.glsl").read_text() for each in stems))
    buffers = {(0, 0): [10, 20], (1, 0): [300], (2, 0): [0, 4000]}
    content = {key: context.buffer(np.array([*each, 0, 0, 0], "f4")) for key, each in buffers.items()}
    content |= {(0, 1): gl.texture([[[5, 0, 0, 0]]]), (1, 1): gl.texture([[[6, 0, 0, 0]]])}
    for resource in (
        each for stem in stems for each in json.loads(Path(f"{stem}.json").read_text())["resources"]
    ):
        (slot,), bound = resource["slots"], content.get((resource["set"], resource["binding"]))
        for uniform in slot["uniforms"]:
            program[uniform["name"]].value = 0.5 + uniform["offset"]
        if slot["kind"] == "uniform_buffer":
            program[slot["name"]].binding = slot["binding"]
            bound.bind_to_uniform_block(slot["binding"])
        elif slot["image"]:
            program[slot["name"]].value = slot["binding"]
            context.clear_samplers()
            bound.use(slot["binding"])
    picture = context.framebuffer(context.renderbuffer((1, 1), dtype="f4"))
    picture.use()
    context.vertex_array(program, []).render(vertices=3)
    assert np.frombuffer(picture.read(components=4, dtype="f4"), "f4").tolist() == pytest.approx(
        [4017, 320.5, 5, 10.5]
    )


def test_push_constants_are_not_taken_for_the_block_at_binding_zero():
    both = (
        "layout(binding = 0) uniform Frame { float t; } frame; layout(push_constant) uniform P { float p; };"
    )
    build((both, "gl_Position.z = frame.t + p;"), (both, "color = vec4(frame.t + p);"), "-t", "essl300")
    for stage in ("vert", "frag"):
        assert "uniform Frame {" in Path(f"out/essl300/p/p.{stage}.glsl").read_text()


NARROW_AND_FLAT = (
    (
        f"{out(0, 'out vec4 a')} {out(1, 'out vec3 b')} {out(2, 'out vec4 c[2]')}",
        "a = vec4(1, 2, 3, 4); b = vec3(5 + gl_VertexIndex, 0, 0); c[0] = a; c[1] = a.wzyx;",
    ),
    (
        f"{out(0, 'in vec2 a')} {out(1, 'flat in float b')} {out(2, 'in vec3 c[2]')}",
        "color = vec4(a, b, c[int(gl_FragCoord.x) + 1].z);",
    ),
)


@pytest.mark.parametrize("target", ["essl300", "glsl330", "glsl450"])
def test_an_input_may_be_narrower_than_its_output_and_decides_the_interpolation(gl, target):
    import numpy as np

    build(*NARROW_AND_FLAT, "-t", target)
    program = gl.context.program(*(Path(f"out/{target}/p/p.{e}.glsl").read_text() for e in ("vert", "frag")))
    picture = gl.context.framebuffer(gl.context.renderbuffer((1, 1), dtype="f4"))
    picture.use()
    gl.context.vertex_array(program, []).render(vertices=3)
    assert np.frombuffer(picture.read(components=4, dtype="f4"), "f4").tolist() == [1, 2, 7, 2]


def test_both_ends_of_a_narrower_or_flat_input_agree_on_every_target():
    build(*NARROW_AND_FLAT, *(f"-t{each}" for each in ("wgsl", "msl30", "hlsl50", "vkglsl", "spirv")))
    for target in ("wgsl", "msl30", "hlsl50", "vkglsl"):
        vertex, fragment = (
            json.loads(Path(f"out/{target}/p/p.{e}.json").read_text()) for e in ("vert", "frag")
        )
        written, read = (
            {e["location"]: (e["type"], e["interpolation"]) for e in variables if not e["builtin"]}
            for variables in (vertex["outputs"], fragment["inputs"])
        )
        assert written == read
    assert json.loads(Path("out/spirv/p/p.frag.json").read_text())["vulkan_features"] == ["maintenance4"]


def test_a_program_makes_a_webgpu_pipeline():
    dawn = pytest.importorskip("wgpudawn")
    extra = "layout(location = 2, component = 2) out float neighbour;"
    build((VERTEX[0] + extra, VERTEX[1]), FRAGMENT, "-t", "wgsl")
    device = dawn.gpu.request_adapter_sync().request_device_sync()
    vertex, fragment = (
        device.create_shader_module(code=Path(f"out/wgsl/p/p.{e}.wgsl").read_text()) for e in ("vert", "frag")
    )
    targets = [{"format": "rgba8unorm"}]
    assert device.create_render_pipeline(
        layout="auto", vertex={"module": vertex}, fragment={"module": fragment, "targets": targets}
    )


@pytest.mark.parametrize("target", ["glsl450", "hlsl50", "hlsl60", "msl30", "wgsl"])
def test_a_slot_means_one_thing_in_every_stage_and_variant(target):
    common = """layout(binding = 0) uniform texture2D depth; layout(binding = 1) uniform sampler one;
    layout(binding = 2) uniform sampler two; layout(set = 1, binding = 4) uniform sampler2D lights[N];"""
    vertex = (
        f"{common} layout(set = 2, binding = 5) uniform sampler2D height; "
        "layout(set = 2, binding = 0) uniform V { vec2 v; };",
        "gl_Position += texture(sampler2D(depth, two), v) + texture(height, v) + texture(lights[0], v);",
    )
    fragment = (
        f"{common} layout(set = 1, binding = 0) uniform F {{ vec3 f; }};\n#if N > 1\n"
        "layout(binding = 5) uniform sampler2D more;\n#endif",
        "color.x = texture(sampler2DShadow(depth, one), f); color += texture(lights[N - 1], f.xy);\n"
        "#if N > 1\ncolor += texture(more, f.xy) + texture(sampler2D(depth, two), f.xy);\n#endif",
    )
    build(vertex, fragment, "-t", target, "--variant", "N=1,3")
    by_slot = {}
    for path in Path("out").rglob("*.json"):
        for resource in json.loads(path.read_text())["resources"]:
            for slot in resource["slots"]:
                # Only OpenGL's samplers and WebGPU's depth textures are slots of their own.
                form = (slot["comparison"] and target != "msl30", str(slot["sampler"]), slot["element"])
                what = (resource["set"], resource["binding"], slot["kind"], *form)
                table = slot["register"] or (slot["kind"] if target == "glsl450" else "")
                for at in range(slot["count"]):
                    by_slot.setdefault((table, slot["set"], slot["binding"] + at), set()).add((*what, at))
    assert [each for each in by_slot.values() if len(each) > 1] == []
    assert len(set().union(*by_slot.values())) == len(by_slot) > 8


def test_one_file_with_several_entry_points():
    Path("sky.hlsl").write_text("""cbuffer View : register(b0) { float4 tilt; }; Texture2D sky : register(t0);
    struct V { float4 position : SV_Position; float2 uv : TEXCOORD0; };
    V vs_main(float2 p : POSITION) { V v; v.position = tilt * p.x; v.uv = p; return v; }
    float4 ps_main(V v) : SV_Target { return sky.Load(int3(v.uv, 0)); }""")
    entries = ["-e", "vertex:vs_main", "-e", "fragment:ps_main"]
    assert main(["compile", "sky.hlsl", "--program", "sky", *entries, "-t", "wgsl", "-o", "out"]) == 0
    found = [slots(f"out/wgsl/sky/sky.hlsl.{name}.json") for name in ("vs_main", "ps_main")]
    assert len({*found[0].values(), *found[1].values()}) == 2


def build_hlsl(text, *arguments):
    Path("p.hlsl").write_text(text)
    entries = ["-e", "vertex:vs", "-e", "fragment:ps"]
    return main(["compile", "p.hlsl", "--program", "p", *entries, "-o", "out", *arguments])


TWO_BUFFERS = """cbuffer A {0} {{ float4 a; }}; cbuffer B {0} {{ float4 b; }}; Texture2D t : register(t0);
float4 vs() : SV_Position {{ return a; }}
float4 ps() : SV_Target {{ return b + t.Load(0); }}"""


def test_hlsl_without_registers_gives_each_resource_its_own_slot():
    assert build_hlsl(TWO_BUFFERS.format(""), "-t", "spirv") == 0
    for name in ("vs", "ps"):
        resources = json.loads(Path(f"out/spirv/p/p.hlsl.{name}.json").read_text())["resources"]
        found = {each["name"]: f"{each['register']}{each['binding']}" for each in resources}
        assert found == {"t": "t0", "A": "b0", "B": "b1"}


@pytest.mark.parametrize(
    ("options", "warns"),
    [((), False), (("hlsl_layout=vulkan",), True), (("hlsl_layout=vulkan", "bindings=compact"), False)],
)
def test_registers_collide_only_in_hlsl_that_was_written_for_vulkan(capfd, options, warns):
    text = TWO_BUFFERS.format("").replace("cbuffer B", "cbuffer B : register(b0)")
    assert build_hlsl(text, "-t", "spirv", *(f"--option={each}" for each in options)) == 0
    assert ("have one binding, which Vulkan does not allow" in capfd.readouterr().err) == warns


@pytest.mark.parametrize("front_end", ["dxc", "slang"])
def test_hlsl_varyings_have_to_agree_in_their_semantics(capfd, front_end):
    pytest.importorskip("slangpy")
    text = """struct V {{ float4 p : SV_Position; float3 n : NORMAL; float3 c : COLOR; }};
    V vs() {{ return (V)1; }}
    float4 ps({}) : SV_Target {{ return c.xyzz; }}"""
    arguments = ("-t", "spirv", "--front-end", front_end)
    assert build_hlsl(text.format("float3 n : normal0, float3 c : COLOR"), *arguments) == 0
    assert b"SPV_GOOGLE" not in Path("out/spirv/p/p.hlsl.ps.spv").read_bytes()
    assert build_hlsl(text.format("float3 c : COLOR"), *arguments) == 1
    assert "is COLOR0, but the vertex shader p.hlsl:1 writes NORMAL0 there" in capfd.readouterr().err


@pytest.mark.parametrize("target", ["essl300", "glsl330"])
def test_an_invariant_output_links(gl, target):
    build((out(0, "invariant out vec4 v"), "v = vec4(1);"), (out(0, "in vec4 v"), "color = v;"), "-t", target)
    assert gl.context.program(*(Path(f"out/{target}/p/p.{e}.glsl").read_text() for e in ("vert", "frag")))


def test_work_that_variants_and_targets_share_is_done_once(monkeypatch):
    done, run = [], jobs.run
    monkeypatch.setattr(jobs, "run", lambda job, files: done.append(job) or run(job, files))
    build(
        ("", ""),
        ("", "color = vec4(A);"),
        *["-t", "wgsl", "-t", "msl30", "--variant", "A=1,2", "--variant", "B=1,2,3"],
    )
    compiled = [job.recipe.file for job in done if not (job.compiled or job.defines_to_preprocess)]
    assert sorted(compiled) == ["p.frag", "p.frag", "p.vert"]
    assert sorted((job.recipe.file, len(job.requests)) for job in done if job.requests) == [
        ("p.frag", 2)
    ] * 2 + [("p.vert", 2)]
    assert len(list(Path("out").rglob("*.wgsl"))) == 12


def test_variants():
    variants = shadercc.Variants(
        {"B": [0, 1], "A": range(3)},
        constants={7: [True, False]},
        filter=lambda v: v["A"] > v["B"] and v["7"],
    )
    assert [(each["A"], each["B"]) for each in variants] == [(1, 0), (2, 0), (2, 1)]


@pytest.mark.parametrize(
    ("axes", "settings", "message"),
    [
        ({"A": range(40), "B": range(40)}, {}, "40 A x 40 B make 1600 variants, more than the limit of 1024"),
        (
            {"A": range(9)},
            {"limit": 3, "filter": lambda v: v["A"] % 2},
            "the filter leaves more than the limit of 3",
        ),
        ({"A": [1]}, {"filter": lambda _: False}, "leaves no variant"),
        ({"A": "01"}, {}, "needs a list"),
        ({"A": ["low", "LOW"]}, {}, "differ only in case"),
        ({"A B": [1]}, {}, "cannot name a macro"),
        ({"A": [1]}, {"constants": {"A": [1]}}, "both a define and a constant"),
    ],
)
def test_wrong_variants(axes, settings, message):
    with pytest.raises(shadercc.OptionError, match=message):
        shadercc.Variants(axes, **settings)


@pytest.mark.parametrize("values", [[1, 1.0], [0.0, -0.0]])
def test_values_that_python_takes_for_one_are_refused(values):
    with pytest.raises(shadercc.OptionError, match="values that are the same"):
        shadercc.Variants({"A": values})


def test_an_axis_that_no_shader_has(capfd):
    fragment = ("layout(constant_id = 0) const int TAPS = 1;", "color = vec4(TAPS);")
    build(("", ""), fragment, "-t", "wgsl", "--variant", "constants.TAP=1,2", status=2)
    assert "did you mean 'TAPS'" in capfd.readouterr().err


@pytest.mark.parametrize("target", ["spirv", "hlsl50"])
def test_locations_that_hlsl_gives_win_over_its_semantics(target):
    text = """struct V { float4 p : SV_Position; [[vk::location(3)]] float3 n : NORMAL; };
    V vs() { return (V)1; } float4 ps([[vk::location(3)]] float3 c : COLOR) : SV_Target { return c.xyzz; }"""
    assert build_hlsl(text, "-t", target) == 0
    written, read = (json.loads(Path(f"out/{target}/p/p.hlsl.{e}.json").read_text()) for e in ("vs", "ps"))
    (output,), (input,) = (
        [e for e in each if e["location"] == 3] for each in (written["outputs"], read["inputs"])
    )
    assert output["semantic"] == input["semantic"]


@pytest.mark.parametrize("target", ["glsl450", "essl310"])
def test_stages_that_are_built_apart_never_share_an_opengl_slot(target):
    def slot(set, binding, declaration, use):
        text = f"#version 450\nlayout(set = {set}, binding = {binding}) uniform {declaration};"
        module = shadercc.loads(f"{text} void main() {{ gl_Position = {use}; }}", file="a.vert")
        return shadercc.translate(module, target).reflection.resources[0].slots[0].binding

    for resource, run in ((("U { vec4 u; }", "u"), 8), (("sampler2D t", "texture(t, vec2(0))"), 16)):
        slots = [slot(set, binding, *resource) for set in range(3) for binding in (0, 1, run - 1)]
        assert (slots[:3], len({*slots})) == ([0, 1, run - 1], 9)
        with pytest.raises(shadercc.UnsupportedError, match="build the stages as one program"):
            slot(0, run, *resource)
