#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "shaders.h"

int main(void) {
    values_Uniforms one = values_Uniforms_initial();
    values_Uniforms_LEVEL_2 two = values_Uniforms_LEVEL_2_initial();
    assert(one.turn[1][0] == 4 && one.turn[2][2] == 9 && one.unset == 0);
    assert(one.level == 1 && one.steps[0].value.y == 0.2f);
    assert(two.level == 2 && two.steps[0].value.y == -1 && two.steps[1].value.z == 0.3f);
    assert(one.flags[0] == 1 && one.flags[1] == 0 && one.flags[2] == 1);
    assert(one.lamps[0].on == 1 && one.lamps[1].on == 0 && one.lamps[1].tint.x == 10);
    assert(one.lamps[1].skew[1][0] == 15 && one.lamps[1].falloff[1].value == 18);
    assert(one.extremes[0] == INFINITY && one.extremes[1] == -INFINITY && isnan(one.extremes[2]));
    assert(one.extremes[3] == 0 && signbit(one.extremes[3]));
    assert(one.far_1[0] == 0.1 && one.far_1[1] == -1e300 && one.wide[1][2] == 6);
    assert(one.mask == UINT32_MAX && one.least[0] == INT32_MIN);
    fwrite(&one, sizeof one, 1, stdout);
    return 0;
}
