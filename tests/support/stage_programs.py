"""GLSL programs for pipelines.py, whose results depend on all that their stages can get wrong."""

from typing import NamedTuple

from shadercc.frontends.recipe import stage_named
from tests.support.native import spirv
from tests.support.pipelines import Shader, Work

RESULTS = "layout(binding = 0) buffer Results { float results[]; };\n"
NUMBERS = "layout(binding = 1) buffer Numbers { float numbers[]; };\n"
SCENE = "layout(binding = 2) uniform accelerationStructureEXT scene;\n"


def extensions(*names):
    return "".join(f"#extension GL_{name} : require\n" for name in names)


class Program(NamedTuple):
    sources: dict[str, str]  # by suffix, with a digit after it for a further shader of that stage
    work: Work = Work()

    def shaders(self, prepare=bytes):
        suffixes = (name.rstrip("0123456789") for name in self.sources)
        return [
            Shader(stage_named(suffix), prepare(spirv(f"#version 460\n{text}", suffix)))
            for suffix, text in zip(suffixes, self.sources.values(), strict=True)
        ]


# Each four vertices go round a lopsided quadrilateral, in a place of its own.
CORNER = """vec4 corner(int i) {
    vec2 corners[4] = vec2[](vec2(-0.9, -0.85), vec2(-0.8, 0.1), vec2(0.05, 0.2), vec2(-0.1, -0.7));
    return vec4(corners[i % 4] + vec2(0.83, 0.61) * float(i / 4), 0.5, 1);
}
"""
VERTEX = f"""{CORNER} layout(location = 0) out vec4 tint;
void main() {{ gl_Position = corner(gl_VertexIndex); tint = vec4(gl_VertexIndex, 1, gl_Position.xy); }}"""
FRAGMENT = """layout(location = 0) in vec4 shade; layout(location = 0) out vec4 color;
void main() { color = shade + vec4(0, 0, 0, gl_FrontFacing ? 10 : 20); }"""

# Geometry


def _passing(primitive, count, topology):
    """Records each vertex that it is given, and draws a triangle from them."""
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
    return Program({"vert": VERTEX, "geom": geometry, "frag": FRAGMENT}, Work(2 * count, topology))


