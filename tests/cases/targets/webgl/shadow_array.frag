#extension GL_EXT_texture_shadow_lod : require
#include "pixel.glsl"
layout(binding = 0) uniform sampler2DArrayShadow cascades;
void main() {
    // Each pixel covers one texel of level 0.
    vec4 at = vec4(gl_FragCoord.xy / 16.0, 1, 0.5);
    color.x = textureOffset(cascades, at, ivec2(1, -1));
    color.y = textureLod(cascades, at, float(n % 3));
    color.z = texture(cascades, at, float(n % 3));
    color.w = textureOffset(cascades, at, ivec2(1, 0), 1.0);
}
