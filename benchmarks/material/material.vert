#version 450
#include "frame.glsl"

layout(set = 2, binding = 0) uniform Object {
    mat4 to_world;
    mat4 normal_to_world;
    vec4 uv_transform;
} object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 surface_uv;

#if NORMAL_MAP
layout(location = 3) in vec4 tangent;
layout(location = 3) out vec4 world_tangent;
#endif

#if SKINNED
layout(set = 2, binding = 1) uniform Skeleton { mat4 bones[64]; } skeleton;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;
#endif

void main() {
    mat4 to_world = object.to_world;
    mat3 turn = mat3(object.normal_to_world);
#if SKINNED
    mat4 skin = weights.x * skeleton.bones[joints.x] + weights.y * skeleton.bones[joints.y]
              + weights.z * skeleton.bones[joints.z] + weights.w * skeleton.bones[joints.w];
    to_world = to_world * skin;
    turn = turn * mat3(skin);
#endif
    world_position = (to_world * vec4(position, 1.0)).xyz;
    world_normal = normalize(turn * normal);
#if NORMAL_MAP
    world_tangent = vec4(normalize(mat3(to_world) * tangent.xyz), tangent.w);
#endif
    surface_uv = uv * object.uv_transform.xy + object.uv_transform.zw;
    gl_Position = frame.world_to_clip * vec4(world_position, 1.0);
}
