#include "golden.h"

#include "base/memory.h"
#include "cases/line.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_TITLE = 40, HASH_DIGITS = 12 };

// OP_TYPE_HASH, after as much of the title as an identifier can hold.
static void choose_name(tw_golden *golden) {
    tw_text name = {0};
    for (const char *c = golden->title; c != NULL && *c != '\0' && name.length < LONGEST_TITLE;
         c++) {
        if (name.length == 0 && isdigit((unsigned char)*c)) {
            tw_text_add(&name, "v");
        }
        if (isalnum((unsigned char)*c)) {
            tw_text_add(&name, "%c", tolower(*c));
        } else if (name.length > 0 && name.characters[name.length - 1] != '_') {
            tw_text_add(&name, "_");
        }
    }
    const bool joined = name.length == 0 || name.characters[name.length - 1] == '_';
    const tw_problem *problem = &golden->c->problem;
    snprintf(golden->name, sizeof golden->name, "%s%s%s_%s_%.*s", tw_text_string(&name),
             joined ? "" : "_", problem->op->name, tw_type_names[tw_problem_subject(problem)->type],
             HASH_DIGITS, tw_digest_string(golden->line).hex);
    tw_text_free(&name);
}

// Sets one range, and adds to `also`. What is not judged gets the whole range of its type.
static void set_range(const tw_expected *expected, tw_type type, void **lowest, void **highest,
                      uint8_t *also) {
    const size_t size = tw_type_size(type);
    const bool is_float = tw_type_is_float(type);
    const int32_t top = is_float ? (int32_t)tw_infinity_bits(type) : tw_type_max(type);
    const int32_t bottom = is_float ? -1 - top : tw_type_min(type);
    *lowest = tw_allocate(expected->count, size);
    *highest = tw_allocate(expected->count, size);
    for (size_t i = 0; i < expected->count; i++) {
        const unsigned flags = expected->flags[i];
        const bool anything = (flags & TW_REF_NOT_JUDGED) != 0;
        uint32_t low = tw_ordinal_bits(type, anything ? bottom : expected->low[i]);
        uint32_t high = tw_ordinal_bits(type, anything ? top : expected->high[i]);
        if (!anything && expected->low[i] > expected->high[i]) {
            low = high = tw_quiet_nan_bits(type);
        }
        tw_store_bits(*lowest, size, i, low);
        tw_store_bits(*highest, size, i, high);
        if (also != NULL) {
            also[i] |= (anything || (flags & TW_REF_OR_NAN) != 0 ? TW_ALSO_NAN : 0) |
                       ((flags & TW_OR_ZERO) != 0 ? TW_ALSO_ZERO : 0);
        }
    }
}

static void set_limits(tw_limits *limits, const tw_expectation *expectation, size_t output) {
    const tw_type type = expectation->problem->outputs[output].type;
    const tw_expected *kept = &expectation->outputs[output];
    const tw_expected *flushed = &expectation->flushed[output];
    limits->also = tw_type_is_float(type) ? tw_allocate(kept->count, 1) : NULL;
    set_range(kept, type, &limits->lowest, &limits->highest, limits->also);
    if (flushed->count > 0) {
        set_range(flushed, type, &limits->flushed_lowest, &limits->flushed_highest, limits->also);
    }
}

bool tw_golden_make(tw_golden *golden, const tw_case *c, const char *title, tw_error *error) {
    *golden = (tw_golden){.c = c, .line = tw_case_line(c), .title = title};
    choose_name(golden);
    golden->inputs = tw_make_inputs(c);
    const tw_contract contract = tw_case_contract(c, &(tw_contract){0});
    if (!tw_expect(&golden->expectation, &c->problem, tw_inputs_view(&golden->inputs), &contract,
                   error)) {
        return false;
    }
    for (size_t i = 0; i < TW_OUTPUT_LIMIT && c->problem.outputs[i].rank > 0; i++) {
        set_limits(&golden->limits[i], &golden->expectation, i);
    }
    return true;
}

void tw_golden_free(tw_golden *golden) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_limits *limits = &golden->limits[i];
        free(limits->lowest);
        free(limits->highest);
        free(limits->flushed_lowest);
        free(limits->flushed_highest);
        free(limits->also);
    }
    tw_expectation_free(&golden->expectation);
    tw_inputs_free(&golden->inputs);
    free(golden->line);
}
