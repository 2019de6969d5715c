// Reads a vector folder: case.txt, the inputs and the stored outputs.
#pragma once

#include "cases/case.h"

#define TW_CASE_FILE "case.txt"

typedef struct tw_vector {
    tw_case c; // its `values` are the stored inputs
    void *outputs[TW_OUTPUT_LIMIT];
} tw_vector;

// On failure there is nothing to free.
bool tw_vector_read(const char *folder, tw_vector *vector, tw_error *error);
void tw_vector_free(tw_vector *vector);
