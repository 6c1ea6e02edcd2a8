layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform image2DArray source;
layout(binding = 1, rgba32f) uniform imageCubeArray cubes;
layout(binding = 2, r32i) uniform iimage1D row; layout(binding = 3, r32ui) uniform uimageBuffer words;
void main() {
    ivec3 me = ivec3(gl_LocalInvocationID.xy, 2); int n = int(gl_LocalInvocationIndex);
    imageStore(cubes, ivec3(me.yx, 7 + n), imageLoad(source, me) + imageSize(cubes).z);
    imageStore(row, n, imageLoad(row, n) + imageSize(row));
    imageStore(words, n + 3, uvec4(imageSize(words)));
}
