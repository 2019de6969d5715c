#include "generate.h"

#include "cases/module.h"
#include "output.h"
#include "placement.h"

enum { MAX_ATTEMPTS = 3000 };

// Slow cases come at fixed intervals, so that no run lacks them by bad luck. The intervals are
// prime, since cases also take turns among the kernels' constraints.
enum { LARGE_PERIOD = 199, FIRST_LARGE = 120, LARGE_ATTEMPTS = 8 };

// Sweeps are slow. Every 2,000 cases would hold enough for each function and type if they kept
// their first pace; after the first 2,000 they come round forty times more rarely.
static int sweep_number(size_t index) {
    enum { SWEEPS = 40, EARLY_PERIOD = 47, LATE_PERIOD = 1999 };
    const size_t period = index < LATE_PERIOD ? EARLY_PERIOD : LATE_PERIOD;
    return index % period == period - 1 ? (int)(index / period % SWEEPS) : -1;
}

// Past the lengths at which 8-bit sums overflow 16 bits, half precision stops counting, and so on.
static size_t long_sum_terms(size_t index) {
    enum { PERIOD = 19 };
    static const size_t terms[] = {300, 66000, 4200, 1100, 17000, 2100, 8300};
    return index % PERIOD == PERIOD - 1 ? terms[index / PERIOD % TW_COUNT(terms)] : 0;
}

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0;
    for (; *name != '\0'; name++) {
        hash = hash * 131 + (unsigned char)*name;
    }
    return hash;
}

static bool attempt(tw_draw *draw, tw_error *error) {
    tw_draw_state *state = draw->state;
    tw_case *c = state->c;
    const tw_op *op = c->problem.op;
    state->choice = tw_random_bits(&state->random);
    c->seed = tw_between(draw, 1, 999999);
    tw_case_subject(c)->type = tw_draw_type(draw, op->types);
    tw_pin(draw);
    const tw_generator *generator = tw_generator_of(op);
    tw_blame_crashes_on(op, "generator");
    (generator->draw != NULL ? generator->draw : tw_draw_from_description)(draw);
    tw_blame_crashes_on(op, NULL);
    tw_pin(draw);
    if (!tw_draw_output(draw, error)) {
        return false;
    }
    tw_draw_placement(draw);
    tw_pin(draw);
    return tw_case_finish(c, error) &&
           (tw_where_matches(state->where, c) || TW_FAIL(error, "none that was drawn meets them"));
}

bool tw_generate(const tw_op *op, uint64_t seed, size_t index, const tw_where *where, tw_case *c,
                 tw_error *error) {
    tw_random random = tw_random_stream(tw_random_stream(seed, hash_name(op->name)).state, index);
    for (size_t attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
        *c = tw_new_case(op);
        tw_draw_state state = {.random = {tw_random_bits(&random)}, .c = c, .where = where};
        tw_draw draw = {.problem = &c->problem,
                        .patterns = c->patterns,
                        .present = c->present,
                        .state = &state,
                        .sweep = attempts == 0 ? sweep_number(index) : -1,
                        .large = index % LARGE_PERIOD == FIRST_LARGE && attempts < LARGE_ATTEMPTS,
                        .long_sum = attempts < LARGE_ATTEMPTS ? long_sum_terms(index) : 0,
                        .fit_percent = 40};
        if (attempt(&draw, error)) {
            return true;
        }
        tw_case_free(c);
    }
    return TW_FAIL_IN(error, "found no valid %s case within the constraints", op->name);
}
