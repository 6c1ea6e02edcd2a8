#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require
layout(primitive_culling);
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 2) uniform accelerationStructureEXT scene;
#include "../../programs/include/put.glsl"
#include "../../programs/include/aim.glsl"
rayQueryEXT q[2];
vec3 finish(int i) {
    vec3 seen = vec3(0);
    while (rayQueryProceedEXT(q[i])) {
        if (rayQueryGetIntersectionTypeEXT(q[i], false) == 0) rayQueryConfirmIntersectionEXT(q[i]);
        else if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(q[i])) seen.x = 1;
        else seen.y = 1;
    }
    if (rayQueryGetIntersectionTypeEXT(q[i], true) != 0)
        seen.z = rayQueryGetIntersectionTEXT(q[i], true);
    return seen;
}
layout(local_size_x = 8, local_size_y = 8) in;
void main() {
    uint id = gl_LocalInvocationIndex; vec3 from = origin(gl_LocalInvocationID.xy);
    cursor = 128 * int(id);
    for (int bit = 0; bit < 10; bit++) {
        rayQueryInitializeEXT(q[bit % 2], scene, 1 << bit & ~4, 7, from, 0, direction, 20);
        put(rayQueryGetRayFlagsEXT(q[bit % 2])); put(finish(bit % 2));
    }
}
