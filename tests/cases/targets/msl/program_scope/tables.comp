#version 450
// Each way for a constant to hold a matrix.
struct Bone { float weight; mat3x2 pose[2]; };
const mat2 TURNS[3] = mat2[](mat2(1, 2, 3, 4), mat2(0), mat2(0, 1, -1, 0));
const Bone BONES[2] = Bone[](
    Bone(0.5, mat3x2[](mat3x2(1, 2, 3, 4, 5, 6), mat3x2(7))),
    Bone(2.0, mat3x2[](mat3x2(0), mat3x2(6, 5, 4, 3, 2, 1))));
mat2 never_written;
layout(binding = 0, std430) buffer B { uint i; vec2 v[5]; mat2 copied[3]; Bone bone; };

vec2 posed(Bone b) { return b.pose[i & 1u] * vec3(1, 2, 3) * b.weight; }

void main() {
    v[0] = TURNS[i % 3u] * vec2(1, 10);
    v[1] = TURNS[2][i & 1u];
    v[2] = posed(BONES[i & 1u]) + posed(BONES[1]);
    mat2 changed[3] = TURNS;
    changed[i % 3u][1].x = 9.0;
    v[3] = changed[0][1] + changed[2][1];
    v[4] = vec2(BONES[i & 1u].pose[1][2].y);
    copied = TURNS;
    bone = BONES[0];
    if (i == 12345u) v[0] = never_written[0];
}
