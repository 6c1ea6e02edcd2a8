#include "pixel.glsl"
layout(location = 1) out vec4 hyperbolic;
layout(location = 2) out vec4 others;
layout(binding = 0) uniform Values { float one; };

void main() {
    float x = float(N) / 4.0, whole, part = modf(x, whole);
    color = vec4(roundEven(x), trunc(x), part + 10.0 * whole, ldexp(x, N % 4));
    hyperbolic = vec4(sinh(x / 2.0), cosh(x / 2.0), tanh(x * 20.0), asinh(x));
    float infinite = (abs(one) + 1.0) / max(x, 0.0);
    others = vec4(isinf(infinite), isnan(infinite - 3.0 / max(x, 0.0)), mix(vec2(x), vec2(one), bvec2(x > 0.0, x < 2.0)));
    others.zw += vec2(dFdx(x), fwidth(x));
}
