#version 450
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 2) uniform textureCube skies[2];
layout(binding = 3) uniform sampler linear;
layout(binding = 4) uniform isampler2DMS ids;
layout(binding = 5, input_attachment_index = 0) uniform subpassInput below;
layout(location = 0) sample in vec3 at;
layout(location = 1) flat in ivec2 texel;
layout(location = 0) out vec4 color;

vec4 sky(textureCube cube) { return textureGrad(samplerCube(cube, linear), at, dFdx(at), dFdy(at)); }

void main() {
    color = textureProjOffset(albedo, at, ivec2(1, -1), 0.5) + textureGather(albedo, at.xy, 2) + sky(skies[1]);
    color.x += texture(shadows, vec4(at, 0.5)) + float(texelFetch(ids, texel, gl_SampleID).x);
    color.yz += vec2(textureSize(albedo, 1)) + textureQueryLod(albedo, interpolateAtCentroid(at.xy));
    if (!sparseTexelsResidentARB(sparseTextureARB(albedo, at.xy, color))) discard;
    color += subpassLoad(below);
    gl_FragDepth = gl_FragCoord.z;
}
