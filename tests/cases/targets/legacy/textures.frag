#include "pixel.glsl"
layout(location = 1) out vec4 fetched;
layout(location = 2) out vec4 sizes;
layout(binding = 0) uniform sampler2D maps[2];
layout(binding = 2) uniform samplerCube sky;
layout(binding = 3) uniform sampler1D ramp;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    vec2 uv = (gl_FragCoord.xy + 0.25) / 16.0;
    color = texture(maps[0], uv) + textureProj(maps[1], vec3(uv * 2.0, 2.0)) + texture(ramp, uv.x);
    color += textureLod(sky, vec3(uv, 1.0), 1.0) + textureGrad(maps[0], uv, vec2(0.25, 0), vec2(0, 0.5));
    fetched = texelFetch(maps[0], p & 3, 0) - texelFetch(maps[1], ivec2(p.x & 3, p.y & 1), 1);
    fetched += textureLodOffset(maps[1], uv, 0.0, ivec2(2, -1)) + textureGather(maps[0], uv, 1);
    sizes = vec4(textureSize(maps[1], p.x % 3), textureSize(ramp, 1), textureSize(sky, 0).y);
}
