#version 330
struct Frame { vec2 origin; float angle; };
in vec3 position;
in vec4 tint;
uniform mat4 transform;
out Surface { vec4 tint; flat int side; vec2 uv; } written;
out Frame frame;
out Extra { float fog; };
void main() {
    written.tint = tint;
    written.side = position.x > 0.0 ? 3 : 5;
    written.uv = position.yx;
    frame = Frame(tint.wz, position.z);
    fog = tint.x * tint.y;
    gl_Position = transform * vec4(position, 1.0);
}
