#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) uniform texture2D fetched; layout(binding = 1) uniform texture2D first;
layout(binding = 2) uniform texture2D second; layout(binding = 3) uniform sampler of_second;
layout(binding = 4) uniform sampler of_first; layout(location = 0) out vec4 c;
void main() {
    c = texture(sampler2D(first, of_first), c.xy) + texture(sampler2D(second, of_second), c.xy);
    c += texelFetch(fetched, ivec2(0), 0);
}
