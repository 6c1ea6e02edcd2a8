"""Programs, packs and headers with the stages between and beside vertex and fragment shaders."""

import json
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.projects import Project
from tests.support.cases import case

pytestmark = pytest.mark.usefixtures("shaderc")

MESH = "#extension GL_EXT_mesh_shader : require\n"
RAYS = "#extension GL_EXT_ray_tracing : require\n"
AT_0 = "layout(location = 0)"
CONTROL = f"layout(vertices = 3) out; {AT_0} patch out vec2 v;", "v = vec2(1);"
EVALUATION = f"layout(isolines) in; {AT_0} patch in vec2 v;", "gl_Position = v.xyxy;"
FRAGMENT = f"{AT_0} in vec2 v; {AT_0} out vec2 color;", "color = v;"
TASK = f"{MESH}taskPayloadSharedEXT float p;", "p = 1; EmitMeshTasksEXT(1, 1, 1);"
TRIANGLE = f"{MESH}layout(triangles, max_vertices = 3, max_primitives = 1) out;"


def geometry(input, declarations="", code=""):
    return (
        f"layout({input}) in; layout(points, max_vertices = 1) out; {declarations}",
        f"{code} EmitVertex();",
    )


def source(declarations, code):
    return f"#version 460\n{declarations}\nvoid main() {{ {code} }}"


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        (
            {
                "vert": (f"{AT_0} out float v;", "v = 1;"),
                "geom": geometry("lines", f"{AT_0} in vec2 v[];", "gl_Position = v[1].xyxy;"),
            },
            "is float32x2, but the vertex shader p.vert:2 writes float32",
        ),
        (
            {"tesc": CONTROL, "tese": (f"layout(quads) in; {AT_0} in vec2 v[];", "gl_Position = v[0].xyxy;")},
            "is for each vertex, but the tessellation control shader p.tesc:2 writes one for each patch",
        ),
        ({"tese": EVALUATION, "geom": geometry("triangles")}, "it takes triangles, but"),
        (
            {
                "geom": geometry("points", "layout(location = 0, stream = 1) out vec2 v;", "v = vec2(1);"),
                "frag": FRAGMENT,
            },
            "is in stream 1 of the geometry shader p.geom:2, which is not rasterised",
        ),
        (
            {
                "mesh": (f"{TRIANGLE} {AT_0} perprimitiveEXT out vec2 v[];", "v[0] = vec2(1);"),
                "frag": FRAGMENT,
            },
            "writes one for each primitive",
        ),
        (
            {
                "task": TASK,
                "mesh": (f"{TRIANGLE} taskPayloadSharedEXT uvec2 p;", "SetMeshOutputsEXT(p.x, p.y);"),
            },
            "its payload has 8 bytes, but the task shader p.task passes 4",
        ),
        ({"vert": ("", ""), "mesh": (TRIANGLE, "")}, "cannot be in one program"),
    ],
)
def test_stages_that_do_not_match(tmp_path, monkeypatch, capfd, stages, message):
    monkeypatch.chdir(tmp_path)
    for suffix, parts in stages.items():
        Path(f"p.{suffix}").write_text(source(*parts))
    assert (
        main(["compile", *(f"p.{each}" for each in stages), "--program", "p", "-t", "spirv", "-o", "out"])
        == 1
    )
    assert message in capfd.readouterr().err


