// Set 0: what is the same for every draw of a frame.
#ifndef FRAME_GLSL
#define FRAME_GLSL

layout(set = 0, binding = 0) uniform Frame {
    mat4 world_to_clip;
    mat4 clip_to_world;
    mat4 world_to_shadow;
    vec3 camera_position;
    float time;
    vec3 camera_right;
    float fog_density;
    vec3 camera_up;
    vec3 to_sun;
    vec3 sun_color;
} frame;

#endif
