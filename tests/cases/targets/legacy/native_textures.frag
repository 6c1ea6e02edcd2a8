#include "pixel.glsl"
layout(binding = 0) uniform sampler3D volume;
layout(binding = 1) uniform sampler2DShadow shadow;

void main() {
    vec2 uv = (gl_FragCoord.xy + 0.25) / 16.0;
    color = texture(volume, vec3(uv, 0.3)) + texture(shadow, vec3(uv, 0.5));
    gl_FragDepth = uv.x;
}
