const float EXPOSURE = 1.5;

vec3 tone(vec3 light) {
    return 1.0 - exp(-EXPOSURE * light);
}
