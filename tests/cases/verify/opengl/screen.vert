#version 330
const vec2 corners[3] = vec2[3](vec2(-1.0, -1.0), vec2(3.0, -1.0), vec2(-1.0, 3.0));
out vec2 uv;
void main() {
    uv = corners[gl_VertexID];
    gl_Position = vec4(uv, 0.0, 1.0);
}
