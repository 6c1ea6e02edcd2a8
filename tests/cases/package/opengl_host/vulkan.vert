#version 450
layout(set = 0, binding = 0) uniform Place { vec2 shift; } place;
layout(location = 5) in vec2 corner;
layout(location = 2) in uint level;
layout(location = 0) out float blue;

void main() {
    blue = float(int(level) + gl_InstanceIndex - 2) / 5.0;
    gl_Position = vec4(corner + place.shift, 0, 1);
}
