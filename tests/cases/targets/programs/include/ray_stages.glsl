#extension GL_EXT_ray_tracing : require
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 2) uniform accelerationStructureEXT scene;
#include "put.glsl"
struct Load { vec3 sum; int cursor; }; struct Bump { vec2 at; float more; };
layout(shaderRecordEXT) buffer Record { float first; float rest[3]; } record;
