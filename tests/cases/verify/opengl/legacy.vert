attribute vec3 position;
attribute vec2 coordinate;
uniform mat4 transform;
varying vec3 direction;
varying vec2 uv;
void main() {
    uv = coordinate;
    direction = position.zxy;
    gl_Position = transform * vec4(position, 1.0);
}
