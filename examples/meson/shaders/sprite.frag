#version 450
#include "tone.glsl"

layout(set = 0, binding = 1) uniform sampler2D albedo;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = texture(albedo, uv);
#if TONED
    color.rgb = tone(color.rgb);
#endif
}
