#version 330 core
// Each instance is one blade: a triangle that shows its front, and one that is folded over.

uniform int blades = 5;
uniform float angle;
uniform vec2 hub = vec2(0.1, 0.15);
uniform vec3 paints[3] = vec3[](vec3(1.0, 0.3, 0.2), vec3(0.2, 0.8, 0.3), vec3(0.3, 0.4, 1.0));

out float reach;
out vec3 paint;

const vec2 CORNERS[6] = vec2[](
    vec2(0.0, 0.0), vec2(0.8, 0.0), vec2(0.4, 0.3),
    vec2(0.0, 0.0), vec2(0.8, 0.0), vec2(0.5, -0.15));

void main() {
    float turn = angle + 6.2831853 * float(gl_InstanceID) / float(blades);
    vec2 corner = CORNERS[gl_VertexID];
    reach = corner.x;
    paint = paints[gl_InstanceID % 3];
    // The depth is below 0, which only OpenGL's range keeps in view.
    gl_Position = vec4(hub + mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * corner, -0.5, 1.0);
}