GEOMETRY = {
    "points in": _passing("points", 1, "point_list"),
    "lines in": _passing("lines", 2, "line_list"),
    "triangles in": _passing("triangles", 3, "triangle_list"),
    "lines with adjacency in": _passing("lines_adjacency", 4, "line_list_with_adjacency"),
    "triangles with adjacency in": _passing("triangles_adjacency", 6, "triangle_list_with_adjacency"),
    "strips, invocations and layers": Program(
        {
            "vert": VERTEX,
            "geom": """layout(points, invocations = 3) in; layout(triangle_strip, max_vertices = 8) out;
            layout(location = 0) in vec4 tint[]; layout(location = 0) out vec4 shade;
            void put(vec2 offset) {
                gl_Position = gl_in[0].gl_Position + vec4(offset + 0.21 * gl_InvocationID, 0, 0);
                shade = tint[0] + offset.xyxy;
                gl_Layer = gl_InvocationID & 1;
                gl_PrimitiveID = 10 * gl_PrimitiveIDIn + gl_InvocationID;
                EmitVertex();
            }
            void main() {
                for (int i = 0; i < 4; i++) put(0.3 * vec2(i >> 1, i & 1));
                EndPrimitive();
                if (gl_InvocationID == 2) return;
                for (int i = 0; i < 3;
                i++) put(vec2(0.45, 0.37) + 0.2 * (gl_InvocationID == 0 ? vec2(i >> 1, i & 1)
                                                                                  : vec2(i & 1, i >> 1)));
            }""",
            "frag": """layout(location = 0) in vec4 shade; layout(location = 0) out vec4 color;
            void main() { color = shade + vec4(0, gl_PrimitiveID, 100 * gl_Layer, 0); }""",
        },
        Work(4, "point_list", culls=True),
    ),
    "lines out": Program(
        {
            "vert": VERTEX,
            "geom": """layout(triangles) in; layout(line_strip, max_vertices = 5) out;
            layout(location = 0) in vec4 tint[]; layout(location = 0) out vec4 shade;
            void main() {
                for (int i = 0; i < 5; i++) {
                    gl_Position = gl_in[i % 3].gl_Position + vec4(0.4 * (i / 3), 0, 0, 0);
                    shade = tint[i % 3];
                    EmitVertex();
                    if (i == 2) EndPrimitive();
                }
            }""",
            "frag": FRAGMENT.replace("gl_FrontFacing", "true"),
        }
    ),
    "blocks, arrays and matrices": Program(
        {
            "vert": f"""{CORNER} struct S {{ float a; vec2 b[2]; }};
            layout(location = 0) out Out {{ mat2x3 m; S s; flat int id; }} v;
            layout(location = 6) out float list[3];
            void main() {{
                float n = gl_VertexIndex;
                gl_Position = corner(gl_VertexIndex);
                v.m = mat2x3(1, 2, 3, 4, 5, 6) + n; v.s = S(7 * n, vec2[](vec2(8, n), vec2(n, 9)));
                v.id = gl_VertexIndex; list = float[](n, n * n, 3 - n);
            }}""",
            "geom": """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
            struct S { float a; vec2 b[2]; };
            layout(location = 0) in In { mat2x3 m; S s; flat int id; } v[];
            layout(location = 6) in float list[][3];
            layout(location = 0) out Out { mat3x2 m; S s; flat int id; } g;
            float sum(float all[3][3], int i) { return all[i][0] + 2 * all[2 - i][1] + 3 * all[1][i]; }
            void main() {
                for (int i = 0; i < 3; i++) {
                    gl_Position = gl_in[i].gl_Position;
                    g.m = transpose(v[i].m); g.s = v[(i + 1) % 3].s; g.s.b[i & 1].y += sum(list, i);
                    g.id = v[2].id + 5;
                    EmitVertex();
                }
            }""",
            "frag": """struct S { float a; vec2 b[2]; };
            layout(location = 0) in In { mat3x2 m; S s; flat int id; } g; layout(location = 0) out vec4 color;
            void main() { color = vec4(g.m * vec3(1, 3, 9), g.s.b[0] + 5 * g.s.b[1] + vec2(g.s.a, g.id));
            }""",
        }
    ),
    "clip and cull distances": Program(
        {
            "vert": f"""{CORNER} out float gl_ClipDistance[2];
            void main() {{
                gl_Position = corner(gl_VertexIndex);
                gl_ClipDistance[0] = gl_Position.x + 0.7; gl_ClipDistance[1] = 0.013 - gl_Position.y;
            }}""",
            "geom": """layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out;
            in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
            out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; float gl_CullDistance[1]; };
            void main() {
                for (int i = 0; i < 3; i++) {
                    gl_Position = gl_in[i].gl_Position + vec4(0.5 * gl_InvocationID, 0, 0, 0);
                    gl_ClipDistance[0] = gl_in[i].gl_ClipDistance[1];
                    gl_ClipDistance[1] = 2 * gl_in[i].gl_ClipDistance[0];
                    gl_CullDistance[0] = 0.5 - gl_InvocationID;
                    EmitVertex();
                }
            }""",
            "frag": "layout(location = 0) out vec4 color; void main() { color = gl_FragCoord; }",
        }
    ),
}

# Tessellation

CONTROL = """layout(vertices = 4) out; layout(location = 0) in vec4 tint[];
layout(location = 0) out vec4 hue[];
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    hue[gl_InvocationID] = tint[3 - gl_InvocationID];
    if (gl_InvocationID == 0) {
        gl_TessLevelOuter = float[](1.5, 2.6, 3.7, 4.8 + gl_PrimitiveID);
        gl_TessLevelInner[0] = 3.3; gl_TessLevelInner[1] = 5.4;
    }
}"""


