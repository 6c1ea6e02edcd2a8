#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL
#include "brdf.glsl"
#include "camera.glsl"

struct Light {
    vec3 position;
    float range;
    vec3 color;
    int kind;
};

layout(set = 0, binding = 2) uniform Lights {
    Light lights[16];
    int light_count;
};

vec3 lit(vec3 albedo, vec2 finish, vec3 position, vec3 normal) {
    vec3 sum = vec3(0.0), view = normalize(camera.eye - position);
    for (int i = 0; i < light_count; ++i) {
        Light light = lights[i];
        vec3 to_light = light.position;
        float falloff = 1.0;
        if (light.kind != 0) {
            to_light -= position;
            if (length(to_light) > light.range) continue;
            falloff = 1.0 / (1.0 + dot(to_light, to_light));
        }
        sum += light.color * falloff * brdf(albedo, finish, normal, view, normalize(to_light));
    }
    return sum;
}
#endif
