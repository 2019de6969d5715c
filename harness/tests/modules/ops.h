// Ops as a user would define them, which together use all of the interface. MISTAKE plants one.
#pragma once

#include <twincheck/problem.h>

#ifndef MISTAKE
#define MISTAKE NONE
#endif
enum { NONE, OTHER_RANGE, OTHER_RULES, CRASH, UNSET, STRAY_READ, ENDLESS };

typedef struct lookup_params {
    bool counts;
    int32_t shift;
} lookup_params;

static const tw_field lookup_fields[] = {
    {.name = "counts", .kind = TW_FIELD_FLAG, .offset = offsetof(lookup_params, counts)},
    {.name = "signed",
     .kind = TW_FIELD_INT,
     .offset = offsetof(lookup_params, shift),
     .min = -3,
     .max = MISTAKE == OTHER_RANGE ? 4 : 3},
};

// Picks rows of a table, adds a bias and a scaled residual, and passes three more tensors on.
static const tw_op lookup_op = {
    .name = "lookup",
    .types = TW_TYPE(TW_F32),
    .fields = lookup_fields,
    .field_count = TW_COUNT(lookup_fields),
    .params_size = sizeof(lookup_params),
    .inputs = {{.name = "table", .shape = "V, D"},
               {.name = "ids", .shape = "N", .types = TW_TYPE(TW_S32), .range = "0, V-1"},
               {.name = "bias", .shape = "D", .optional = true},
               {.name = "residual", .shape = "N, D"},
               {.name = "gain", .shape = "1"},
               {.name = "tags", .shape = "N, 2", .types = TW_TYPE(TW_OPAQUE)},
               {.name = "seen", .shape = "N", .types = TW_TYPE(TW_U16), .when = "counts"},
               {.name = "steps", .shape = "N", .types = TW_TYPE(TW_S8)}},
    .outputs = {{.name = "rows", .shape = "N, D"},
                {.name = "total", .shape = "N", .types = TW_TYPE(TW_S32), .when = "counts"},
                {.name = "swapped", .shape = "N, 2", .types = TW_TYPE(TW_OPAQUE)},
                {.name = "shifted", .shape = "N", .types = TW_TYPE(TW_S16)}},
};

static tw_status check_rows(const tw_problem *problem, tw_tensor outputs[]) {
    (void)outputs;
    const size_t least = MISTAKE == OTHER_RULES ? 3 : 1;
    return problem->inputs[0].shape[1] >= least ? tw_ok() : tw_invalid("a row is too short");
}

// Any index of a row's maximum is right, and a row with NaN is not judged.
static const tw_op argmax_op = {
    .name = "argmax",
    .types = TW_TYPE(TW_F32),
    .infer = check_rows,
    .inputs = {{.name = "x", .shape = "M, K"}},
    .outputs = {{.name = "index", .shape = "M", .types = TW_TYPE(TW_S32)}},
};

// Copies each row into whole vectors, whose other bytes are padding. It claims that its work grows
// with the cube of a row's length.
static const tw_op widen_op = {
    .name = "widen",
    .types = TW_TYPE(TW_U8),
    .inputs = {{.name = "x", .shape = "M, K"}},
    .outputs = {{.name = "panels", .shape = "M, 16*ceil(K/16)", .types = TW_TYPE(TW_OPAQUE)}},
};
