#ifndef MATH_GLSL
#define MATH_GLSL
const float PI = 3.14159265;

float saturated(float x) { return clamp(x, 0.0, 1.0); }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

mat2 rotation(float angle) {
    float s = sin(angle), c = cos(angle);
    return mat2(c, s, -s, c);
}
#endif
