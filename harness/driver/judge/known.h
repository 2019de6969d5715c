// Known failures: lines of `KERNEL KIND [error<=N] [PREDICATE] -- REASON`. See docs/ci.md.
#pragma once

#include "cases/where.h"
#include "verdict.h"

typedef struct tw_known_entry {
    size_t line;
    char *text; // all but the reason
    char *reason;
    char *kernels;        // shell patterns
    char *kinds;          // separated by commas
    double largest_error; // as a multiple of what is allowed
    tw_where *wheres;     // by op
    bool *has_op;         // whether the op has the predicate's keys
} tw_known_entry;

// All zeros excuses nothing.
typedef struct tw_known {
    tw_known_entry *entries;
    size_t count;
    char *path; // absolute where possible; null unless it was read from a file
} tw_known;

// Free it even if these fail.
bool tw_known_read(tw_known *known, const char *path, tw_error *error);
bool tw_known_add(tw_known *known, const char *line, size_t number, tw_error *error);
void tw_known_free(tw_known *known);

// Whether the entry is about this kernel and this case.
bool tw_known_concerns(const tw_known_entry *entry, const char *kernel, const tw_case *c);
// Whether it excuses a failure of that kind, whose error is that multiple of what is allowed.
bool tw_known_covers(const tw_known_entry *entry, const char *kernel, const tw_case *c,
                     const char *kind, double error);
// Whether any entry does. Null excuses nothing.
bool tw_known_excuses(const tw_known *known, const char *kernel, const tw_case *c, const char *kind,
                      double error);
// The first entry that excuses a verdict's own kind, or null.
const tw_known_entry *tw_known_excuse(const tw_known *known, const char *kernel, const tw_case *c,
                                      const tw_verdict *verdict);

// Adds a kernel's name as a pattern that matches it, and is one word.
void tw_known_add_name(tw_text *out, const char *kernel);

// `patterns` is a comma-separated list of shell patterns.
bool tw_name_matches(const char *patterns, const char *name);
