#version 410
struct Lamp { bool on; vec3 tint; mat2 skew; float falloff[2]; };
uniform bvec3 flags = bvec3(true, false, true);
uniform Lamp lamps[2] = Lamp[](
    Lamp(true, vec3(1, 2, 3), mat2(4, 5, 6, 7), float[](8, 9)),
    Lamp(false, vec3(10, 11, 12), mat2(13, 14, 15, 16), float[](17, 18)));
uniform vec4 extremes = vec4(1.0 / 0.0, -1.0 / 0.0, 0.0 / 0.0, -0.0);
uniform dvec3 far = dvec3(0.1lf, -1e300lf, 3);
uniform dmat2x3 wide = dmat2x3(1, 2, 3, 4, 5, 6);
uniform uint mask = 0xFFFFFFFFu;
uniform ivec2 least = ivec2(-2147483647 - 1, -1);
out vec4 color;
void main() {
    color = extremes + vec4(vec3(flags) + lamps[1].tint + vec3(far + wide[1]), float(mask) + float(least.y));
}
