#ifndef SKINNING_GLSL
#define SKINNING_GLSL
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
layout(set = 0, binding = 5) uniform Skeleton { mat4 bones[64]; };

void skin(inout vec3 position, inout vec3 normal) {
    mat4 pose = bones[joints.x] * weights.x + bones[joints.y] * weights.y
              + bones[joints.z] * weights.z + bones[joints.w] * weights.w;
    position = (pose * vec4(position, 1.0)).xyz;
    normal = mat3(pose) * normal;
}
#endif
