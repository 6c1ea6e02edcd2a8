#extension GL_EXT_mesh_shader : require
layout(location = 0) in Vertex { vec4 shade; float list[2]; } vertex;
layout(location = 3) perprimitiveEXT in vec2 face;
layout(location = 4) perprimitiveEXT flat in int number;
layout(location = 0) out vec4 color;
void main() {
    color = vertex.shade + vec4(vertex.list[0] + 3 * vertex.list[1], face * number, gl_PrimitiveID);
}
