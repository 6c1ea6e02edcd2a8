#version 450
#pragma stage vertex
const float A = 1.0, B[2] = {1.0, 2.0};
layout(location = 0) out Data {
    vec3 normal;
    float uv; // written
} result;
void main() { result.uv = A; result.normal = vec3(B[0]); }
#pragma stage fragment
layout(location = 0) in Data {
    vec3 normal;
    vec2 uv; // read
} data;
layout(location = 0) out vec4 color;
void main() { color = data.uv.xyxy; }
