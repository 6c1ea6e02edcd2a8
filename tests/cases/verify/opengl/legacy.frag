#ifdef GL_ES
precision highp float;
precision highp sampler2D;
precision highp samplerCube;
#endif
uniform sampler2D texture;
uniform samplerCube sky;
varying vec2 uv;
varying vec3 direction;
float round(float value) { return value * 3.0; }
void main() {
    vec4 projected = texture2DProj(texture, vec3(uv, 2.0));
    gl_FragColor = texture2D(texture, uv) + projected * round(uv.x) + textureCube(sky, direction);
    gl_FragColor.a += float(__VERSION__ - 100);
}
