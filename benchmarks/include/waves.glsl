#ifndef WAVES_GLSL
#define WAVES_GLSL
#include "camera.glsl"
#include "math.glsl"

vec3 gerstner(vec4 wave, vec3 position, inout vec3 normal) {
    float k = 2.0 * PI / wave.w, phase = k * dot(wave.xy, position.xz) - sqrt(9.8 * k) * camera.time;
    normal.xz -= wave.xy * wave.z * cos(phase);
    return vec3(wave.x * cos(phase), sin(phase), wave.y * cos(phase)) * wave.z / k;
}
#endif
