// Where a case's tensors lie and how the kernel is called. All zeros is the plainest way.
#pragma once

#include "lengths.h"

#include <twincheck/op.h>

enum { TW_MAX_CUTS = 4, TW_MAX_THREADS = 4, TW_MAX_OFFSET = 63 };

// Every case runs twice, with its memory and the registers filled with one byte, then the other.
// The first is a NaN in every float type, the second a large number in every type. Outputs get
// them in reverse, so that an unwritten element differs from one copied out of an input's gap.
static const uint8_t tw_poisons[2] = {0xff, 0x7b};

// TW_OVER_INPUT0 + i stands for input i.
typedef enum tw_in_place {
    TW_APART,
    TW_OVER_INPUT0,
    TW_OVER_LAST_INPUT = TW_INPUT_LIMIT
} tw_in_place;

typedef struct tw_placement {
    size_t offsets[TW_SLOT_COUNT]; // elements from the leading guard page, in the second run
    bool row_guard;
    tw_in_place in_place;
    uint32_t split_count;
    size_t split[2 * TW_MAX_CUTS]; // pairs of an output axis and a position on it
    size_t threads;
    bool warmup;
    tw_length lengths[TW_VECTOR_MODES];
} tw_placement;

// The first TW_SLOT_COUNT fields are the offsets, by slot.
extern const tw_field tw_placement_fields[];
extern const size_t tw_placement_field_count;
// The field among them that gives a mode's length.
const tw_field *tw_length_field(tw_vector_mode mode);

// Whether output 0 may share its memory with that input.
bool tw_can_run_in_place(const tw_problem *problem, size_t input);
// Whether a window says which part of each output to compute: only if they have one shape.
bool tw_can_split(const tw_problem *problem);
