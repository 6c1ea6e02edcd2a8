// Each group of four vertices forms an irregular quadrilateral, at a position of its own.
vec4 corner(int i) {
    vec2 corners[4] = vec2[](vec2(-0.9, -0.85), vec2(-0.8, 0.1), vec2(0.05, 0.2), vec2(-0.1, -0.7));
    return vec4(corners[i % 4] + vec2(0.83, 0.61) * float(i / 4), 0.5, 1);
}
