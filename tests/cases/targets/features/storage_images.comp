layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform image2DArray source;
layout(binding = 1, rgba16f) uniform imageCube cube;
layout(binding = 2, r32i) uniform iimage1D counts; layout(binding = 3, r32ui) uniform uimageBuffer words;
void main() {
    ivec3 me = ivec3(gl_LocalInvocationID.xy, 2);
    imageStore(cube, me.yxz, round(imageLoad(source, me) * 255) + imageSize(source).z);
    imageAtomicAdd(counts, me.x, me.y - 5); imageAtomicMax(words, me.y, uint(me.x) << 30);
}
