#version 450
const float SHARED = 0.625;
#if defined(VERTEX)
layout(location = 0) out vec2 uv;
void main() { uv = vec2(SHARED); gl_Position = vec4(0.125); }
#elif defined(FRAGMENT)
layout(location = 0) in vec2 uv;
layout(location = 0) out highp vec4 color;
void main() { color = vec4(uv, SHARED, 0.375); }
#endif
