#include "generate.h"

#include "base/smaller.h"
#include "cases/module.h"
#include "lanes.h"
#include "output.h"
#include "placement.h"
#include "protocol/far.h"

enum { MAX_ATTEMPTS = 3000 };

// More work than this is drawn only where the constraints seem to leave no choice.
enum { SLOW_WORK = 1 << 24, QUICK_ATTEMPTS = 100 };

// The cases of a default run meet every kind of slow case. After them those come more rarely.
enum { FIRST_CASES = 2000, RARER = 8 };

// Slow cases come at fixed intervals, so that no run lacks them by bad luck. The intervals are
// prime, since cases also take turns among the kernels' constraints.
enum { LARGE_PERIOD = 199, FIRST_LARGE = 120, LARGE_ATTEMPTS = 8, LAYER_ATTEMPTS = 24 };

// Sweeps are slow. Every 2,000 cases would hold enough for each function and type if they kept
// their first pace; after the first 2,000 they come round far more rarely.
static int sweep_number(size_t index) {
    enum { SWEEPS = 11 * TW_SWEPT_TYPES, EARLY_PERIOD = 31, LATE_PERIOD = 1999 };
    const size_t period = index < LATE_PERIOD ? EARLY_PERIOD : LATE_PERIOD;
    const bool is_due =
        index % period == period - 1 && (period == LATE_PERIOD || index / period < SWEEPS);
    return is_due ? (int)(index / period % SWEEPS) : -1;
}

// Past the lengths at which 8-bit sums overflow 16 bits, half precision stops counting, and so on.
// A short run cannot wait for the deepest, so at first every other one is.
static size_t long_sum_terms(size_t index) {
    enum { PERIOD = 19, DEEPEST = 66000, EARLY_SUMS = 16 };
    static const size_t terms[] = {300, 4200, 1100, 17000, 2100, 8300, DEEPEST};
    const size_t number = index / PERIOD;
    if (index % PERIOD != PERIOD - 1) {
        return 0;
    }
    if (number < EARLY_SUMS) {
        return number % 2 == 1 ? DEEPEST : terms[number / 2 % TW_COUNT(terms)];
    }
    return terms[number % TW_COUNT(terms)];
}

// Each stretch of cases holds one layer, at no fixed place, lest one kernel's turns meet them all.
static size_t layers_before(const tw_op *op, size_t index) {
    enum { USUAL_LAYERS = 24, MOST_LAYERS = FIRST_CASES / 3 };
    const size_t wanted = tw_generator_of(op)->layers;
    const size_t period =
        FIRST_CASES / (wanted > 0 ? tw_smaller(wanted, MOST_LAYERS) : USUAL_LAYERS);
    const size_t early = FIRST_CASES / period;
    const bool is_late = index >= early * period;
    const size_t length = is_late ? RARER * period : period;
    const size_t position = is_late ? index - early * period : index;
    tw_random random = {(is_late ? early : 0) + position / length};
    const size_t stretch = (size_t)random.state;
    return stretch + (position % length > tw_random_below(&random, (uint32_t)length));
}

static size_t layer_work(size_t number) {
    return number % 7 == 3 ? 1 << 20 : 1 << 18;
}

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0;
    for (; *name != '\0'; name++) {
        hash = hash * 131 + (unsigned char)*name;
    }
    return hash;
}

static tw_type take_turn_of_type(tw_draw *draw, uint32_t types) {
    return tw_nth_type(types, tw_take_turn(draw, (size_t)__builtin_popcount(types)));
}

// Draws what all ops draw alike.
static bool complete(tw_draw *draw, bool measures, tw_error *error) {
    tw_draw_state *state = draw->state;
    if (!tw_draw_output(draw, measures, error)) {
        return false;
    }
    state->random = tw_random_stream(~state->choice, 0); // the same whether it has measured or not
    tw_draw_placement(draw);
    tw_pin(draw);
    return tw_case_finish(state->c, error) &&
           (tw_where_matches(state->where, state->c) ||
            TW_FAIL(error, "none that was drawn meets them")) &&
           (tw_fits_memory(draw->problem, state->where->memory) ||
            TW_FAIL(error, "none that was drawn fits the runner's memory"));
}

