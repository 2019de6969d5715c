#include <twincheck/neon.h>

// A null `math` stands for any.
static tw_status pick(const tw_problem *problem, uint32_t features, const tw_math *math,
                      const tw_kernel **kernel) {
    for (size_t i = 0; i < tw_neon_kernel_count; i++) {
        const tw_kernel *candidate = tw_neon_kernels[i];
        if (candidate->op != problem->op || (candidate->features & ~features) != 0 ||
            (math != NULL && candidate->contract.math != *math)) {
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

tw_status tw_neon_select(const tw_problem *problem, uint32_t features, const tw_kernel **kernel) {
    return pick(problem, features, NULL, kernel);
}

tw_status tw_neon_select_math(const tw_problem *problem, uint32_t features, tw_math math,
                              const tw_kernel **kernel) {
    const tw_status status = pick(problem, features, &math, kernel);
    return status.code == TW_DECLINED ? pick(problem, features, NULL, kernel) : status;
}
