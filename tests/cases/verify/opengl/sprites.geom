#version 330
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
uniform mat4 transform;
in float size[];
in Sprite { vec4 tint; } sprites[];
out vec4 tint;
out vec2 corner;
void main() {
    for (int i = 0; i < 4; i++) {
        corner = vec2(i & 1, i >> 1);
        tint = sprites[0].tint;
        gl_Position = transform * (gl_in[0].gl_Position + vec4(corner * size[0], 0.0, 0.0));
        EmitVertex();
    }
}
