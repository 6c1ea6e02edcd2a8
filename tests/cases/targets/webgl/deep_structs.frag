#include "pixel.glsl"
struct A { float x; vec2 y; };
struct B { float before; A a; };
struct C { B b[2]; };
struct D { vec4 before; C c; float after; };
struct E { D d; };
layout(push_constant) uniform Pushed { D d; } pushed;
layout(binding = 0) uniform Block { float first; E e; } block;
E kept;

E doubled(E e, int i) {
    if (i > 1) return e;
    e.d.c.b[i].a.x *= 2.0;
    return e;
}
void bump(inout E e) { e.d.after += 1.0; }
float sum(A a) { return a.x + a.y.y; }

void main() {
    kept = doubled(block.e, n & 3);
    bump(kept);
    color = vec4(pushed.d.c.b[n & 1].a.x, sum(kept.d.c.b[1].a), kept.d.after, block.e.d.c.b[n & 1].before);
}
