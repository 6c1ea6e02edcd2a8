#version 460
layout(binding = 0) uniform Scene { mat4 model; mat4 view; float height; } scene;
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec2 map_uv;
layout(location = 1) out ivec4 ids;
void main() {
    gl_Position = scene.model * vec4(position.xy, position.z + 0.1 * gl_InstanceIndex, 1);
    map_uv = uv;
    ids = ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance);
}
