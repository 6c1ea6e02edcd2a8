#version 460
layout(triangles, equal_spacing, cw) in;
struct Whole { vec2 a; float b[2]; };
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[5]; } gl_in[];
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; };
layout(location = 0) in Point { vec4 hue; mat2 turn; float later; } point[];
layout(location = 4) patch in float each[11];
layout(location = 15) patch in Whole whole;
layout(location = 18) patch in vec4 by_component;
layout(location = 19) patch in int own_instance;
layout(location = 0) out vec4 where;
layout(location = 1) out vec4 of_points;
layout(location = 2) out vec4 of_patch;
layout(location = 3) out vec4 levels;
void main() {
    where = vec4(gl_TessCoord, 100 * own_instance + gl_PrimitiveID);
    gl_Position = of_points = vec4(0);
    gl_PointSize = 3;
    for (int i = 0; i < gl_PatchVerticesIn; i++) {
        float weight = gl_TessCoord[i % 3] * (i + 1);
        gl_Position += weight * gl_in[i].gl_Position;
        of_points += weight * (point[i].hue + vec4(point[i].turn * vec2(1, 3), point[i].later, each[i]));
    }
    of_patch = vec4(whole.a, whole.b[0], whole.b[1]) + 10 * by_component;
    levels = vec4(gl_TessLevelOuter[gl_PrimitiveID % 3], gl_TessLevelInner[0], 0, 0);
    gl_ClipDistance = gl_in[7 + gl_PrimitiveID].gl_ClipDistance;
}
