#version 450
layout(location = 0) in vec3 position;
layout(location = 2) in vec2 coordinate;
layout(binding = 0) uniform Scene { mat4 transform; vec4 tint; } scene;
layout(location = 0) out vec2 uv;
layout(location = 1) flat out ivec2 ids;
void main() {
    uv = coordinate;
    ids = ivec2(gl_VertexIndex, gl_InstanceIndex);
    gl_Position = scene.transform * vec4(position, 1.0);
}
