#version 450
// One direction of a box blur, built once for each radius.

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Blur { vec2 step; } blur;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(0.0);
    for (int tap = -RADIUS; tap <= RADIUS; tap++) {
        color += texture(picture, uv + tap * blur.step) / (2 * RADIUS + 1);
    }
}
