cursor = load.cursor;
put(vec3(gl_InstanceID, gl_InstanceCustomIndexEXT, gl_PrimitiveID));
put(vec3(gl_GeometryIndexEXT, gl_HitKindEXT, gl_IncomingRayFlagsEXT));
put(vec3(gl_HitTEXT, gl_RayTminEXT, record.first));
put(gl_WorldRayOriginEXT); put(gl_WorldRayDirectionEXT); put(gl_ObjectRayOriginEXT);
put(gl_ObjectRayDirectionEXT);
put(gl_ObjectToWorldEXT); put(gl_WorldToObjectEXT); put(gl_ObjectToWorld3x4EXT[1].yzw);