def _tessellated(domain, spacing, winding, points=False):
    """The surface is bent and tinted at each vertex, so that every vertex shows."""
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
    return Program(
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
    "patch outputs and barriers": Program(
        {
            "vert": VERTEX,
            "tesc": f"""{RESULTS} layout(vertices = 3) out; struct S {{ vec2 a; float b[2]; }};
            layout(location = 0) in vec4 tint[];
            layout(location = 0) out Point {{ vec4 hue; mat2 m; float later; }} point[];
            layout(location = 4) patch out float each[3]; layout(location = 7) patch out S whole;
            void keep(int i) {{ point[gl_InvocationID].m = mat2(tint[i + 1]); each[i] = tint[i].z; }}
            void main() {{
                int i = gl_InvocationID;
                gl_out[gl_InvocationID].gl_Position = gl_in[i == 2 ? 3 : i].gl_Position;
                point[gl_InvocationID].hue = tint[i] * gl_PatchVerticesIn;
                keep(i);
                gl_TessLevelOuter[i] = 2 + i;
                barrier();
                point[gl_InvocationID].later = point[(i + 1) % 3].hue.x + each[2 - i]
                                             + gl_out[2 - i].gl_Position.y;
                barrier();
                if (i == 1) {{
                    whole = S(point[0].m[1], float[](point[2].later, gl_PrimitiveID));
                    gl_TessLevelInner[0] = gl_TessLevelOuter[0] + gl_TessLevelOuter[2];
                }}
                results[4 * gl_PrimitiveID + i] = point[i].later;
            }}""",
            "tese": """layout(triangles, equal_spacing, cw) in; struct S { vec2 a; float b[2]; };
            layout(location = 0) in Point { vec4 hue; mat2 m; float later; } point[];
            layout(location = 4) patch in float each[3]; layout(location = 7) patch in S whole;
            layout(location = 0) out vec4 shade;
            void main() {
                gl_Position = vec4(0); shade = vec4(whole.a, whole.b[0], whole.b[1]);
                for (int i = 0; i < gl_PatchVerticesIn; i++) {
                    float weight = gl_TessCoord[i];
                    gl_Position += weight * gl_in[i].gl_Position;
                    shade += weight * weight * (point[i].hue + vec4(point[i].m * vec2(1, 3), point[i].later,
                        each[i]));
                    shade.x += weight * gl_TessLevelOuter[i] + gl_TessLevelInner[0];
                }
            }""",
            "frag": FRAGMENT,
        },
        Work(8, patch_size=4),
    ),
}
TESSELLATION["distances through patches"] = Program(
    {
        "vert": GEOMETRY["clip and cull distances"].sources["vert"],
        "tesc": """layout(vertices = 3) out;
        in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
        out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_out[];
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            for (int i = 0; i < 2; i++)
                gl_out[gl_InvocationID].gl_ClipDistance[i] = gl_in[gl_InvocationID].gl_ClipDistance[1 - i];
            gl_TessLevelOuter[gl_InvocationID] = 1; gl_TessLevelInner[0] = 1;
        }""",
        "tese": """layout(triangles, equal_spacing, cw) in; out float gl_ClipDistance[2];
        in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
        void main() {
            int i = int(gl_TessCoord.y + 2 * gl_TessCoord.z);
            gl_Position = gl_in[i].gl_Position; gl_ClipDistance = gl_in[i].gl_ClipDistance;
        }""",
        "frag": GEOMETRY["clip and cull distances"].sources["frag"],
    },
    Work(patch_size=3),
)
TESSELLATION["all five stages"] = Program(
    {
        **{name: TESSELLATION["quads, even, cw"].sources[name] for name in ("vert", "tesc", "tese")},
        "geom": """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in vec4 given[]; layout(location = 0) out vec4 shade;
        void main() {
            for (int i = 0; i < 3; i++) {
                gl_Position = gl_in[i].gl_Position; gl_Position.y += 0.11; shade = given[i];
                EmitVertex();
            }
        }""",
        "frag": FRAGMENT,
    },
    Work(8, patch_size=4, culls=True),
)

