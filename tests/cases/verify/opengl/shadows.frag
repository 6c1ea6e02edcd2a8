#version 120
uniform sampler2DShadow depths;
varying vec2 uv;
varying vec3 direction;
void main() {
    gl_FragData[0] = shadow2D(depths, vec3(uv, 0.5));
    gl_FragData[1] = vec4(direction, 1.0);
}
