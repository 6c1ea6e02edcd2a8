#version 110
uniform sampler2D texture;
uniform float sample, flat;
varying vec2 layout;
float inverse(float uint) { return 1.0 / uint; }
void main() {
    gl_FragData[1] = texture2D(texture, layout) * inverse(sample) + flat;
}
