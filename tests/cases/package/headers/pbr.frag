#version 450
layout(binding = 0) uniform Camera { layout(offset = 64) vec3 eye; } camera;
layout(set = 1, binding = 4) uniform Lights { vec4 colors[LIGHTS]; };
layout(binding = 2) uniform sampler2D albedo;
layout(push_constant) uniform Draw { layout(offset = 12) float fade; };
layout(constant_id = 6) const int TAPS = 1; layout(location = 0) out vec4 color;
void main() { color = texture(albedo, camera.eye.xy) * colors[LIGHTS - 1] * fade * TAPS; }
