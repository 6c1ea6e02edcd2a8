#include "../include/ray_stages.glsl"
layout(location = 4) rayPayloadInEXT Load load;
layout(location = 0) rayPayloadEXT Load inner;
void main() {
    load.sum.x += gl_HitTEXT;
    if (load.cursor > 1) return;
    inner = Load(vec3(5), 2);
    float t = gl_HitTEXT + 0.01;
    if (load.cursor == 0) {
        traceRayEXT(scene, 1, 3, 0, 0, 0, gl_WorldRayOriginEXT, t, gl_WorldRayDirectionEXT, 20, 0);
    } else {
        load.cursor = 2;
        traceRayEXT(scene, 1, 3, 0, 0, 0, gl_WorldRayOriginEXT, t, gl_WorldRayDirectionEXT, 20, 4);
    }
    load.sum += 3 * inner.sum;
}