# Meshes

MESHES = extensions("EXT_mesh_shader")
PAYLOAD = "struct Load { vec2 shift; uint picks[4]; mat2 m; }; taskPayloadSharedEXT Load load;"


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
    return Program({"mesh": mesh, "frag": FRAGMENT}, Work(groups=(1, 2, 1), culls=True))


MESH = {
    "mesh of triangles": _mesh_of("triangles", "gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1 + 2 * i, 2)"),
    "mesh of lines": _mesh_of("lines", "gl_PrimitiveLineIndicesEXT[i] = uvec2(i, i + 2)"),
    "mesh of points": _mesh_of("points", "gl_PrimitivePointIndicesEXT[i] = 3 - 2 * i"),
    "task payload and primitive outputs": Program(
        {
            "task": f"""{MESHES}{RESULTS}{PAYLOAD} layout(local_size_x = 4) in; shared uint total;
            void finish() {{ EmitMeshTasksEXT(total / 3, 1 + gl_WorkGroupID.x, 1); }}
            void main() {{
                uint i = gl_LocalInvocationIndex;
                if (i == 0) {{ total = 0; load.shift = vec2(0.07, 0.33) * gl_WorkGroupID.x;
                load.m = mat2(1, 2, 3, 4); }}
                barrier();
                atomicAdd(total, i);
                load.picks[i] = 3 - i;
                barrier();
                results[4 * gl_WorkGroupID.x + i] = total + load.picks[3 - i];
                finish();
            }}""",
            "mesh": f"""{MESHES}{CORNER}{PAYLOAD} layout(local_size_x = 3) in;
            layout(triangles, max_vertices = 8, max_primitives = 4) out;
            layout(location = 0) out Vertex {{ vec4 shade; float list[2]; }} vertex[];
            layout(location = 3) perprimitiveEXT out vec2 face[];
            layout(location = 4) perprimitiveEXT flat out int number[];
            void put(uint i) {{
                gl_MeshVerticesEXT[i].gl_Position = corner(int(i + 4 * gl_WorkGroupID.x)) + vec4(load.shift,
                    0, 0);
                vertex[i].shade = vec4(load.m * vec2(i, 1), load.picks[i], gl_WorkGroupID.y);
                vertex[i].list[i & 1] = i; vertex[i].list[~i & 1] = 7;
            }}
            void main() {{
                uint i = gl_LocalInvocationIndex;
                SetMeshOutputsEXT(4, 3);
                for (uint at = i; at < 4; at += 3) put(at);
                gl_PrimitiveTriangleIndicesEXT[i] = uvec3(i, i + 1, (i + 2) % 4);
                gl_MeshPrimitivesEXT[i].gl_PrimitiveID = int(20 + i);
                gl_MeshPrimitivesEXT[i].gl_Layer = int(gl_WorkGroupID.y);
                // lavapipe crashes unless what is stored here is a constant.
                if (i == 1 + gl_WorkGroupID.x) gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = true;
                else gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = false;
                face[i] = vec2(i, 5); number[i] = int(9 - i);
            }}""",
            "frag": f"""{MESHES} layout(location = 0) in Vertex {{ vec4 shade; float list[2]; }} vertex;
            layout(location = 3) perprimitiveEXT in vec2 face;
            layout(location = 4) perprimitiveEXT flat in int number;
            layout(location = 0) out vec4 color;
            void main() {{
                color = vertex.shade + vec4(vertex.list[0] + 3 * vertex.list[1], face * number,
                    gl_PrimitiveID);
            }}""",
        },
        Work(groups=(2, 1, 1)),
    ),
    "mesh written in parts": Program(
        {
            "mesh": f"""{MESHES}{CORNER} layout(local_size_x = 4) in;
            layout(triangles, max_vertices = 3, max_primitives = 1) out;
            layout(location = 0) out vec4 shade[];
            out gl_MeshPerVertexEXT {{ vec4 gl_Position; float gl_ClipDistance[1]; }} gl_MeshVerticesEXT[];
            void main() {{
                uint part = gl_LocalInvocationIndex;
                SetMeshOutputsEXT(3, 1);
                for (int i = 0; i < 3; i++) {{
                    if (part == 0) gl_MeshVerticesEXT[i].gl_Position.xz = corner(i).xz;
                    if (part == 1) gl_MeshVerticesEXT[i].gl_Position.y = corner(i).y;
                    if (part == 2) gl_MeshVerticesEXT[i].gl_Position.w = 1;
                    if (part == 3) {{ gl_MeshVerticesEXT[i].gl_ClipDistance[0] = i - 0.6;
                    shade[i] = vec4(i); }}
                }}
                if (part == 0) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
            }}""",
            "frag": FRAGMENT,
        }
    ),
}

