#ifndef BRDF_GLSL
#define BRDF_GLSL
#include "math.glsl"

float ggx(float n_h, float roughness) {
    float a2 = roughness * roughness, d = n_h * n_h * (a2 - 1.0) + 1.0;
    return a2 / (PI * d * d);
}

float smith(float n_v, float n_l, float roughness) {
    return 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, roughness);
}

vec3 fresnel(vec3 f0, float v_h) { return f0 + (1.0 - f0) * pow(1.0 - v_h, 5.0); }

vec3 brdf(vec3 albedo, vec2 finish, vec3 n, vec3 v, vec3 l) {
    vec3 h = normalize(v + l), f = fresnel(mix(vec3(0.04), albedo, finish.y), saturated(dot(v, h)));
    float n_l = saturated(dot(n, l));
    float specular = ggx(saturated(dot(n, h)), finish.x) * smith(abs(dot(n, v)) + 1e-5, n_l, finish.x);
    return ((1.0 - f) * albedo / PI + f * specular) * n_l;
}
#endif
