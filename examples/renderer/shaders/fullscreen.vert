#version 450
// One triangle that covers the screen, on the far plane. Draw three vertices, with no buffers.

layout(location = 0) out vec2 uv;

void main() {
    uv = 2.0 * vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);
    gl_Position = vec4(uv * 2.0 - 1.0, 1.0, 1.0);
}
