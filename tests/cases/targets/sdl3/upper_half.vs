#version 330
// Each instance covers the half of the picture in which y is positive.
flat out float instance;

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 9 : -1, gl_VertexID == 2 ? 9 : 0, -0.5, 1);
    instance = float(gl_InstanceID);
}
