// Outer products in streaming mode: see outer_products.S. All the rest is NEON, outside that mode,
// so the kernel needs neither SVE nor FA64.
#include "weighted.h"
#include "wide.h"

#include "common/sme2.h"

tw_wide_multiply tw_outer_products_f32, tw_outer_products_s8;

static tw_status configure(tw_plan *plan, void *state) {
    const tw_wide_method method = {tw_streaming_lanes(), true, tw_outer_products_f32,
                                   tw_outer_products_s8};
    return tw_wide_configure(plan, state, &method);
}

// A few rows leave most of each outer product empty.
static bool yields(const tw_problem *problem) {
    const size_t *weights = problem->inputs[1].shape;
    return tw_streaming_lanes() < 8 || problem->inputs[0].shape[0] < 8 || weights[0] < 64 ||
           weights[1] < 64;
}

const tw_kernel tw_fully_connected_sme2 = {
    .name = "fully_connected_sme2",
    TW_WIDE_KERNEL,
    .features = TW_CPU_SME | TW_CPU_SME2,
    .configure = configure,
    .yields = yields,
};
