#version 450
struct Other { vec2 uv; };
vec2 twice(in vec2 uv) { vec2 other = uv; return other * 2.0; }
// out vec2 uv;
#ifdef VERTEX
layout(location = 0) in vec4 position;
#if WIDE == 1
layout(location = 0) out ivec2 uv; // written
#else
layout(location = 0) out vec2 uv;
#endif
void main() { uv.x = int(twice(position.xy).x); gl_Position = position; }
#else
layout(location = 0) in
    vec2 uv; // read
layout(location = 0) out vec4 color;
void main() { color = uv.xyxy; }
#endif
