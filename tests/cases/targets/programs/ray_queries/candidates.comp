#extension GL_EXT_ray_query : require
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 2) uniform accelerationStructureEXT scene;
#include "../include/put.glsl"
#include "../include/aim.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
void main() {
    uint id = gl_LocalInvocationIndex; vec3 from = origin(gl_LocalInvocationID.xy);
    cursor = 128 * int(id);
    rayQueryEXT q;
    rayQueryInitializeEXT(q, scene, id % 2 == 0 ? 0 : gl_RayFlagsNoOpaqueEXT, 7, from, 0, direction, 20);
    put(rayQueryGetRayFlagsEXT(q));
    for (int n = 0; rayQueryProceedEXT(q); n++) {
        put(rayQueryGetIntersectionTypeEXT(q, false));
        put(rayQueryGetIntersectionInstanceCustomIndexEXT(q, false));
        put(rayQueryGetIntersectionInstanceIdEXT(q, false));
        put(rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(q, false));
        put(rayQueryGetIntersectionGeometryIndexEXT(q, false));
        put(rayQueryGetIntersectionPrimitiveIndexEXT(q, false));
        put(rayQueryGetIntersectionObjectRayOriginEXT(q, false));
        put(rayQueryGetIntersectionObjectRayDirectionEXT(q, false));
        put(rayQueryGetIntersectionObjectToWorldEXT(q, false));
        put(rayQueryGetIntersectionWorldToObjectEXT(q, false));
        if (rayQueryGetIntersectionTypeEXT(q, false) == uint(false)) {
            put(vec3(rayQueryGetIntersectionBarycentricsEXT(q, false), rayQueryGetIntersectionTEXT(q, false)));
            put(rayQueryGetIntersectionFrontFaceEXT(q, false) ? 1 : 2);
        }
        if (rayQueryGetIntersectionTypeEXT(q, false) == 1)
            put(rayQueryGetIntersectionCandidateAABBOpaqueEXT(q) ? 3 : 4);
        if (n == 1) rayQueryTerminateEXT(q);
    }
}
