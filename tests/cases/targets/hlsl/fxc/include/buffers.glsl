layout(local_size_x = 8) in; layout(binding = 0) buffer Data { int n; int d[63]; };
layout(binding = 1) uniform Constants { int u; ivec4 list[3]; };
#define ID int(gl_LocalInvocationIndex)
