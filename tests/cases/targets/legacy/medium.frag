#version 310 es
precision mediump float;
precision mediump int;
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Steps { vec4 steps[4]; };

void main() {
    vec4 sum = tint;
    for (int i = 0; i < 3; i++) { sum += steps[i + 1]; }
    color = sum;
}
