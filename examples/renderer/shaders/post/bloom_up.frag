#version 450
// Spreads a level with a tent filter, to be added to the next larger one.

layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    color = vec4(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float weight = float((2 - abs(x)) * (2 - abs(y))) / 16.0;
            color.rgb += weight * texture(source, uv + vec2(x, y) * texel).rgb;
        }
    }
}
