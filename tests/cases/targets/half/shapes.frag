#version 310 es
precision mediump float;
struct Surface { vec3 colour; float gloss; };
layout(binding = 0) uniform Data { mat3 basis; vec4 given[2]; };
layout(location = 0) in vec4 a;
layout(location = 0) out vec4 color;
const float WEIGHTS[3] = float[](0.25, 0.5, 0.125);
vec2 kept = vec2(0.5, 0.25);

void halve(inout vec2 v, out float total) { v *= 0.5; total = v.x + v.y; }
void exact(inout highp vec2 v) { v += 0.125; }
highp float widened(float x) { return x * 0.5; }
Surface made(vec3 c) { return Surface(c * 0.5, c.x); }

void main() {
    vec2 pair = a.xy * 0.25, shared_with_highp = a.zw * 0.25;
    float total, whole, steps[3];
    halve(pair, total);
    exact(shared_with_highp);
    for (int i = 0; i < 3; i++) steps[i] = WEIGHTS[i] * total;
    mat2 turn = mat2(pair, kept * total);
    kept = transpose(turn) * pair + (turn * turn)[1];
    Surface s = made(basis * vec3(pair, total) * 0.125);
    float part = modf(given[0].x, whole), chosen = 0.3;
    if (chosen == 0.3) chosen = a.x > 100.0 ? total : steps[int(a.y > 100.0) + 1];
    color = vec4(s.colour * s.gloss, widened(chosen) + part + whole) + vec4(kept, shared_with_highp);
}
