#version 330
in vec3 place;
flat in ivec2 ids;
layout(location = 0) out vec4 window;
layout(location = 1) out vec4 rest;
void main() {
    window = gl_FragCoord;
    rest = vec4(dFdy(place.x), gl_FrontFacing, ids);
}
