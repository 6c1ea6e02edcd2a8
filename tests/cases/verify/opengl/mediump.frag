#version 100
#ifdef GL_OES_standard_derivatives
#extension GL_OES_standard_derivatives : enable
#endif
precision mediump float;
uniform sampler2D noise;
varying vec2 uv;
void main() { gl_FragColor = fract(texture2D(noise, uv) * 37.3) + dFdx(uv.x); }
