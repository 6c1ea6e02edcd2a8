#version 330
in vec3 position;
in vec4 tint;
out Sprite { vec4 tint; } sprite;
out float size;
void main() {
    sprite.tint = tint;
    size = 0.3 + 0.1 * tint.x;
    gl_Position = vec4(position, 1.0);
}
