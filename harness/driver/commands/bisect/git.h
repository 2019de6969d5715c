// Runs git, with none of the user's hooks.
#pragma once

#include "base/text.h"

#define TW_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Returns the exit status. Unless that is 0, the error holds all that git said. A null folder is
// the current one. `out` may be null, and loses its last line ending.
int tw_git_status(const char *folder, const char *const *words, tw_text *out, tw_error *error);

static inline bool tw_git(const char *folder, const char *const *words, tw_text *out,
                          tw_error *error) {
    return tw_git_status(folder, words, out, error) == 0;
}
