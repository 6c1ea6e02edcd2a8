#version 330
in vec3 position;
uniform mat4 transform;
out vec3 place;
flat out ivec2 ids;
void main() {
    place = position;
    ids = ivec2(gl_VertexID, gl_InstanceID);
    gl_Position = transform * vec4(position, 1.0);
}
