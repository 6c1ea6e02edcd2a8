#version 450
// A metallic-roughness material with the features of glTF, for measuring packs.
#include "frame.glsl"

const float PI = 3.14159265;

struct Light {
    vec3 position;
    float range;
    vec3 color;
    float inner_cosine;
    vec3 direction;
    float outer_cosine;
};
layout(set = 0, binding = 1) uniform Lights { Light lights[LIGHTS]; };

layout(set = 1, binding = 0) uniform Material {
    vec4 base_color;
    vec3 emission;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    float alpha_cutoff;
    float clearcoat;
    float clearcoat_roughness;
} material;
layout(set = 1, binding = 1) uniform sampler2D base_color_map;
layout(set = 1, binding = 2) uniform sampler2D surface_map;  // occlusion, roughness, metallic
layout(set = 1, binding = 3) uniform sampler2D emission_map;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 surface_uv;
layout(location = 0) out vec4 color;

struct Surface {
    vec3 normal;
    vec3 to_eye;
    vec3 diffuse;
    vec3 reflectance;
    float roughness;
};

#if NORMAL_MAP
layout(set = 1, binding = 4) uniform sampler2D normal_map;
layout(location = 3) in vec4 world_tangent;

vec3 bumped(vec3 normal) {
    vec3 tangent = normalize(world_tangent.xyz - normal * dot(normal, world_tangent.xyz));
    vec3 tilt = texture(normal_map, surface_uv).xyz * 2.0 - 1.0;
    tilt.xy *= material.normal_scale;
    return normalize(mat3(tangent, cross(normal, tangent) * world_tangent.w, normal) * tilt);
}
#endif

float distribution(float n_dot_h, float alpha) {
    float squared = alpha * alpha;
    float denominator = n_dot_h * n_dot_h * (squared - 1.0) + 1.0;
    return squared / (PI * denominator * denominator);
}

float visibility(float n_dot_l, float n_dot_v, float alpha) {
    float squared = alpha * alpha;
    float view = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - squared) + squared);
    float light = n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - squared) + squared);
    return 0.5 / max(view + light, 1e-5);
}

vec3 fresnel(vec3 reflectance, float cosine) {
    return reflectance + (1.0 - reflectance) * pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

vec3 reflected(Surface surface, vec3 to_light) {
    vec3 halfway = normalize(to_light + surface.to_eye);
    float n_dot_l = max(dot(surface.normal, to_light), 0.0);
    float n_dot_v = max(dot(surface.normal, surface.to_eye), 1e-4);
    float n_dot_h = max(dot(surface.normal, halfway), 0.0);
    float v_dot_h = max(dot(surface.to_eye, halfway), 0.0);
    float alpha = surface.roughness * surface.roughness;
    vec3 mirrored = fresnel(surface.reflectance, v_dot_h);
    vec3 result = (1.0 - mirrored) * surface.diffuse / PI
                + mirrored * distribution(n_dot_h, alpha) * visibility(n_dot_l, n_dot_v, alpha);
#if CLEARCOAT
    float coat_alpha = material.clearcoat_roughness * material.clearcoat_roughness;
    float coat = fresnel(vec3(0.04), v_dot_h).x * material.clearcoat;
    float coat_n_dot_h = max(dot(normalize(world_normal), halfway), 0.0);
    result = result * (1.0 - coat) + coat * distribution(coat_n_dot_h, coat_alpha) * 0.25 / max(v_dot_h * v_dot_h, 1e-4);
#endif
    return result * n_dot_l;
}

vec3 punctual(Light light, Surface surface) {
    vec3 offset = light.position - world_position;
    float squared = dot(offset, offset);
    vec3 to_light = offset * inversesqrt(squared);
    float window = clamp(1.0 - pow(squared / (light.range * light.range), 2.0), 0.0, 1.0);
    float cone = smoothstep(light.outer_cosine, light.inner_cosine, dot(light.direction, -to_light));
    return light.color * (window * window * cone / max(squared, 1e-4)) * reflected(surface, to_light);
}

#if SHADOWS
layout(set = 0, binding = 2) uniform sampler2DArrayShadow shadow_map;

float sun_visibility(vec3 normal) {
    float depth = distance(frame.camera_position, world_position);
    int cascade = 0;
    for (int i = 0; i < 3; i++) {
        if (depth > frame.cascade_ends[i]) cascade = i + 1;
    }
    vec4 place = frame.world_to_shadow[cascade] * vec4(world_position + normal * frame.shadow_bias, 1.0);
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0).xy);
    float sum = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 uv = place.xy * 0.5 + 0.5 + vec2(x, y) * texel;
            sum += texture(shadow_map, vec4(uv, float(cascade), place.z));
        }
    }
    return sum / 9.0;
}
#endif

#if ENVIRONMENT
layout(set = 0, binding = 3) uniform samplerCube irradiance_map;
layout(set = 0, binding = 4) uniform samplerCube radiance_map;
layout(set = 0, binding = 5) uniform sampler2D response_table;

vec3 ambient(Surface surface) {
    float n_dot_v = max(dot(surface.normal, surface.to_eye), 1e-4);
    vec2 response = texture(response_table, vec2(n_dot_v, surface.roughness)).xy;
    vec3 direction = reflect(-surface.to_eye, surface.normal);
    vec3 radiance = textureLod(radiance_map, direction, surface.roughness * frame.environment_levels).rgb;
    vec3 single = surface.reflectance * response.x + response.y;
    float lost = 1.0 - response.x - response.y;
    vec3 average = surface.reflectance + (1.0 - surface.reflectance) / 21.0;
    vec3 multiple = lost * single * average / (1.0 - average * lost);
    vec3 irradiance = texture(irradiance_map, surface.normal).rgb;
    return single * radiance + (multiple + surface.diffuse * (1.0 - single - multiple)) * irradiance;
}
#else
vec3 ambient(Surface surface) {
    return surface.diffuse * mix(vec3(0.05), frame.fog_color, surface.normal.y * 0.5 + 0.5);
}
#endif

vec3 tone_mapped(vec3 radiance) {
    vec3 x = radiance * frame.exposure;
    return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
}

void main() {
    vec4 base_color = material.base_color * texture(base_color_map, surface_uv);
    vec3 detail = texture(surface_map, surface_uv).rgb;
    float metallic = material.metallic * detail.b;
    vec3 normal = normalize(gl_FrontFacing ? world_normal : -world_normal);
    Surface surface;
    surface.normal = normal;
#if NORMAL_MAP
    surface.normal = bumped(normal);
#endif
    surface.to_eye = normalize(frame.camera_position - world_position);
    surface.diffuse = base_color.rgb * (1.0 - metallic);
    surface.reflectance = mix(vec3(0.04), base_color.rgb, metallic);
    surface.roughness = clamp(material.roughness * detail.g, 0.045, 1.0);

    vec3 sun = frame.sun_color * reflected(surface, frame.to_sun);
#if SHADOWS
    sun *= sun_visibility(normal);
#endif
    vec3 radiance = sun + material.emission * texture(emission_map, surface_uv).rgb;
    radiance += ambient(surface) * mix(1.0, detail.r, material.occlusion_strength);
    for (int i = 0; i < LIGHTS; i++) radiance += punctual(lights[i], surface);
#if FOG
    float depth = distance(frame.camera_position, world_position);
    radiance = mix(frame.fog_color, radiance, exp(-frame.fog_density * depth));
#endif
#if ALPHA_TEST
    if (base_color.a < material.alpha_cutoff) discard;
#endif
    color = vec4(tone_mapped(radiance), base_color.a);
}
