struct Light { vec3 at; float range; };
layout(set = 1, binding = 2) uniform Scene { layout(row_major) mat3x4 view; Light lights[2]; } scene;
layout(set = 0, binding = 1) uniform texture2DArray albedo;
layout(set = 0, binding = 2) uniform sampler smooth_;
layout(set = 0, binding = 3) uniform samplerCube unused;
layout(location = 3) flat in uvec2 input_; layout(location = 1) out vec4 color;
void main() { color = texture(sampler2DArray(albedo, smooth_), scene.lights[input_.x].at); }
