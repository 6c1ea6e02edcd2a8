struct S { float a; vec2 b[2]; };
layout(location = 0) in In { mat3x2 m; S s; flat int id; } g; layout(location = 0) out vec4 color;
void main() {
    color = vec4(g.m * vec3(1, 3, 9), g.s.b[0] + 5 * g.s.b[1] + vec2(g.s.a, g.id));
}
