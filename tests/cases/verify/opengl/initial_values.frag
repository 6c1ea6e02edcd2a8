#version 330
struct Band { vec2 range; int count; };
uniform float gain = 1.5;
uniform vec3 unset;
uniform bool inverts = true;
uniform mat2 turn = mat2(0.25, 0.5, 0.75, 1.0);
uniform float taps[2] = float[2](0.125, 3.0);
uniform Band bands[2] = Band[2](Band(vec2(1.0, 2.0), -3), Band(vec2(4.0, 5.0), 6));
in vec2 uv;
out vec4 colour;
void main() {
    colour = vec4(turn * uv * gain, taps[0], taps[1]) + vec4(unset, inverts);
    colour += vec4(bands[0].range * bands[1].count, bands[1].range * bands[0].count);
}
