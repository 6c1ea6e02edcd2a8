#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require
layout(primitive_culling);
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 2) uniform accelerationStructureEXT scene;
#include "../../programs/include/put.glsl"
#include "../../programs/include/aim.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
void main() {
    uint id = gl_LocalInvocationIndex; vec3 from = origin(gl_LocalInvocationID.xy);
    cursor = 128 * int(id);
    rayQueryEXT q;
    rayQueryInitializeEXT(q, scene, gl_RayFlagsTerminateOnFirstHitEXT, 4, from, 0, direction, 20);
    int count = 0;
    while (rayQueryProceedEXT(q)) { count++; rayQueryGenerateIntersectionEXT(q, 1.4); }
    put(count); put(rayQueryGetIntersectionTypeEXT(q, true));
    if (count > 0) put(rayQueryGetIntersectionTEXT(q, true));
    rayQueryInitializeEXT(q, scene, gl_RayFlagsNoOpaqueEXT, 3, from, 0, direction, 20);
    while (rayQueryProceedEXT(q)) { count++; rayQueryTerminateEXT(q); }
    put(count);
}
