"""GLSL programs of every stage, whose results depend on everything that a translation can get wrong."""

from typing import NamedTuple

from shadercc.frontends.recipe import stage_named
from tests.support.cases import expanded_case
from tests.support.native import spirv
from tests.support.pipelines.work import Shader, Work
from tests.support.samples.snippets import MESHES, RESULTS


class GlslProgram(NamedTuple):
    sources: dict[str, str]  # by suffix, with a digit after it for a further shader of that stage
    work: Work = Work()

    def shaders(self, prepare=bytes):
        suffixes = (name.rstrip("0123456789") for name in self.sources)
        return [
            Shader(stage_named(suffix), prepare(spirv(f"#version 460\n{text}", suffix)))
            for suffix, text in zip(suffixes, self.sources.values(), strict=True)
        ]


def _source(path):
    return expanded_case(f"targets/programs/{path}")


def program_from(*paths, **work):
    """The program of these files under tests/cases/targets/programs, whose suffixes give their stages."""
    sources = {}
    for path in paths:
        suffix = path.rpartition(".")[2]
        sources[f"{suffix}2" if suffix in sources else suffix] = _source(path)
    return GlslProgram(sources, Work(**work))


CORNER = _source("include/corner.glsl")
VERTEX = _source("corners.vert")
FRAGMENT = _source("shade.frag")
CONTROL = _source("tessellation/four_points.tesc")

# Geometry


def _geometry_from(primitive, count, topology):
    """Returns a program whose geometry shader records its input vertices, and draws a triangle from them."""
    geometry = f"""{RESULTS} layout({primitive}) in; layout(triangle_strip, max_vertices = 3) out;
    layout(location = 0) in vec4 tint[]; layout(location = 0) out vec4 shade;
    void main() {{
        for (int i = 0; i < tint.length(); i++) results[8 * gl_PrimitiveIDIn + i] = tint[i].x + 1;
        for (int i = 0; i < 3; i++) {{
            gl_Position = gl_in[i % gl_in.length()].gl_Position + vec4(0.3 * (i & 1), 0.1 * i * i, 0, 0);
            shade = tint[{count - 1} - i % {count}];
            EmitVertex();
        }}
    }}"""
    return GlslProgram({"vert": VERTEX, "geom": geometry, "frag": FRAGMENT}, Work(2 * count, topology))


GEOMETRY = {
    "points in": _geometry_from("points", 1, "point_list"),
    "lines in": _geometry_from("lines", 2, "line_list"),
    "triangles in": _geometry_from("triangles", 3, "triangle_list"),
    "lines with adjacency in": _geometry_from("lines_adjacency", 4, "line_list_with_adjacency"),
    "triangles with adjacency in": _geometry_from("triangles_adjacency", 6, "triangle_list_with_adjacency"),
    "strips, invocations and layers": program_from(
        "corners.vert",
        "geometry/strips.geom",
        "geometry/strips.frag",
        vertices=4,
        topology="point_list",
        culls=True,
    ),
    "lines out": program_from("corners.vert", "geometry/lines_out.geom", "geometry/lines_out.frag"),
    "blocks, arrays and matrices": program_from(
        "geometry/blocks.vert", "geometry/blocks.geom", "geometry/blocks.frag"
    ),
    "clip and cull distances": program_from(
        "geometry/distances.vert", "geometry/distances.geom", "geometry/distances.frag"
    ),
}

# Tessellation


def _tessellated(domain, spacing, winding, points=False):
    """Returns a program whose surface is bent and tinted at each vertex, so that every vertex shows."""
    position = (
        "at.x * gl_in[0].gl_Position + at.y * gl_in[1].gl_Position + at.z * gl_in[2].gl_Position"
        if domain == "triangles"
        else """mix(mix(gl_in[0].gl_Position, gl_in[1].gl_Position, at.x),
                    mix(gl_in[3].gl_Position, gl_in[2].gl_Position, at.x), at.y)"""
    )
    evaluation = f"""layout({domain}, {spacing}_spacing, {winding}{", point_mode" * points}) in;
    layout(location = 0) in vec4 hue[]; layout(location = 0) out vec4 shade;
    void main() {{
        vec3 at = gl_TessCoord;
        gl_Position = {position};
        gl_Position.x += 0.13 * at.y * at.y;
        if (gl_PrimitiveID == 1) gl_Position.x = 0.9 - gl_Position.x;
        shade = hue[1] * at.x * at.x + hue[2] * at.y * at.y + vec4(at.z, gl_PrimitiveID, 0, 0);
    }}"""
    has_faces = domain != "isolines" and not points
    fragment = FRAGMENT if has_faces else FRAGMENT.replace("gl_FrontFacing", "true")
    return GlslProgram(
        {"vert": VERTEX, "tesc": CONTROL, "tese": evaluation, "frag": fragment},
        Work(8, patch_size=4, culls=True),
    )


