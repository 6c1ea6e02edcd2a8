layout(triangles) in; layout(line_strip, max_vertices = 5) out;
layout(location = 0) in vec4 tint[]; layout(location = 0) out vec4 shade;
void main() {
    for (int i = 0; i < 5; i++) {
        gl_Position = gl_in[i % 3].gl_Position + vec4(0.4 * (i / 3), 0, 0, 0);
        shade = tint[i % 3];
        EmitVertex();
        if (i == 2) EndPrimitive();
    }
}
