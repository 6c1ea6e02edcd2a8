#include <stdio.h>
#include "shaders.h"
int main(void) {
    n9_odd_spvasm_struct s; s.class_1 = s.pad = 1;
    const char *entry_point = n9_odd_spvasm_spirv_compute[0].entry_point;
    return printf("%d%s%s", s.class_1, N9_ODD_SPVASM_NAME, entry_point) < 0;
}
