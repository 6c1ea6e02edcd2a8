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
    rayQueryInitializeEXT(q, scene, gl_RayFlagsNoneEXT, 1 + id % 7, from, 0.25, direction, 8.5);
    while (rayQueryProceedEXT(q)) {
        if (rayQueryGetIntersectionTypeEXT(q, false) == gl_RayQueryCandidateIntersectionAABBEXT)
            rayQueryGenerateIntersectionEXT(q, 1.3);
        else if (rayQueryGetIntersectionBarycentricsEXT(q, false).x > 0.3)
            rayQueryConfirmIntersectionEXT(q);
    }
    put(rayQueryGetRayTMinEXT(q)); put(rayQueryGetWorldRayOriginEXT(q));
    put(rayQueryGetWorldRayDirectionEXT(q));
    if (rayQueryGetIntersectionTypeEXT(q, true) != 0) {
        put(rayQueryGetIntersectionTypeEXT(q, true));
        put(rayQueryGetIntersectionInstanceCustomIndexEXT(q, true));
        put(rayQueryGetIntersectionInstanceIdEXT(q, true));
        put(rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(q, true));
        put(rayQueryGetIntersectionGeometryIndexEXT(q, true));
        put(rayQueryGetIntersectionPrimitiveIndexEXT(q, true));
        put(rayQueryGetIntersectionObjectRayOriginEXT(q, true));
        put(rayQueryGetIntersectionObjectRayDirectionEXT(q, true));
        put(rayQueryGetIntersectionObjectToWorldEXT(q, true));
        put(rayQueryGetIntersectionWorldToObjectEXT(q, true));
        if (rayQueryGetIntersectionTypeEXT(q, true) == uint(true)) {
            put(vec3(rayQueryGetIntersectionBarycentricsEXT(q, true), rayQueryGetIntersectionTEXT(q, true)));
            put(rayQueryGetIntersectionFrontFaceEXT(q, true) ? 1 : 2);
        }
    }
}
