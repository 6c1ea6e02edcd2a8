layout(triangles, equal_spacing, cw) in; out float gl_ClipDistance[2];
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
void main() {
    int i = int(gl_TessCoord.y + 2 * gl_TessCoord.z);
    gl_Position = gl_in[i].gl_Position; gl_ClipDistance = gl_in[i].gl_ClipDistance;
}
