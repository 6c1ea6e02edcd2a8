#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform usampler2DArray ids;
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3) uniform sampler2DArrayShadow cascades;
layout(location = 0) out vec4 color[4];
void main() {
    vec2 uv = gl_FragCoord.xy * 0.23 - 0.41;
    color[0] = textureGather(map, uv, 2) + 3.0 * textureGatherOffset(map, uv, ivec2(1, -2));
    color[1] = vec4(textureGather(ids, vec3(uv, 1), 1));
    color[2] = textureGather(shadow, uv, 0.49);
    color[3] = textureGather(cascades, vec3(uv, 1), 0.49);
}
