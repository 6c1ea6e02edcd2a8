#version 460
// Each patch has one odd edge. The first few cull it; the nearest half to the others would be wrong.
layout(vertices = 1) out;
const uint LEVELS[] = {
    0x00000000u, 0x80000000u, 0xc0400000u, 0x7fc00000u, 0xffc00000u, 0xff800000u,  // 0, -0, -3, NaNs, -inf
    0x3089705fu, 0x3f800c00u, 0x40000c00u, 0x40400c00u, 0x40800000u, 0x49742400u,  // 1e-9, 1+, 2+, 3+, 4, 1e6
};
void main() {
    gl_TessLevelOuter = float[](1, 2, 3, 1);
    gl_TessLevelOuter[gl_PrimitiveID % 4] = uintBitsToFloat(LEVELS[gl_PrimitiveID]);
    gl_TessLevelInner = float[](INSIDE, 2.0001);
}
