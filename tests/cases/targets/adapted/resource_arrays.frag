#version 450
layout(binding = 0) uniform sampler2D maps[3];
layout(binding = 3) uniform Light { vec4 tint; } lights[2];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(0);
    for (int i = 0; i < 3; i++) color += texture(maps[i], uv) * lights[i & 1].tint * float(i + 1);
}
