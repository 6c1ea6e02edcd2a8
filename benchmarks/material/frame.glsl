layout(set = 0, binding = 0) uniform Frame {
    mat4 world_to_clip;
    mat4 world_to_shadow[4];
    vec4 cascade_ends;
    vec3 camera_position;
    float exposure;
    vec3 to_sun;
    float shadow_bias;
    vec3 sun_color;
    float environment_levels;
    vec3 fog_color;
    float fog_density;
} frame;
