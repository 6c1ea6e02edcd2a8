#version 450
#include "tone.glsl"

layout(set = 0, binding = 0) uniform sampler2D scene;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(tone(texture(scene, uv).rgb), 1.0);
}
