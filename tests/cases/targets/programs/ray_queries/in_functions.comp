#extension GL_EXT_ray_query : require
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 2) uniform accelerationStructureEXT scene;
#include "../include/put.glsl"
#include "../include/aim.glsl"
void start(rayQueryEXT q, vec3 from, uint mask, uint flags) {
    rayQueryInitializeEXT(q, scene, flags, mask, from, 0, direction, 20);
}
float finish(rayQueryEXT q) {
    while (rayQueryProceedEXT(q)) rayQueryConfirmIntersectionEXT(q);
    return rayQueryGetIntersectionTypeEXT(q, true) == 0 ? -1 : rayQueryGetIntersectionTEXT(q, true);
}
layout(local_size_x = 8, local_size_y = 8) in;
void main() {
    uint id = gl_LocalInvocationIndex; vec3 from = origin(gl_LocalInvocationID.xy);
    cursor = 128 * int(id);
    rayQueryEXT first, second;
    start(first, from, 1, gl_RayFlagsCullBackFacingTrianglesEXT);
    start(second, from, 2, gl_RayFlagsCullOpaqueEXT);
    uint before = rayQueryGetIntersectionTypeEXT(first, true);
    put(vec3(finish(first), finish(second), before));
    start(first, from.yxz, 3, gl_RayFlagsOpaqueEXT);
    put(finish(first));
}
