#include <twincheck/neon.h>

tw_status tw_neon_select(const tw_problem *problem, uint32_t features, const tw_kernel **kernel) {
    for (size_t i = 0; i < tw_neon_kernel_count; i++) {
        const tw_kernel *candidate = tw_neon_kernels[i];
        if (candidate->op != problem->op || (candidate->features & ~features) != 0) {
            continue;
        }
        const tw_status status = tw_validate(candidate, problem);
        const bool yields =
            !tw_failed(status) && candidate->yields != NULL && candidate->yields(problem);
        if (status.code != TW_DECLINED && !yields) {
            *kernel = tw_failed(status) ? NULL : candidate;
            return status;
        }
    }
    *kernel = NULL;
    return tw_decline("no kernel takes this problem");
}
