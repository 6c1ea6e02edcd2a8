#version 450
#extension GL_EXT_scalar_block_layout : require
struct Light { vec3 at; float range; vec2 cone; };
layout(binding = 1, LAYOUT) readonly buffer Scene {
    float first; vec3 v; uint flag; mat3 m; layout(row_major) mat2x3 rows; float list[2][3]; Light lights[2];
    ivec2 last; Light more[];
} s;
layout(binding = 0) buffer Data { float r[10]; };
void main() {
    r = float[](s.first, s.v.z, s.flag, s.m[2][1], s.rows[1][2], s.list[1][2], s.lights[1].cone.y,
                s.lights[1].at.x, s.last.y, s.more[1].range);
}
