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

static void *add_array(tw_limits *limits, const char *name, tw_type type, const tw_tensor *like) {
    void *data = tw_allocate(tw_tensor_count(like), tw_type_size(type));
    limits->arrays[limits->count++] =
        (tw_limit){name, tw_dense_tensor(type, like->rank, like->shape), data};
    return data;
}

// Adds the two ends of a range. What is not judged gets the whole range of its type.
static void add_range(tw_limits *limits, const char *low_name, const char *high_name,
                      const tw_tensor *like, const tw_expected *expected) {
    const tw_type type = like->type;
    const size_t size = tw_type_size(type);
    const bool is_float = tw_type_is_float(type);
    const int32_t top = is_float ? (int32_t)tw_infinity_bits(type) : tw_type_max(type);
    const int32_t bottom = is_float ? -1 - top : tw_type_min(type);
    void *lowest = add_array(limits, low_name, type, like);
    void *highest = add_array(limits, high_name, type, like);
    for (size_t i = 0; i < expected->count; i++) {
        const bool anything = (expected->flags[i] & TW_REF_NOT_JUDGED) != 0;
        uint32_t low = tw_ordinal_bits(type, anything ? bottom : expected->low[i]);
        uint32_t high = tw_ordinal_bits(type, anything ? top : expected->high[i]);
        if (!anything && expected->low[i] > expected->high[i]) {
            low = high = tw_quiet_nan_bits(type);
        }
        tw_store_bits(lowest, size, i, low);
        tw_store_bits(highest, size, i, high);
    }
}

// `elements` says which each result is for; null means the one in its place.
static void add_to_also(uint8_t *also, const tw_expected *expected, const size_t *elements) {
    for (size_t i = 0; i < expected->count; i++) {
        const unsigned flags = expected->flags[i];
        also[elements != NULL ? elements[i] : i] |=
            ((flags & (TW_REF_NOT_JUDGED | TW_REF_OR_NAN)) != 0 ? TW_ALSO_NAN : 0) |
            ((flags & TW_OR_ZERO) != 0 ? TW_ALSO_ZERO : 0);
    }
}

static void set_limits(tw_limits *limits, const tw_expectation *expectation, size_t output) {
    const tw_tensor *tensor = &expectation->problem->outputs[output];
    const tw_expected *flushed = &expectation->flushed[output];
    const tw_other_answers *others = &expectation->others[output];
    add_range(limits, "lowest", "highest", tensor, &expectation->outputs[output]);
    if (flushed->count > 0) {
        add_range(limits, "flushed_lowest", "flushed_highest", tensor, flushed);
    }
    if (tw_type_is_float(tensor->type)) {
        uint8_t *also = add_array(limits, "also", TW_OPAQUE, tensor);
        add_to_also(also, &expectation->outputs[output], NULL);
        add_to_also(also, flushed, NULL);
        add_to_also(also, &others->expected, others->elements);
    }
    if (others->expected.count > 0) {
        const tw_tensor list = tw_dense_tensor(tensor->type, 1, &others->expected.count);
        add_range(limits, "other_lowest", "other_highest", &list, &others->expected);
        int32_t *elements = add_array(limits, "other_elements", TW_S32, &list);
        for (size_t i = 0; i < others->expected.count; i++) {
            elements[i] = (int32_t)others->elements[i];
        }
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
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (c->problem.outputs[i].rank > 0) {
            set_limits(&golden->limits[i], &golden->expectation, i);
        }
    }
    return true;
}

void tw_golden_free(tw_golden *golden) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        for (size_t array = 0; array < golden->limits[i].count; array++) {
            free(golden->limits[i].arrays[array].data);
        }
    }
    tw_expectation_free(&golden->expectation);
    tw_inputs_free(&golden->inputs);
    free(golden->line);
}
