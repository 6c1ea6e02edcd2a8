#version 450
#if defined(VERTEX)
layout(binding = 0) uniform Camera {
    vec4 position;
} camera; // written
void main() { gl_Position = camera.position; }
#elif defined(FRAGMENT)
layout(binding = 0) uniform Camera {
    ivec4 position;
} camera; // read
layout(location = 0) out vec4 color;
void main() { color = camera.position; }
#endif
