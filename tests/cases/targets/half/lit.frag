#version 310 es
precision mediump float;
struct Light { vec4 position; vec4 colour; };
layout(binding = 0) uniform Scene { vec4 eye; vec4 tiling; Light lights[2]; };
layout(binding = 1) uniform mediump sampler2D albedo_map;
layout(binding = 2) uniform mediump sampler2D surface_map;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

const float PI = 3.14159265;

float distribution(float n_h, float roughness) {
    float a2 = roughness * roughness, d = n_h * n_h * (a2 - 1.0) + 1.0;
    return a2 / (PI * d * d);
}

float shadowing(float cosine, float k) { return cosine / (cosine * (1.0 - k) + k); }

vec3 fresnel(float cosine, vec3 f0) { return f0 + (1.0 - f0) * pow(1.0 - cosine, 5.0); }

void add(inout vec3 sum, vec3 more) { sum += more; }

void main() {
    vec2 tiled = uv * tiling.xy + tiling.zw;
    vec3 albedo = clamp(abs(texture(albedo_map, tiled).rgb) * 0.25, 0.0, 1.0);
    vec2 surface = clamp(abs(texture(surface_map, tiled).rg) * 0.25, 0.4, 1.0);
    vec3 n = normalize(normal), v = normalize(eye.xyz - position), sum = vec3(0.0);
    for (int i = 0; i < 2; i++) {
        vec3 to_light = lights[i].position.xyz - position;
        vec3 l = normalize(to_light), h = normalize(v + l);
        float n_l = max(dot(n, l), 0.0), n_v = abs(dot(n, v)), k = surface.x * 0.5;
        vec3 f = fresnel(clamp(dot(h, v), 0.0, 0.99), mix(vec3(0.04), albedo, surface.y));
        vec3 specular = distribution(max(dot(n, h), 0.0), surface.x) * shadowing(n_l, k) * shadowing(n_v, k) * f;
        vec3 diffuse = (1.0 - f) * (1.0 - surface.y) * albedo / PI;
        vec3 radiance = abs(lights[i].colour.rgb) * 8.0 / (1.0 + dot(to_light, to_light));
        add(sum, (diffuse + specular / (4.0 * n_v * n_l + 0.01)) * radiance * n_l);
    }
    color = vec4(sum / (sum + 1.0), 1.0);
}
