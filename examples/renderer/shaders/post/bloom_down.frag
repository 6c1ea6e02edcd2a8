#version 450
// Halves the picture. The first step of the chain also drops what is too dim to glow.

layout(constant_id = 0) const bool FIRST_STEP = false;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(push_constant) uniform Bloom {
    float threshold;
} bloom;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    const vec2 corners[4] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(-1, 1), vec2(1, 1));
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    vec3 mean = vec3(0.0);
    for (int i = 0; i < corners.length(); i++) {
        mean += 0.25 * texture(source, uv + corners[i] * texel).rgb;
    }
    if (FIRST_STEP) {
        mean *= smoothstep(0.5 * bloom.threshold, 2.0 * bloom.threshold, max(mean.r, max(mean.g, mean.b)));
    }
    color = vec4(mean, 1.0);
}
