#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2DArray t; layout(binding = 1) uniform sampler2DShadow depth;
void main() {
    int a = sparseTextureClampARB(t, at.xyz, 1, color), b = sparseTextureGatherARB(t, at.xyz, color, 2);
    int c = sparseTextureARB(depth, at.xyz, color.x);
    if (!sparseTexelsResidentARB(a) || sparseTexelsResidentARB(b) != sparseTexelsResidentARB(c)) discard;
}
