#version 450
struct Bone { mat4x3 pose; float weight; };
layout(binding = 0) uniform Object { Bone bones[8]; vec4 tint; } object;
layout(location = 0) in vec4 position;
layout(location = 1) in ivec2 joints;
layout(location = 0) out Surface { vec4 tint; mat3x2 frame; float ids[2]; } surface;

void main() {
    vec3 moved = object.bones[joints.x & 7].pose * position * object.bones[joints.y & 7].weight;
    gl_Position = vec4(floor(position.xy * 15.9 + moved.xy) / 16.0, 0.5, 1.0);  // where no rasteriser rounds
    surface.tint = object.tint + position;
    surface.frame = mat3x2(moved, position.xyz);
    surface.ids = float[](gl_VertexIndex, gl_InstanceIndex);
}
