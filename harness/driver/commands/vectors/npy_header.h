// The text at the start of a .npy file: a Python dictionary that describes the array.
#pragma once

#include "base/text.h"

#include <twincheck/tensor.h>

enum { TW_NPY_MAX_RANK = 64 }; // NumPy's own limit

typedef struct tw_npy_header {
    char descr[32]; // such as <f4
    bool fortran_order;
    size_t rank;
    size_t shape[TW_NPY_MAX_RANK];
} tw_npy_header;

bool tw_npy_parse_header(const char *text, tw_npy_header *header, tw_error *error);

// Adds a shape as Python prints a tuple.
void tw_npy_add_shape(tw_text *text, size_t rank, const size_t *shape);
