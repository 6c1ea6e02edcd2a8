#version 450
#pragma parameter GAIN "Gain" 1.0 0.0 2.0 0.1
const float SHARED = 0.625;
/* This starts no section:
#pragma stage geometry
*/
#pragma stage vertex
layout(location = 0) out vec2 uv;
void main() { uv = vec2(SHARED); gl_Position = vec4(0.125); }

#pragma stage fragment // with a remark
layout(location = 0) in vec2 uv;
layout(location = 0) out highp vec4 color;
void main() { color = vec4(uv, SHARED, 0.375); }
