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
    rayQueryInitializeEXT(q, scene, 0, 0x100 + 1 + id % 3, from, 0.25, direction, 8.5);
    while (rayQueryProceedEXT(q))
        if (rayQueryGetIntersectionBarycentricsEXT(q, false).x > 0.3) rayQueryConfirmIntersectionEXT(q);
    put(rayQueryGetRayTMinEXT(q)); put(rayQueryGetWorldRayOriginEXT(q));
    put(rayQueryGetWorldRayDirectionEXT(q)); put(rayQueryGetIntersectionTypeEXT(q, true));
    if (rayQueryGetIntersectionTypeEXT(q, true) != 0) {
        put(rayQueryGetIntersectionInstanceCustomIndexEXT(q, true));
        put(rayQueryGetIntersectionInstanceIdEXT(q, true));
        put(rayQueryGetIntersectionGeometryIndexEXT(q, true));
        put(rayQueryGetIntersectionPrimitiveIndexEXT(q, true));
        put(rayQueryGetIntersectionObjectRayOriginEXT(q, true));
        put(rayQueryGetIntersectionObjectRayDirectionEXT(q, true));
        put(rayQueryGetIntersectionObjectToWorldEXT(q, true));
        put(rayQueryGetIntersectionWorldToObjectEXT(q, true));
        put(rayQueryGetIntersectionTEXT(q, true));
        put(vec3(rayQueryGetIntersectionBarycentricsEXT(q, true),
            rayQueryGetIntersectionFrontFaceEXT(q, true)));
    }
}
