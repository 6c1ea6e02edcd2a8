#include "include/buffers.glsl"
shared int count; void main() { count = n; d[ID] = count; barrier(); d[8] = count + d[3]; }
