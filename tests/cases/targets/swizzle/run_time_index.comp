layout(set = 1, binding = 3) uniform texture2D t[4];
layout(set = 1, binding = 0) uniform sampler s;
layout(binding = 3) uniform samplerCube sky; layout(binding = 1) uniform samplerBuffer unmapped;
layout(binding = 0) buffer B { int i; vec4 v, r[4]; };
void main() {
    r[0] = textureLod(sampler2D(t[i], s), v.xy + 0.01, 0);
    r[1] = textureLod(sky, v.xyz + vec3(0.01, 0.03, 0), 0);
    r[2] = textureGather(sampler2D(t[3 - i], s), v.zw + 0.01, 3); r[3] = texelFetch(unmapped, i);
}
