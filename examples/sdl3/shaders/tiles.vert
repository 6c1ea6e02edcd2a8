#version 450
// Places one tile for each instance.

struct Tile {
    vec2 center;
    float angle;
    float size;
};

layout(binding = 0) uniform View { vec2 scale; } view;
layout(binding = 1) readonly buffer Layout { Tile tiles[]; } placement;

layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 uv;

void main() {
    Tile tile = placement.tiles[gl_InstanceIndex];
    mat2 turn = mat2(cos(tile.angle), sin(tile.angle), -sin(tile.angle), cos(tile.angle));
    gl_Position = vec4((tile.center + turn * corner * tile.size) * view.scale, 0.0, 1.0);
    uv = corner * 0.5 + 0.5;
}