# Rays

RECORD = """int cursor;
void put(float x) { results[cursor++] = x; }
void put(vec3 v) { put(v.x); put(v.y); put(v.z); }
void put(mat4x3 m) { for (int i = 0; i < 4; i++) put(m[i]); }
"""
AIM = """vec3 origin(uvec2 at) { return vec3(vec2(at) * 0.243 - 0.87, 0.1); }
const vec3 direction = vec3(0.01, -0.02, 1);
"""


def query_program(body, declarations="", enabled=""):
    """Each of 64 invocations has 128 results."""
    compute = f"""{extensions("EXT_ray_query")}{enabled}{RESULTS}{SCENE}{RECORD}{AIM}{declarations}
    layout(local_size_x = 8, local_size_y = 8) in;
    void main() {{
        uint id = gl_LocalInvocationIndex; vec3 from = origin(gl_LocalInvocationID.xy);
        cursor = 128 * int(id);
        {body}
    }}"""
    return Program({"comp": compute})


def _getters(committed):
    get = [
        f"put(rayQueryGetIntersection{name}EXT(q, {committed}));"
        for name in (
            *("Type", "InstanceCustomIndex", "InstanceId", "InstanceShaderBindingTableRecordOffset"),
            *("GeometryIndex", "PrimitiveIndex", "ObjectRayOrigin", "ObjectRayDirection"),
            *("ObjectToWorld", "WorldToObject"),
        )
    ]
    return f"""{" ".join(get)}
    if (rayQueryGetIntersectionTypeEXT(q, {committed}) == uint({committed})) {{
        put(vec3(rayQueryGetIntersectionBarycentricsEXT(q, {committed}), rayQueryGetIntersectionTEXT(q,
            {committed})));
        put(rayQueryGetIntersectionFrontFaceEXT(q, {committed}) ? 1 : 2);
    }}"""


