#version 330
in vec2 position;
void main() {
    gl_PointSize = 6.0;
    gl_Position = vec4(position * 0.6, 0.25, 1.0);
}