TESSELLATION = {
    "triangles, equal, cw": _tessellated("triangles", "equal", "cw"),
    "triangles, odd, ccw": _tessellated("triangles", "fractional_odd", "ccw"),
    "quads, even, cw": _tessellated("quads", "fractional_even", "cw"),
    "quads, equal, ccw": _tessellated("quads", "equal", "ccw"),
    "isolines": _tessellated("isolines", "fractional_odd", "ccw"),
    "point mode": _tessellated("quads", "equal", "ccw", points=True),
    "patch outputs and barriers": program_from(
        "corners.vert",
        "tessellation/patch_outputs.tesc",
        "tessellation/patch_outputs.tese",
        "shade.frag",
        vertices=8,
        patch_size=4,
    ),
    "distances through patches": program_from(
        "geometry/distances.vert",
        "tessellation/distances.tesc",
        "tessellation/distances.tese",
        "geometry/distances.frag",
        patch_size=3,
    ),
}
TESSELLATION["all five stages"] = GlslProgram(
    {
        **{name: TESSELLATION["quads, even, cw"].sources[name] for name in ("vert", "tesc", "tese")},
        "geom": _source("tessellation/five_stages.geom"),
        "frag": FRAGMENT,
    },
    Work(8, patch_size=4, culls=True),
)


def patch_program(body, declarations=""):
    """Returns a program that makes three control points from four, each with `hue`, and a patch `extra`."""
    control = f"""{RESULTS} layout(vertices = 3) out; layout(location = 0) in vec4 tint[];
    layout(location = 0) out vec4 hue[]; layout(location = 1) patch out vec4 extra; {declarations}
    #define ID gl_InvocationID
    void main() {{
        gl_out[ID].gl_Position = gl_in[ID].gl_Position; gl_TessLevelOuter[ID] = 2 + ID;
        gl_TessLevelInner[0] = 3; {body}
    }}"""
    evaluation = """layout(triangles) in; layout(location = 0) in vec4 hue[];
    layout(location = 1) patch in vec4 extra; layout(location = 0) out vec4 shade;
    void main() {
        vec3 at = gl_TessCoord;
        gl_Position = at.x * gl_in[0].gl_Position + at.y * gl_in[1].gl_Position + at.z * gl_in[2].gl_Position;
        shade = at.x * at.x * hue[0] + at.y * hue[1] + at.z * hue[2] + 10 * extra;
    }"""
    sources = {"vert": VERTEX, "tesc": control, "tese": evaluation, "frag": FRAGMENT}
    return GlslProgram(sources, Work(8, patch_size=4))


# Meshes


def mesh_program(body):
    mesh = f"""{MESHES}{CORNER} layout(local_size_x = 4) in;
    layout(triangles, max_vertices = 4, max_primitives = 2) out; layout(location = 0) out vec4 shade[];
    void put(uint i, uint count) {{
        if (i >= count) return;
        gl_MeshVerticesEXT[i].gl_Position = corner(int(i + 4 * (gl_WorkGroupID.x & 1)));
        shade[i] = vec4(i + 1);
        if (i + 2 < count) gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1 + 2 * i, 2);
    }}
    void main() {{ uint i = gl_LocalInvocationIndex, group = gl_WorkGroupID.x; {body} }}"""
    return GlslProgram({"mesh": mesh, "frag": FRAGMENT}, Work(groups=(2, 1, 1)))


def _mesh_of(primitive, indices):
    mesh = f"""{MESHES}{CORNER} layout(local_size_x = 2, local_size_y = 2) in;
    layout({primitive}, max_vertices = 4, max_primitives = 2) out; layout(location = 0) out vec4 shade[];
    void main() {{
        uint i = gl_LocalInvocationIndex;
        SetMeshOutputsEXT(4, 2);
        gl_MeshVerticesEXT[i].gl_Position = corner(int(i + 4 * gl_WorkGroupID.y));
        {"gl_MeshVerticesEXT[i].gl_PointSize = 1;" * (primitive == "points")}
        shade[i] = vec4(gl_LocalInvocationID.xy, gl_GlobalInvocationID.y, gl_NumWorkGroups.y);
        if (i < 2) {indices};
    }}"""
    return GlslProgram({"mesh": mesh, "frag": FRAGMENT}, Work(groups=(1, 2, 1), culls=True))


MESH = {
    "mesh of triangles": _mesh_of("triangles", "gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1 + 2 * i, 2)"),
    "mesh of lines": _mesh_of("lines", "gl_PrimitiveLineIndicesEXT[i] = uvec2(i, i + 2)"),
    "mesh of points": _mesh_of("points", "gl_PrimitivePointIndicesEXT[i] = 3 - 2 * i"),
    "task payload and primitive outputs": program_from(
        "meshes/payload.task", "meshes/payload.mesh", "meshes/payload.frag", groups=(2, 1, 1)
    ),
    "mesh written in parts": program_from("meshes/written_in_parts.mesh", "shade.frag"),
}

# Rays

# Each of 64 invocations has 128 results.
RAY_QUERIES = {
    "committed hits": program_from("ray_queries/committed_hits.comp"),
    "candidates": program_from("ray_queries/candidates.comp"),
    "queries in functions": program_from("ray_queries/in_functions.comp"),
    "vertex positions": program_from("ray_queries/vertex_positions.comp"),
}


def _ray_tracing(names, size):
    return program_from(*(f"ray_tracing/{each}" for each in names.split()), groups=(size, size, 1))


RAY_TRACING = {
    "hits and misses": _ray_tracing(
        "hits.rgen hits.rmiss hits_2.rmiss hits.rchit hits_2.rchit hits.rahit hits_2.rahit hits.rint", 8
    ),
    "several payloads, recursion and callables": _ray_tracing(
        "recursion.rgen recursion.rmiss recursion.rchit recursion.rcall recursion_2.rcall", 4
    ),
}

PROGRAMS = GEOMETRY | TESSELLATION | MESH | RAY_QUERIES | RAY_TRACING
