layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
struct S { float a; vec2 b[2]; };
layout(location = 0) in In { mat2x3 m; S s; flat int id; } v[];
layout(location = 6) in float list[][3];
layout(location = 0) out Out { mat3x2 m; S s; flat int id; } g;
float sum(float all[3][3], int i) { return all[i][0] + 2 * all[2 - i][1] + 3 * all[1][i]; }
void main() {
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        g.m = transpose(v[i].m); g.s = v[(i + 1) % 3].s; g.s.b[i & 1].y += sum(list, i);
        g.id = v[2].id + 5;
        EmitVertex();
    }
}