// Finds out on a copy whether a layer meets the predicate, before the reference is spent on it.
static bool rehearse(const tw_draw *draw, tw_error *error) {
    tw_case c = tw_case_copy(draw->state->c);
    tw_draw_state state = *draw->state;
    tw_draw copy = *draw;
    state.c = &c;
    copy.state = &state;
    copy.problem = &c.problem;
    const bool meets = complete(&copy, false, error);
    tw_case_free(&c);
    return meets;
}

// Only an op's own `work` can tell that its reference takes far more than a step for each term.
static bool is_too_slow(const tw_draw *draw) {
    const tw_op *op = draw->problem->op;
    if (tw_module_of(op) == NULL || tw_reference_of(op)->work == NULL) {
        return false;
    }
    tw_case copy;
    const bool is_slow = tw_finish_copy(draw, &copy) && tw_case_work(&copy) > SLOW_WORK;
    tw_case_free(&copy);
    return is_slow;
}

static bool attempt(tw_draw *draw, bool avoids_slow, tw_error *error) {
    tw_draw_state *state = draw->state;
    tw_case *c = state->c;
    const tw_op *op = c->problem.op;
    state->choice = tw_random_bits(&state->random);
    c->seed = tw_between(draw, 1, 999999);
    tw_case_subject(c)->type =
        draw->layer > 0 ? take_turn_of_type(draw, op->types) : tw_draw_type(draw, op->types);
    tw_pin(draw);
    draw->long_sum = tw_terms_for_lanes(draw);
    const tw_generator *generator = tw_generator_of(op);
    tw_blame_crashes_on(op, "generator");
    (generator->draw != NULL ? generator->draw : tw_draw_from_description)(draw);
    tw_blame_crashes_on(op, NULL);
    tw_pin(draw);
    tw_draw_beside_lanes(draw);
    if (avoids_slow && is_too_slow(draw)) {
        return false;
    }
    const bool rehearses = draw->layer > 0 && (state->where->count > 0 || state->where->memory > 0);
    return (!rehearses || rehearse(draw, error)) && complete(draw, true, error);
}

// A buffer that keeps the size of a process's first case shows only if a later case outgrows it.
static bool is_too_long_to_come_first(const tw_case *c) {
    const tw_tensor *subject = tw_problem_subject(&c->problem);
    bool too_long = false;
    for (uint32_t axis = 0; axis < subject->rank; axis++) {
        too_long |= subject->shape[axis] > 1024;
    }
    return too_long;
}

bool tw_generate(const tw_op *op, uint64_t seed, size_t index, const tw_where *where, tw_case *c,
                 tw_error *error) {
    const uint64_t op_seed = tw_random_stream(seed, hash_name(op->name)).state;
    tw_random random = tw_random_stream(op_seed, index);
    const size_t layer = layers_before(op, index);
    const bool is_layers_turn = layers_before(op, index + 1) > layer;
    const size_t other = index - layer; // the other cases are counted apart
    const bool is_lean =
        !is_layers_turn && index >= FIRST_CASES && tw_random_below(&random, RARER) > 0;
    for (size_t attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
        *c = tw_new_case(op);
        tw_draw_state state = {.random = {tw_random_bits(&random)},
                               .c = c,
                               .where = where,
                               .turns = {op_seed + attempts, layer},
                               .is_lean = is_lean && attempts < LARGE_ATTEMPTS};
        tw_draw draw = {.problem = &c->problem,
                        .patterns = c->patterns,
                        .present = c->present,
                        .state = &state,
                        .sweep = -1,
                        .fit_percent = 40};
        if (is_layers_turn) {
            draw.layer = attempts < LAYER_ATTEMPTS ? layer_work(layer) : 0;
        } else if (attempts < LARGE_ATTEMPTS) {
            draw.sweep = attempts == 0 ? sweep_number(other) : -1;
            draw.large = !is_lean && other % LARGE_PERIOD == FIRST_LARGE;
            draw.long_sum = is_lean ? 0 : long_sum_terms(other);
        }
        const bool is_first = index == 0 && attempts < LARGE_ATTEMPTS;
        if (attempt(&draw, attempts < QUICK_ATTEMPTS, error) &&
            !(is_first && is_too_long_to_come_first(c))) {
            return true;
        }
        tw_case_free(c);
    }
    return TW_FAIL_IN(error, "found no valid %s case within the constraints", op->name);
}
