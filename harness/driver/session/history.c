#include "history.h"

#include "base/memory.h"

#include <stdlib.h>

enum { LATEST_CASES = 256, EARLY_CASES = 8, MOST_SPELLED_ELEMENTS = 1 << 16 };

void tw_history_start_process(tw_history *history) {
    history->process++;
    free(history->runs);
    history->runs = NULL;
}

static void forget(tw_past_case *past) {
    tw_case_free(&past->c);
    free(past);
}

// Early cases stay for as long as any of the latest is from their process.
static void clear_out(tw_history *history) {
    const size_t first_latest = history->count - history->latest;
    size_t kept = 0;
    for (size_t i = 0; i < history->count; i++) {
        tw_past_case *past = history->cases[i];
        if (i >= first_latest ||
            (past->is_early && past->process == history->cases[first_latest]->process)) {
            history->cases[kept++] = past;
        } else {
            forget(past);
        }
    }
    history->count = kept;
    history->latest = 0;
}

// A case that spells out many values is too large to keep, and is kept with seeded ones.
void tw_history_add(tw_history *history, const tw_case *c) {
    if (history->latest == LATEST_CASES) {
        clear_out(history);
    }
    if (history->latest == 0) {
        history->cases =
            tw_resize((void *)history->cases, history->count + LATEST_CASES, sizeof(void *));
    }
    tw_case light = *c;
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (c->values[i] != NULL && tw_case_input_elements(c) > MOST_SPELLED_ELEMENTS) {
            light.values[i] = NULL;
        }
    }
    tw_past_case *past = tw_resize(NULL, 1, sizeof *past);
    *past = (tw_past_case){tw_case_copy(&light), c, history->process, false};
    history->cases[history->count++] = past;
    history->latest++;
}

void tw_history_count_run(tw_history *history, size_t kernel, size_t kernel_count) {
    if (history->runs == NULL) {
        history->runs = tw_allocate(kernel_count, sizeof *history->runs);
    }
    history->cases[history->count - 1]->is_early |= history->runs[kernel]++ < EARLY_CASES;
}

size_t tw_history_before(const tw_history *history, const tw_case *c, size_t *first) {
    size_t end = history->count;
    while (end > 0 && history->cases[--end]->original != c) {
    }
    *first = end;
    while (*first > 0 && history->cases[*first - 1]->process == history->cases[end]->process) {
        --*first;
    }
    return end - *first;
}

void tw_history_free(tw_history *history) {
    for (size_t i = 0; i < history->count; i++) {
        forget(history->cases[i]);
    }
    free((void *)history->cases);
    free(history->runs);
    *history = (tw_history){0};
}
