#include "check.h"

int main(void) {
    int failures = tw_test_tensors();
    failures += tw_test_windows();
    failures += tw_test_fields();
    failures += tw_test_shapes();
    failures += tw_test_problems();
    failures += tw_test_ops();
    failures += tw_test_rules();
    failures += tw_test_kernels();
    return failures != 0;
}
