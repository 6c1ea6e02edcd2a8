// Places a vertex in the world, for the shadow pass and the lit one alike.
#ifndef OBJECT_GLSL
#define OBJECT_GLSL

layout(push_constant) uniform Object {
    mat4 to_world;
    vec2 uv_scale;
} object;

#if SKINNED
const int MAX_JOINTS = 16;

layout(set = 2, binding = 0) uniform Skin {
    mat4 joints[MAX_JOINTS];
} skin;

layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;
#endif

mat4 vertex_to_world() {
#if SKINNED
    mat4 pose = weights.x * skin.joints[joints.x] + weights.y * skin.joints[joints.y]
              + weights.z * skin.joints[joints.z] + weights.w * skin.joints[joints.w];
    return object.to_world * pose;
#else
    return object.to_world;
#endif
}

#endif