def test_a_ray_tracing_program_with_two_miss_shaders_in_a_pack_and_a_header(tmp_path):
    project, payload = Project(tmp_path), f"{RAYS}{AT_0} rayPayloadInEXT"
    record = "layout(shaderRecordEXT) buffer Sky { float haze; vec3 tint; };"
    scene = (
        f"{RAYS}layout(set = 1, binding = 2) uniform accelerationStructureEXT scene; "
        f"{AT_0} rayPayloadEXT vec3 p;"
    )
    project.write("a.rgen", source(scene, "traceRayEXT(scene, 0, 1, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0);"))
    project.write("sky.rmiss", source(f"{payload} vec3 p; {record}", "p = tint * haze;"))
    project.write("shadow.rmiss", source(f"{payload} bool p;", "p = true;"))
    calls = (
        'p = env.ShaderProgram("rays", Glob("*.r*"))\nenv.ShaderPack("out/a.pack", p)\n'
        'env.ShaderHeader("out/a.h", p)'
    )
    project.script(calls, '["vkglsl"]')
    project.scons()
    pack = shadercc.Pack(tmp_path / "out/a.pack")
    assert [
        pack.find(f"rays/{each}.rmiss", "miss").reflection["payloads"][0]["size"]
        for each in ("sky", "shadow")
    ] == [12, 4]
    assert b"traceRayEXT" in pack.find("rays", "ray_generation").code
    for text in (
        "#define RAYS_VKGLSL_SCENE_BINDING 2",
        "#define RAYS_RAY_GENERATION_RAY_PAYLOAD_SIZE 12",
        "offsetof(rays_sky_rmiss_miss_record, tint) == 16",
    ):
        assert text in project.read("out/a.h")


@pytest.mark.parametrize("target", ["spirv", "vkglsl"])
def test_reflection_of_a_mesh_shader(target):
    outputs = (
        f"{AT_0} out Vertex {{ vec2 uv; vec3 n; }} v[]; layout(location = 2) perprimitiveEXT out int id[];"
    )
    module = shadercc.loads(source(TRIANGLE + outputs, "v[0].uv = vec2(id[0] = 1);"), file="a.mesh")
    found = json.loads(shadercc.translate(module, target).reflection.to_json())
    assert [found["primitives"][each] for each in ("output", "vertices", "primitives")] == ["triangles", 3, 1]
    located = (each for each in found["outputs"] if each["location"] is not None)
    assert sorted((e["location"], e["rate"], e["type"]["array"], e["arrayed"]) for e in located) == [
        (0, "vertex", [3], True), (1, "vertex", [3], True), (2, "primitive", [1], True),
    ]  # fmt: skip


def test_an_invariant_control_point_is_refused_where_it_would_not_link():
    block = "layout(vertices = 3) out; out gl_PerVertex { invariant vec4 gl_Position; } gl_out[];"
    module = shadercc.loads(source(block, "gl_out[gl_InvocationID].gl_Position = vec4(1);"), file="a.tesc")
    assert "invariant vec4 gl_Position;" in shadercc.translate(module, "vkglsl").code
    with pytest.raises(shadercc.UnsupportedError, match="an invariant member of gl_out"):
        shadercc.translate(module, "glsl450")


@pytest.mark.usefixtures("slang")
def test_a_domain_shader_takes_its_hull_shaders_spacing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.slang").write_text(case("engine/stage_builds/fractional_spacing.slang"))
    entry_points = ["-e", "tesc:hs", "-e", "tese:ds"]
    assert main(["compile", "p.slang", "--program", "p", *entry_points, "-t", "vkglsl", "-o", "out"]) == 0
    assert "fractional_odd_spacing" in Path("out/vkglsl/p/p.slang.ds.glsl").read_text()


def test_shared_blocks_that_alias_are_refused(tmp_path):
    blocks = "#extension GL_EXT_shared_memory_block : require\nshared A { float f; }; shared B { uint u; };"
    text = source(f"{blocks} layout(binding = 0) buffer Data {{ uint d; }};", "f = 1; d = u;")
    (tmp_path / "a.comp").write_text(text)
    flags = ["-t", "spirv", "--option", "vulkan_version=1.3", "-o", str(tmp_path / "a.spv")]
    assert main(["compile", str(tmp_path / "a.comp"), *flags]) == 0
    with pytest.raises(shadercc.UnsupportedError, match="lie over each other"):
        shadercc.translate(shadercc.load(tmp_path / "a.spv"), "hlsl60")
