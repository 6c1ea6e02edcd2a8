#version 450
layout(binding = 0) buffer Data { int d[8]; };
void main() {
    int most = 0x7ffffffc + d[0];
    for (int up = 0; up < d[1]; up++) d[2] += up;
    for (int down = 9; down >= 0; down -= 2) d[3] ^= down;
    for (int last = most - 1; last <= most; last++) { d[4] ^= last; if (last < 0) break; }
    for (int stride = most - 3; stride < most; stride += 9) { d[5] ^= stride; if (stride < 0) break; }
    for (int twice = most - 1; twice < most; twice++) { d[6] ^= twice; twice = twice < 0 ? most : 0x7fffffff; if (d[7]++ > 3) break; }
}
