// The kernel table entry of a variant. The variant defines POOL_TYPE, POOL_MODE and `loops`, and
// POOL_NAN if it takes only one rule for NaN.
#pragma once

#include "element.h"

static const tw_pool_loops loops;

static tw_status validate(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    if (params->mode != POOL_MODE) {
        return tw_decline("the kernel is for another mode");
    }
#ifdef POOL_NAN
    if (params->nan != POOL_NAN) {
        return tw_decline("the kernel is for the other rule for NaN");
    }
#endif
    return params->indices ? tw_decline("the kernel gives no indices") : tw_ok();
}

static tw_status configure(tw_plan *plan, void *state) {
    return tw_pool_configure(plan, state, &loops);
}

// Members of a tw_kernel.
#define VARIANT                                                                                    \
    TW_POOL_KERNEL, .types = TW_TYPE(POOL_TYPE), .validate = validate, .configure = configure
