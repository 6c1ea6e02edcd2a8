layout(points) in; layout(points, max_vertices = 5) out;
layout(location = 0) in vec4 tint[];
layout(location = 0, stream = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 shade;
layout(location = 1, stream = 2, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 24) out Second {
    vec2 a; float b;
} second;
void main() {
    for (int i = 0; i < 3; i++) {
        second.a = tint[0].xz; second.b = i;
        EmitStreamVertex(2); EndStreamPrimitive(2);
        gl_Position = gl_in[0].gl_Position + vec4(0.2 * i, 0, 0, 0); shade = tint[0] + i;
        if (i != 1) { EmitStreamVertex(0); EndStreamPrimitive(0); }
    }
}
