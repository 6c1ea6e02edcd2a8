#version 430
layout(local_size_x = 4) in;
layout(std430) buffer Sums { float sums[]; };
layout(std430, binding = 2) readonly buffer Terms { vec2 terms[4]; };
layout(rgba32f) writeonly uniform image2D picture;
uniform sampler2D weights;
uniform float bias = 0.75;
uniform bool doubles;
void main() {
    int at = int(gl_LocalInvocationIndex);
    sums[at] = terms[at].y * (doubles ? 2.0 : 1.0) + bias;
    imageStore(picture, ivec2(at, 1), texelFetch(weights, ivec2(at, 2), 0));
}
