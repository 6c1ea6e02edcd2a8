layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out;
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; float gl_CullDistance[1]; };
void main() {
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position + vec4(0.5 * gl_InvocationID, 0, 0, 0);
        gl_ClipDistance[0] = gl_in[i].gl_ClipDistance[1];
        gl_ClipDistance[1] = 2 * gl_in[i].gl_ClipDistance[0];
        gl_CullDistance[0] = 0.5 - gl_InvocationID;
        EmitVertex();
    }
}
