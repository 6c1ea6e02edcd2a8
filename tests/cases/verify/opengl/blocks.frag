#version 330
struct Frame { vec2 origin; float angle; };
in Extra { float fog; };
in Frame frame;
in Surface { vec4 tint; flat int side; vec2 uv; } surface;
layout(location = 1) out vec4 second;
layout(location = 0) out vec4 first;
void main() {
    first = surface.tint * float(surface.side) + fog;
    second = vec4(surface.uv, frame.origin * frame.angle);
}
