#version 450
layout(local_size_x_id = 5) in;
layout(constant_id = 0) const float GAIN = 2.5;
layout(constant_id = 1) const int TAPS = 3;
layout(constant_id = 2) const bool IS_NEGATED = true;
layout(binding = 0) buffer Results { float results[]; };

void main() {
    float taps[TAPS + 1];
    results[0] = IS_NEGATED ? -GAIN : GAIN;
    results[1] = taps.length();
    results[2] = gl_WorkGroupSize.x;
}
