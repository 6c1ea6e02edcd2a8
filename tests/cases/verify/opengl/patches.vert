#version 400
in vec3 position;
out vec3 control;
void main() { control = position; }