RAY_QUERIES = {
    "committed hits": query_program(f"""rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, gl_RayFlagsNoneEXT, 1 + id % 7, from, 0.25, direction, 8.5);
        while (rayQueryProceedEXT(q)) {{
            if (rayQueryGetIntersectionTypeEXT(q, false) == gl_RayQueryCandidateIntersectionAABBEXT)
                rayQueryGenerateIntersectionEXT(q, 1.3);
            else if (rayQueryGetIntersectionBarycentricsEXT(q,
                false).x > 0.3) rayQueryConfirmIntersectionEXT(q);
        }}
        put(rayQueryGetRayTMinEXT(q)); put(rayQueryGetWorldRayOriginEXT(q));
        put(rayQueryGetWorldRayDirectionEXT(q));
        if (rayQueryGetIntersectionTypeEXT(q, true) != 0) {{ {_getters("true")} }}"""),
    "candidates": query_program(f"""rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, id % 2 == 0 ? 0 : gl_RayFlagsNoOpaqueEXT, 7, from, 0, direction, 20);
        put(rayQueryGetRayFlagsEXT(q));
        for (int n = 0; rayQueryProceedEXT(q); n++) {{
            {_getters("false")}
            if (rayQueryGetIntersectionTypeEXT(q, false) == 1)
                put(rayQueryGetIntersectionCandidateAABBOpaqueEXT(q) ? 3 : 4);
            if (n == 1) rayQueryTerminateEXT(q);
        }}"""),
    "queries in functions": query_program(
        """rayQueryEXT first, second;
        start(first, from, 1, gl_RayFlagsCullBackFacingTrianglesEXT);
        start(second, from, 2, gl_RayFlagsCullOpaqueEXT);
        uint before = rayQueryGetIntersectionTypeEXT(first, true);
        put(vec3(finish(first), finish(second), before));
        start(first, from.yxz, 3, gl_RayFlagsOpaqueEXT);
        put(finish(first));""",
        """void start(rayQueryEXT q, vec3 from, uint mask, uint flags) {
            rayQueryInitializeEXT(q, scene, flags, mask, from, 0, direction, 20);
        }
        float finish(rayQueryEXT q) {
            while (rayQueryProceedEXT(q)) rayQueryConfirmIntersectionEXT(q);
            return rayQueryGetIntersectionTypeEXT(q, true) == 0 ? -1 : rayQueryGetIntersectionTEXT(q, true);
        }""",
    ),
    "vertex positions": query_program(
        """rayQueryEXT q; rayQueryInitializeEXT(q, scene, gl_RayFlagsOpaqueEXT, 3, from, 0, direction, 20);
        rayQueryProceedEXT(q);
        if (rayQueryGetIntersectionTypeEXT(q, true) == 1) {
            vec3 corners[3]; rayQueryGetIntersectionTriangleVertexPositionsEXT(q, true, corners);
            for (int i = 0; i < 3; i++) put(corners[i]);
        }""",
        enabled=extensions("EXT_ray_tracing_position_fetch"),
    ),
}

RAYS = f"""{extensions("EXT_ray_tracing")}{RESULTS}{SCENE}{RECORD}
struct Load {{ vec3 sum; int cursor; }}; struct Bump {{ vec2 at; float more; }};
layout(shaderRecordEXT) buffer Record {{ float first; float rest[3]; }} record;
"""
HIT = """cursor = load.cursor;
put(vec3(gl_InstanceID, gl_InstanceCustomIndexEXT, gl_PrimitiveID));
put(vec3(gl_GeometryIndexEXT, gl_HitKindEXT, gl_IncomingRayFlagsEXT));
put(vec3(gl_HitTEXT, gl_RayTminEXT, record.first));
put(gl_WorldRayOriginEXT); put(gl_WorldRayDirectionEXT); put(gl_ObjectRayOriginEXT);
put(gl_ObjectRayDirectionEXT);
put(gl_ObjectToWorldEXT); put(gl_WorldToObjectEXT); put(gl_ObjectToWorld3x4EXT[1].yzw);"""
INCOMING = "layout(location = 4) rayPayloadInEXT Load load;"

