"""One small shader for each row of the table in docs/stages.md."""

COLOR = "layout(location = 0) out vec4 color;"
DATA = "layout(binding = 0) buffer Data { int i[4]; float f; uvec2 at; };"
SCENE = "layout(binding = 1) uniform accelerationStructureEXT scene;"
TRIANGLES = "layout(triangles, equal_spacing, ccw) in;"
POINT = "layout(points) in; layout(points, max_vertices = 1) out;"
FLOAT_CONTROL = "spirv_execution_mode(capabilities = [4464], 4459, 32);"  # DenormPreserve
# Each row is a stage, an extension, declarations and the code of `main`.
ROWS = {
    "Vertex and fragment": ("vert", "", "", "gl_Position = vec4(1);"),
    "Compute": ("comp", "", DATA, "i[0] = 1;"),
    "Geometry": ("geom", "", POINT, "gl_Position = gl_in[0].gl_Position; EmitVertex();"),
    "Geometry streams": (
        "geom",
        "",
        f"{POINT} layout(location = 0, stream = 1) out float v;",
        "v = 1; EmitStreamVertex(1);",
    ),
    "Tessellation": ("tese", "", TRIANGLES, "gl_Position = gl_TessCoord.xyzz;"),
    "Mesh and task": ("task", "EXT_mesh_shader", "", "EmitMeshTasksEXT(1, 1, 1);"),
    "Ray-tracing stages": (
        "rmiss",
        "EXT_ray_tracing",
        "layout(location = 0) rayPayloadInEXT vec4 p;",
        "p = vec4(1);",
    ),
    "Ray queries": (
        "comp",
        "EXT_ray_query",
        DATA + SCENE,
        "rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 1, vec3(0), 0, vec3(1), 9);"
        "i[0] = int(rayQueryProceedEXT(q));",
    ),
    "Descriptor arrays of run-time length": (
        "comp",
        "EXT_nonuniform_qualifier",
        f"{DATA} layout(set = 1, binding = 0) uniform sampler2D all[];",
        "f = textureLod(all[nonuniformEXT(i[0])], vec2(0), 0).x;",
    ),
    "Buffer device addresses": (
        "comp",
        "EXT_buffer_reference_uvec2",
        f"{DATA} layout(buffer_reference) buffer Far {{ int v; }};",
        "Far(at).v = 1;",
    ),
    "Multiview": ("vert", "EXT_multiview", "", "gl_Position = vec4(gl_ViewIndex);"),
    "Barycentrics": ("frag", "EXT_fragment_shader_barycentric", COLOR, "color = gl_BaryCoordEXT.xyzz;"),
    "Per-vertex fragment inputs": (
        "frag",
        "EXT_fragment_shader_barycentric",
        f"{COLOR} layout(location = 0) pervertexEXT in vec4 v[];",
        "color = v[1];",
    ),
    "Interlock": (
        "frag",
        "ARB_fragment_shader_interlock",
        f"{DATA} layout(pixel_interlock_ordered) in;",
        "beginInvocationInterlockARB(); i[0] *= 3; endInvocationInterlockARB();",
    ),
    "Shading rate": ("frag", "EXT_fragment_shading_rate", COLOR, "color = vec4(gl_ShadingRateEXT);"),
    "Stencil export": ("frag", "ARB_shader_stencil_export", "", "gl_FragStencilRefARB = 1;"),
    "Layer and viewport from a vertex shader": (
        "vert",
        "ARB_shader_viewport_layer_array",
        "",
        "gl_Layer = gl_ViewportIndex = 1;",
    ),
    "Float atomics": ("comp", "EXT_shader_atomic_float", DATA, "atomicAdd(f, 1.0);"),
    "Integer dot products": ("comp", "EXT_integer_dot_product", DATA, "i[0] = dotPacked4x8EXT(i[1], i[2]);"),
    "Float controls": (
        "comp",
        "EXT_spirv_intrinsics",
        DATA + FLOAT_CONTROL,
        "f *= f;",
    ),
    "Transform feedback": (
        "vert",
        "",
        "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float v;",
        "v = 1;",
    ),
    "The shader clock": ("comp", "ARB_shader_clock", DATA, "at = clock2x32ARB();"),
    "Debug printf": ("vert", "EXT_debug_printf", "", 'debugPrintfEXT("%d", gl_VertexIndex);'),
}


def source_of(title):
    _, extension, declarations, code = ROWS[title]
    head = "#version 460\n" + f"#extension GL_{extension} : require\n" * bool(extension)
    return f"{head}{declarations}\nvoid main() {{ {code} }}"
