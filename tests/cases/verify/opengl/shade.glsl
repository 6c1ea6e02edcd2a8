#ifndef SHADE
#define SHADE
#ifdef NEVER
#include "missing.glsl"
#endif
vec4 shade(vec3 place) { return vec4(place * GAIN, 1.0); }
#endif
