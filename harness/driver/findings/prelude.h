// The cases that a process must have run before another one fails.
#pragma once

#include "judge/checker.h"

// All zeros is none.
typedef struct tw_prelude {
    tw_case *cases; // in order
    size_t count;
    bool on_all_kernels; // the state that the failure needs is left by another kernel
} tw_prelude;

static inline bool tw_has_prelude(const tw_prelude *prelude) {
    return prelude->count > 0 || prelude->on_all_kernels;
}

// All that came before `c` in its process, as far as the history goes.
tw_prelude tw_recall_prelude(const tw_history *history, const tw_case *c);

// Like tw_check_one, but in a new process and after the prelude.
bool tw_check_after(tw_checker *checker, const tw_prelude *prelude, const tw_case *c,
                    const char *kernel, bool explains, tw_verdict *verdict, tw_error *error);

// Whether the failure still shows after this prelude. False with `*stops` set ends the search.
typedef bool tw_prelude_test(void *context, const tw_prelude *prelude, bool *stops);

// Drops the cases that the failure can do without.
void tw_trim_prelude(tw_prelude *prelude, tw_prelude_test *still_fails, void *context);

void tw_prelude_free(tw_prelude *prelude);
