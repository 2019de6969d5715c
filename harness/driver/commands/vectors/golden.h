// A golden vector: a case with its data, and limits that judge an output without twincheck.
// See docs/vectors.md.
#pragma once

#include "cases/data.h"
#include "judge/expectation.h"
#include "set.h"

enum { TW_VECTOR_FORMAT = 1 };

// What is acceptable beside the values from lowest to highest.
enum { TW_ALSO_NAN = 1 << 0, TW_ALSO_ZERO = 1 << 1 };

// One of the arrays that say which stored values of an output are acceptable. Floats are ordered as
// by tw_ordinal.
typedef struct tw_limit {
    const char *name; // of its file, and of its member in C
    tw_tensor tensor;
    void *data;
} tw_limit;

typedef struct tw_limits {
    tw_limit arrays[8];
    size_t count;
} tw_limits;

typedef struct tw_golden {
    const tw_case *c;
    char *line;
    const char *title; // the user's name for the vector, or null
    char name[96];     // a C identifier, unique to the line and the title
    tw_inputs inputs;
    tw_expectation expectation;
    tw_limits limits[TW_OUTPUT_LIMIT];
} tw_golden;

// Call tw_golden_free whatever the result.
bool tw_golden_make(tw_golden *golden, const tw_case *c, const char *title, tw_error *error);
void tw_golden_free(tw_golden *golden);

// A way to write vectors.
typedef struct tw_golden_format {
    const char *name;
    const char *suffix; // of an entry in the set
    // Adds the files of an entry that has been begun.
    bool (*write)(tw_set *set, const tw_golden *golden, tw_error *error);
    // Optional: an entry that lists the others, and is written last.
    const char *index;
    tw_file_writer *write_index; // its context is the set
} tw_golden_format;

extern const tw_golden_format tw_npy_format;
extern const tw_golden_format tw_c_format;
