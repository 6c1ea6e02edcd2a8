#include "pixel.glsl"
layout(location = 1) out vec4 matrices;
layout(location = 2) out vec4 square;
struct Light { vec3 position; uint kind; float cascades[3]; mat3x2 frame; };
layout(binding = 0) uniform Scene {
    float unused;
    Light lights[5];
    layout(row_major) mat4x3 rows;
    layout(row_major) mat3 turned;
    mat2x4 columns;
    float table[2][9];
} scene;
layout(binding = 1) uniform Layer { vec2 shift; } layers[2];
layout(push_constant) uniform Pushed { layout(offset = 16) ivec2 cell; float scales[3]; };

void main() {
    int n = N + 32;
    Light light = scene.lights[n % 5];
    color = vec4(light.position.y + float(light.kind), light.cascades[n % 3], light.frame * light.position);
    color.xy += layers[0].shift - layers[1].shift + vec2(cell) * scales[n % 3] + scene.table[n & 1][n % 9];
    mat2x3 product = scene.rows * scene.columns * 0.5;
    matrices = vec4(vec3(1, 2, 3) * product, (transpose(product) * outerProduct(light.position, vec2(1, 2)))[n & 1]);
    mat3 m = scene.turned + mat3(16.0);
    square = vec4(inverse(m) * transpose(m)[n % 3], determinant(m) / 4096.0 + scene.rows[n & 3][n % 3]);
}
