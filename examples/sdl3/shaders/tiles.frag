#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Shows the relief, with contour lines from the height map and a haze towards the tile's edge.

layout(constant_id = 0) const float CONTOURS = 8.0;

layout(binding = 2) uniform texture2D heights;
layout(binding = 3) uniform sampler2D relief;
layout(binding = 4) uniform Ink { vec4 color; } ink;
layout(push_constant) uniform Haze { vec3 color; float density; } haze;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    ivec2 last = textureSize(heights, 0) - 1;
    float height = texelFetch(heights, ivec2(uv * vec2(last)), 0).x;
    float line = step(fract(height * CONTOURS), 0.1) * ink.color.a;
    vec3 ground = mix(texture(relief, uv).rgb, ink.color.rgb, line);
    color = vec4(mix(ground, haze.color, haze.density * dot(uv - 0.5, uv - 0.5)), 1.0);
}
