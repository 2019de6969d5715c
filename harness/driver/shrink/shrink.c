#include "search.h"

#include "cases/data.h"
#include "cases/line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A case with more elements shrinks under its seed first, in case its values stay too many to
// print.
enum { FEW_ELEMENTS = 256, LONGEST_READABLE_LINE = 2000 };

static double work_of(const tw_case *c) {
    return (double)tw_case_elements(c) + tw_case_work(c);
}

bool tw_offer(tw_search *search, tw_case *candidate) {
    tw_error ignored;
    bool adopts = !tw_search_is_over(search) && tw_case_finish(candidate, &ignored) &&
                  tw_case_check_values(candidate, &ignored);
    if (adopts) {
        search->attempts--;
        search->work -= work_of(candidate);
        adopts = search->still_fails(search->context, candidate, &search->broken);
    }
    if (adopts) {
        tw_case_free(&search->best);
        search->best = *candidate;
        search->adopted++;
    } else {
        tw_case_free(candidate);
    }
    return adopts;
}

static void shrink_fully(tw_search *search) {
    size_t before = 0;
    do {
        before = search->adopted;
        tw_shrink_placement(search);
        tw_shrink_shapes(search);
        tw_shrink_parameters(search);
        if (search->adopted == before) {
            tw_shrink_sizes_in_pairs(search);
        }
        if (search->adopted == before) {
            tw_shrink_values(search);
        }
    } while (search->adopted > before && !tw_search_is_over(search));
}

static size_t line_length(const tw_case *c) {
    char *line = tw_case_line(c);
    const size_t length = strlen(line);
    free(line);
    return length;
}

tw_shrink_end tw_shrink(tw_case *c, tw_still_fails *still_fails, void *context,
                        const tw_shrink_limits *limits) {
    const size_t attempts = (size_t)fmin((double)limits->attempts * limits->effort, 1e9);
    tw_search search = {.best = *c,
                        .still_fails = still_fails,
                        .context = context,
                        .attempts = attempts,
                        .work = limits->effort * (1e7 + 40 * work_of(c)),
                        .deadline = limits->deadline};
    bool seeded_is_smallest = false;
    if (tw_case_input_elements(c) > FEW_ELEMENTS && c->values[0] == NULL) {
        search.attempts = attempts / 3;
        shrink_fully(&search);
        seeded_is_smallest = !tw_search_is_over(&search);
        search.work = fmax(search.work, 0) + limits->effort * 60 * work_of(&search.best);
        search.attempts += attempts - attempts / 3;
    }
    tw_case seeded = tw_case_copy(&search.best);
    tw_case_spell_out(&search.best);
    if (tw_case_input_elements(&search.best) > FEW_ELEMENTS) { // it may stay large: make it print
        tw_shrink_parameters(&search);
        tw_flatten_values(&search);
    }
    shrink_fully(&search);
    const bool too_long =
        seeded.values[0] == NULL && (tw_case_input_elements(&search.best) > (size_t)1 << 20 ||
                                     line_length(&search.best) > LONGEST_READABLE_LINE);
    *c = too_long ? seeded : search.best;
    tw_case_free(too_long ? &search.best : &seeded);
    const bool is_smallest = too_long ? seeded_is_smallest : !tw_search_is_over(&search);
    return search.broken ? TW_TEST_BROKE : is_smallest ? TW_SHRUNK : TW_STOPPED_EARLY;
}
