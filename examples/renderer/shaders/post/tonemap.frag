#version 450
// Adds the bloom, and maps radiance to sRGB.

layout(set = 0, binding = 0) uniform sampler linear_sampler;
layout(set = 0, binding = 1) uniform texture2D scene;
layout(set = 0, binding = 2) uniform texture2D glow;
layout(push_constant) uniform Grade {
    float exposure;
    float glow_strength;
    float vignette;
} grade;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 encode_srgb(vec3 linear) {
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// A 4 by 4 ordered pattern, against bands in the sky.
float dither(uvec2 pixel) {
    uint crossed = pixel.x ^ pixel.y;
    uint rank = (crossed & 1u) << 3 | (pixel.y & 1u) << 2 | crossed & 2u | (pixel.y & 2u) >> 1;
    return (float(rank) - 7.5) / (16.0 * 255.0);
}

void main() {
    vec3 radiance = texture(sampler2D(scene, linear_sampler), uv).rgb
                  + grade.glow_strength * texture(sampler2D(glow, linear_sampler), uv).rgb;
    radiance *= grade.exposure * (1.0 - grade.vignette * dot(uv - 0.5, uv - 0.5));
    vec3 contrasted = pow(max(radiance, 0.0), vec3(1.35));
    color = vec4(encode_srgb(contrasted / (contrasted + 0.6)) + dither(uvec2(gl_FragCoord.xy)), 1.0);
}
