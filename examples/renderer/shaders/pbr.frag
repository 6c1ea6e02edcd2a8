#version 450
#include "atmosphere.glsl"
#include "lights.glsl"
#include "shadows.glsl"

layout(set = 1, binding = 0) uniform Material {
    vec3 base_color;
    float metallic;
    vec3 emission;
    float roughness;
} material;
layout(set = 1, binding = 1) uniform sampler2D color_map;
layout(set = 1, binding = 2) uniform sampler2D surface_map;  // the normal's x and y, roughness, occlusion

layout(location = 0) in Varyings {
    vec3 position;
    vec3 normal;
    vec3 tangent;
    vec2 uv;
} world;

layout(location = 0) out vec4 color;

vec3 bumped(vec3 normal, vec2 tilt) {
    vec3 tangent = normalize(world.tangent - normal * dot(normal, world.tangent));
    float height = sqrt(max(1.0 - dot(tilt, tilt), 0.0));
    return normalize(mat3(tangent, cross(normal, tangent), normal) * vec3(tilt, height));
}

vec3 ambient_lighting(Surface surface) {
    vec3 grazing = max(vec3(1.0 - surface.roughness), surface.reflectance);
    vec3 mirrored = fresnel(surface.reflectance, grazing, dot(surface.normal, surface.to_eye));
    return surface.diffuse * environment(surface.normal, 1.0)
         + mirrored * environment(reflect(-surface.to_eye, surface.normal), surface.roughness);
}

void main() {
    vec3 base_color = material.base_color * texture(color_map, world.uv).rgb;
    vec4 detail = texture(surface_map, world.uv);
    vec3 normal = normalize(world.normal);
    Surface surface = Surface(
        bumped(normal, detail.xy * 2.0 - 1.0),
        normalize(frame.camera_position - world.position),
        base_color * (1.0 - material.metallic),
        mix(vec3(0.04), base_color, material.metallic),
        max(material.roughness * detail.z, 0.15));

    vec3 radiance = material.emission + ambient_lighting(surface) * detail.w;
    radiance += frame.sun_color * sun_visibility(world.position, normal) * reflected(surface, frame.to_sun);
    for (int i = 0; i < LIGHTS; i++) {
        radiance += point_lighting(lights.points[i], surface, world.position);
    }
    // One unbounded highlight would outweigh the other samples of its pixel.
    color = vec4(fogged(min(radiance, 16.0), world.position), 1.0);
}
