// The part of a report that says what `--explore` did, and its views.
#pragma once

#include "base/record.h"

// How the file of kept cases begins, by which it is known again.
#define TW_KEPT_START "# Cases that reached new code, kept by `twincheck run --explore`.\n"

typedef struct tw_exploration {
    size_t cases, instructions; // beyond those of the plain draws
    tw_strings kept;
} tw_exploration;

extern const tw_schema tw_exploration_schema;

void tw_describe_exploration(tw_text *out, const tw_exploration *exploration);

struct tw_report;
// A file of case lines.
void tw_write_kept(const struct tw_report *report, FILE *stream);