RAY_TRACING = {
    "hits and misses": Program(
        {
            "rgen": f"""{RAYS}{AIM} layout(location = 3) rayPayloadEXT Load load;
            void main() {{
                uint id = gl_LaunchIDEXT.x + gl_LaunchSizeEXT.x * gl_LaunchIDEXT.y;
                load = Load(vec3(1, 2, 3), 128 * int(id) + 3);
                traceRayEXT(scene, id % 5 == 0 ? gl_RayFlagsOpaqueEXT : 0, 1 + id % 7, 0, 0, id & 1,
                            origin(gl_LaunchIDEXT.xy), 0.25, direction, 8.5, 3);
                cursor = 128 * int(id); put(load.sum + record.rest[1]);
            }}""",
            "rmiss": f"{RAYS}{INCOMING} void main() {{ load.sum *= gl_RayTmaxEXT + record.first; }}",
            "rmiss2": f"{RAYS}{INCOMING} void main() {{ load.sum -= gl_WorldRayOriginEXT; }}",
            "rchit": f"""{RAYS}{INCOMING} hitAttributeEXT vec2 weights;
            void main() {{ {HIT} load.sum.xy += weights; }}""",
            "rchit2": f"""{RAYS}{INCOMING} hitAttributeEXT Bump bump;
            void main() {{ {HIT} load.sum += vec3(bump.at, bump.more); }}""",
            "rahit": f"""{RAYS}{INCOMING} hitAttributeEXT vec2 weights;
            void judge() {{
                if (weights.x < 0.3) {{ load.sum.z += 100; ignoreIntersectionEXT; }}
                if (weights.y < 0.3) {{ load.sum.z += 1000; terminateRayEXT; }}
            }}
            void main() {{ judge(); load.sum.z += 10; }}""",
            "rahit2": f"""{RAYS}{INCOMING} hitAttributeEXT Bump bump;
            void main() {{ if (bump.more < 2 && gl_PrimitiveID == 1) ignoreIntersectionEXT; }}""",
            "rint": f"""{RAYS} hitAttributeEXT Bump bump;
            void main() {{
                bump = Bump(gl_ObjectRayOriginEXT.xy, 1);
                if (reportIntersectionEXT(1.2, 7)) return;
                bump.more = 2;
                reportIntersectionEXT(1.4, 9);
            }}""",
        },
        Work(groups=(8, 8, 1)),
    ),
    "several payloads, recursion and callables": Program(
        {
            "rgen": f"""{RAYS}{AIM} layout(location = 7) rayPayloadEXT Load one;
            layout(location = 2) rayPayloadEXT Load two;
            layout(location = 2) callableDataEXT Bump bump; layout(location = 0) callableDataEXT Bump other;
            void main() {{
                vec3 from = origin(gl_LaunchIDEXT.xy * 2);
                one = Load(vec3(1), 0); two = Load(vec3(2), 1); bump = Bump(from.xy, 3);
                other = Bump(from.yx, 4);
                traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 1, 0, 0, 0, from, 0, direction, 20, 2);
                vec3 before = one.sum;
                traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 2, 0, 0, 0, from, 0, direction, 20, 7);
                executeCallableEXT(gl_LaunchIDEXT.x & 1, 2); executeCallableEXT(1, 0);
                cursor = 16 * int(gl_LaunchIDEXT.x + 4 * gl_LaunchIDEXT.y);
                put(before); put(one.sum); put(two.sum); put(vec3(bump.at, bump.more));
                put(vec3(other.at, other.more));
            }}""",
            "rmiss": f"{RAYS}{INCOMING} void main() {{ load.sum.y += 50; }}",
            "rchit": f"""{RAYS}{INCOMING} layout(location = 0) rayPayloadEXT Load inner;
            void main() {{
                load.sum.x += gl_HitTEXT;
                if (load.cursor > 1) return;
                inner = Load(vec3(5), 2);
                float t = gl_HitTEXT + 0.01;
                if (load.cursor == 0) {{
                    traceRayEXT(scene, 1, 3, 0, 0, 0, gl_WorldRayOriginEXT, t, gl_WorldRayDirectionEXT, 20,
                        0);
                }} else {{
                    load.cursor = 2;
                    traceRayEXT(scene, 1, 3, 0, 0, 0, gl_WorldRayOriginEXT, t, gl_WorldRayDirectionEXT, 20,
                        4);
                }}
                load.sum += 3 * inner.sum;
            }}""",
            "rcall": f"""{RAYS} layout(location = 1) callableDataInEXT Bump bump;
            void main() {{ bump.more += record.first; }}""",
            "rcall2": f"""{RAYS} layout(location = 0) callableDataInEXT Bump bump;
            void main() {{ bump.at *= bump.more + gl_LaunchIDEXT.y; }}""",
        },
        Work(groups=(4, 4, 1)),
    ),
}

PROGRAMS = GEOMETRY | TESSELLATION | MESH | RAY_QUERIES | RAY_TRACING
