#extension GL_EXT_samplerless_texture_functions : require
#extension GL_ARB_sparse_texture2 : require
layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D t;
void main() {
    color = vec4(0); vec4 last = at; int i = 0;
    for (float u = 0.1; i < 4; last = textureLod(t, vec2(u, at.y), 0), u += 0.3, i++) {
        if (at[i] < 0) continue;
        color = color * 2 + last;
    }
}
