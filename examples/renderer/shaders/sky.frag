#version 450
#include "atmosphere.glsl"

layout(set = 1, binding = 0) uniform sampler2D cloud_map;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec4 far_point = frame.clip_to_world * vec4(uv * 2.0 - 1.0, 1.0, 1.0);
    vec3 direction = normalize(far_point.xyz / far_point.w - frame.camera_position);
    float sunward = dot(direction, frame.to_sun);
    vec3 sky = sky_color(direction) + 3.0 * frame.sun_color * smoothstep(0.9996, 0.9998, sunward);

    vec2 overhead = 0.11 * direction.xz / (abs(direction.y) + 0.1) + 0.002 * frame.time;
    float density = textureLod(cloud_map, overhead, 0.0).r;
    float cover = smoothstep(0.48, 0.68, density) * smoothstep(0.01, 0.12, direction.y);
    vec3 lining = mix(vec3(0.42, 0.20, 0.22), 0.14 * frame.sun_color, pow(max(sunward, 0.0), 16.0));
    vec3 cloud = mix(lining, vec3(0.10, 0.07, 0.13), smoothstep(0.52, 0.8, density));
    color = vec4(mix(sky, cloud, 0.85 * cover), 1.0);
}
