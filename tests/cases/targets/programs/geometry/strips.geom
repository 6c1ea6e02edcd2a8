layout(points, invocations = 3) in; layout(triangle_strip, max_vertices = 8) out;
layout(location = 0) in vec4 tint[]; layout(location = 0) out vec4 shade;
void put(vec2 offset) {
    gl_Position = gl_in[0].gl_Position + vec4(offset + 0.21 * gl_InvocationID, 0, 0);
    shade = tint[0] + offset.xyxy;
    gl_Layer = gl_InvocationID & 1;
    gl_PrimitiveID = 10 * gl_PrimitiveIDIn + gl_InvocationID;
    EmitVertex();
}
void main() {
    for (int i = 0; i < 4; i++) put(0.3 * vec2(i >> 1, i & 1));
    EndPrimitive();
    if (gl_InvocationID == 2) return;
    for (int i = 0; i < 3; i++)
        put(vec2(0.45, 0.37) + 0.2 * (gl_InvocationID == 0 ? vec2(i >> 1, i & 1)
        : vec2(i & 1, i >> 1)));
}
