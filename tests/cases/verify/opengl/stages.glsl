#version 330
#extension GL_GOOGLE_include_directive : require
#include "shade.glsl"
#pragma stage vertex
in vec3 position;
out vec3 place;
void main() {
    place = position;
    gl_Position = vec4(position, 1.0);
}
#pragma stage fragment
#include "shade.glsl"
in vec3 place;
out vec4 colour;
void main() { colour = shade(place); }
