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
    rayQueryInitializeEXT(q, scene, gl_RayFlagsNoOpaqueEXT, 2, from, 0, direction, 20);
    while (rayQueryProceedEXT(q)) {
        cursor = 128 * int(id) + 64 * rayQueryGetIntersectionGeometryIndexEXT(q, false);
        if (rayQueryGetIntersectionPrimitiveIndexEXT(q, false) == id % 2) {
            put(rayQueryGetIntersectionInstanceCustomIndexEXT(q, false));
            put(rayQueryGetIntersectionInstanceIdEXT(q, false));
            put(rayQueryGetIntersectionGeometryIndexEXT(q, false));
            put(rayQueryGetIntersectionPrimitiveIndexEXT(q, false));
            put(rayQueryGetIntersectionObjectRayOriginEXT(q, false));
            put(rayQueryGetIntersectionObjectRayDirectionEXT(q, false));
            put(rayQueryGetIntersectionObjectToWorldEXT(q, false));
            put(rayQueryGetIntersectionWorldToObjectEXT(q, false));
            put(rayQueryGetIntersectionTEXT(q, false));
            put(vec3(rayQueryGetIntersectionBarycentricsEXT(q, false),
                rayQueryGetIntersectionFrontFaceEXT(q, false)));
        }
    }
}
