layout(location = 2) out vec3 color; layout(location = 0, component = 1) out int other;
layout(location = 1) noperspective in vec2 flatly; layout(location = 0) flat in uint n;
void check(int i) { if (i > int(gl_FragCoord.x)) discard; }
void main() {
    for (int i = 0; gl_FragCoord.y < 2.0; i++) check(i);
    color = gl_FragCoord.xyw + float(gl_FrontFacing) + flatly.xyy; other = int(n);
    gl_FragDepth = gl_FragCoord.z / 2;
}
