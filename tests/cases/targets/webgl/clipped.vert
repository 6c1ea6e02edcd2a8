out float gl_ClipDistance[1];
void main() {
    vec2 corner = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2) * 2.0 - 1.0;
    gl_Position = vec4(corner, 0.5, 1.0);
    gl_ClipDistance[0] = corner.x;
}
