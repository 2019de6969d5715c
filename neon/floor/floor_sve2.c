#include "floor.h"

#include "common/map.h"
#include "common/sve.h"

static void span_f32(const void *state, const tw_span *span) {
    (void)state;
    const float *from = (const float *)span->inputs[0];
    float *to = (float *)span->output;
    const svbool_t all = svptrue_b32();
    size_t left = span->groups * TW_GROUP;
    for (; left >= 4 * svcntw(); left -= 4 * svcntw(), from += 4 * svcntw(), to += 4 * svcntw()) {
#define LOAD(n) const svfloat32_t x##n = svld1_vnum(all, from, n);
#define STORE(n) svst1_vnum(all, to, n, svrintm_x(all, x##n));
        TW_FOUR_TIMES(LOAD)
        TW_FOUR_TIMES(STORE)
    }
    for (uint64_t i = 0; i < left; i += svcntw()) {
        const svbool_t inside = svwhilelt_b32(i, (uint64_t)left);
        svst1(inside, to + i, svrintm_x(inside, svld1(inside, from + i)));
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    ((tw_mapping *)state)->span = span_f32;
    return tw_map_configure(plan, state);
}

// NEON moves four registers with one instruction.
static bool yields(const tw_problem *problem) {
    (void)problem;
    return tw_vectors_are_under(512);
}

const tw_kernel tw_floor_f32_sve2 = {
    .name = "floor_f32_sve2",
    .op = &tw_op_floor,
    .types = TW_TYPE(TW_F32),
    .features = TW_CPU_SVE | TW_CPU_SVE2,
    .state_size = sizeof(tw_mapping),
    .configure = configure,
    .run = tw_map_run,
    .yields = yields,
};
