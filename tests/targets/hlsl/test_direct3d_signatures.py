"""Direct3D's rules for the signatures between stages, as FXC and DXC lay them out."""

import json

import pytest

import shadercc
from shadercc.frontends.recipe import stage_named
from tests.support.direct3d.signatures import link_errors
from tests.support.native import spirv, translated
from tests.support.pipelines.translated import build as build_stages
from tests.support.pipelines.work import Shader
from tests.support.samples.snippets import MESHES, extensions

VERTEX = f"""{extensions("ARB_shader_viewport_layer_array")}
layout(location = 0) out vec2 uv; layout(location = 1) flat out int id; layout(location = 3) out mat2 m;
layout(location = 5) flat out uint last; out float gl_ClipDistance[3], gl_CullDistance[2];
void main() {{
    uv = vec2(1); id = 1; m = mat2(1); last = 2; gl_Position = vec4(1);
    gl_ClipDistance[2] = gl_CullDistance[1] = 1; gl_Layer = gl_ViewportIndex = 1;
}}"""
GEOMETRY = """layout(points) in; layout(points, max_vertices = 1) out; layout(location = 2) out vec4 tint;
in gl_PerVertex { vec4 gl_Position; float gl_CullDistance[2]; } gl_in[];
void main() { tint = vec4(gl_in[0].gl_CullDistance[1]); gl_PrimitiveID = 7; gl_Layer = 1; EmitVertex(); }"""


def fragment(declarations, value):
    return f"{declarations} layout(location = 0) out vec4 color; void main() {{ color = vec4({value}); }}"


PROGRAMS = {
    "nothing": {"frag": fragment("", "gl_FrontFacing")},
    "past an integer": {"frag": fragment("layout(location = 3) in mat2 m;", "m[1].x")},
    "the viewport alone": {"frag": fragment("", "gl_ViewportIndex + gl_PrimitiveID")},
    "fewer distances": {"frag": fragment("in float gl_ClipDistance[1];", "gl_ClipDistance[0]")},
    "cull distances alone": {
        "frag": fragment("layout(location = 0) in vec2 uv;", "uv, gl_CullDistance[1], 1")
    },
    "a geometry shader's": {"geom": GEOMETRY, "frag": fragment("", "gl_PrimitiveID")},
}


@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
@pytest.mark.parametrize("later", PROGRAMS.values(), ids=list(PROGRAMS))
def test_a_program_links_whatever_its_later_stages_read(later, target):
    sources = {"vert": VERTEX, **later}
    shaders = [Shader(stage_named(stage), spirv(source, stage)) for stage, source in sources.items()]
    assert link_errors([each[1:] for each in build_stages(shaders, target)]) == []


@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
@pytest.mark.parametrize(("value", "links"), [("uv.x", True), ("gl_ViewportIndex", False)])
def test_stages_that_are_built_apart_link_by_location_only(target, value, links):
    results = [
        translated(VERTEX, target, "vert"),
        translated(fragment("layout(location = 0) in vec2 uv;", value), target, "frag"),
    ]
    errors = link_errors([(each.code, json.loads(each.reflection.to_json())) for each in results])
    assert (not errors) is links


MESH = f"{MESHES} layout(local_size_x = 1) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;"
UNWRITTEN = {
    "a geometry shader that emits nothing": (
        "geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() { gl_Layer = 1; }",
    ),
    "a mesh with no position": ("mesh", f"{MESH} void main() {{ SetMeshOutputsEXT(0, 0); }}"),
    "a mesh with one of two distances": (
        "mesh",
        f"""{MESH} void main() {{
            SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[0].gl_Position.x = 1;
            gl_MeshVerticesEXT[0].gl_CullDistance[1] = 1;
        }}""",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("stage", "source"), UNWRITTEN.values(), ids=list(UNWRITTEN))
def test_system_values_may_stay_unwritten(stage, source):
    assert "never_true" in translated(f"#version 460\n{source}", "hlsl65", stage).code


@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
def test_a_signature_has_32_registers(target):
    source = "layout(location = {}) out vec4 v; void main() {{ v = gl_Position = vec4(1); }}"
    assert "TEXCOORD30" in translated(source.format(30), target, "vert").code
    with pytest.raises(shadercc.UnsupportedError, match="33 registers, where 32 fit"):
        translated(source.format(31), target, "vert")
