#include "pixel.glsl"
layout(location = 1) out vec4 more;
struct Path { vec2 points[6]; float size; };
const float WEIGHTS[7] = float[](1, 2, 4, 8, 16, 32, 64);
float history[3] = float[](5, 6, 7);

float[3] rotated(float a[3]) { return float[](a[1], a[2], a[0]); }
void grow(inout Path path, int at) { path.points[at] += path.size; }

void main() {
    int n = N + 32;
    Path a, b;
    for (int i = 0; i < 6; i++) { a.points[i] = vec2(i, WEIGHTS[i + 1]); }
    a.size = 0.5;
    b = a;
    grow(a, n % 6);
    history = rotated(history);
    color = vec4(a.points[n % 5] - b.points[n % 3], WEIGHTS[n % 7], history[n % 3]);
    float grid[2][3] = float[2][3](history, float[](n, 2, 3));
    grid[n & 1][n % 3] += 10.0;
    mat2 m = mat2(1, 2, 3, 4);
    m[n & 1][n >> 1 & 1] = 9.0;
    more = vec4(grid[1][0], grid[0][n % 3], m[0] + m[1]);
    more[n & 3] += color[n >> 2 & 3];
    Path chosen = n > 20 ? a : b;
    more.x += chosen.points[1].x;
}
