#version 330 core
struct Light { vec3 colour; bool on; sampler2D cookie; };
uniform float gain = 0.5;
uniform bvec2 masks = bvec2(true, false);
uniform mat2 turn = mat2(1.0, 2.0, 3.0, 4.0);
uniform float weights[2] = float[](0.25, 0.75);
uniform Light lights[2];
uniform sampler2D albedo;
in vec2 uv;
out vec4 colour;
void main() {
    colour = texture(albedo, turn * uv) * gain * weights[1];
    if (masks.x && lights[1].on) colour.rgb += lights[1].colour * texture(lights[1].cookie, uv).rgb;
}
