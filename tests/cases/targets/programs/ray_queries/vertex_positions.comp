#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 2) uniform accelerationStructureEXT scene;
#include "../include/put.glsl"
#include "../include/aim.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
void main() {
    uint id = gl_LocalInvocationIndex; vec3 from = origin(gl_LocalInvocationID.xy);
    cursor = 128 * int(id);
    rayQueryEXT q; rayQueryInitializeEXT(q, scene, gl_RayFlagsOpaqueEXT, 3, from, 0, direction, 20);
    rayQueryProceedEXT(q);
    if (rayQueryGetIntersectionTypeEXT(q, true) == 1) {
        vec3 corners[3]; rayQueryGetIntersectionTriangleVertexPositionsEXT(q, true, corners);
        for (int i = 0; i < 3; i++) put(corners[i]);
    }
}
