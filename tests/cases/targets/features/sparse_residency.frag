#extension GL_EXT_samplerless_texture_functions : require
#extension GL_ARB_sparse_texture2 : require
layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D t;
void main() {
    vec4 sampled, fetched;
    bool resident = sparseTexelsResidentARB(sparseTextureARB(t, at.xy, sampled));
    int code = sparseTexelFetchARB(t, ivec2(gl_FragCoord.xy) / 4, 1, fetched);
    resident = resident && sparseTexelsResidentARB(code);
    color = resident ? sampled + fetched : vec4(-9);
}
