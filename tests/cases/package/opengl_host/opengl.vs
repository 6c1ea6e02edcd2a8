#version 330
uniform Place { vec2 shift; };
in uint level;
in vec2 corner;
out float blue;

void main() {
    blue = float(level) / 5.0;
    gl_Position = vec4(corner + shift, 0, 1);
}
