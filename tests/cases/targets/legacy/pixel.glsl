#version 450
layout(location = 0) out vec4 color;
// Each pixel has a number of its own, from -32 to 31.
#define N (int(gl_FragCoord.x) + 8 * int(gl_FragCoord.y) - 32)
