// A scratch clone of the user's repository, in which `git bisect` runs. It borrows the user's
// objects, and writes nothing there.
#pragma once

#include "base/text.h"

// Long enough for SHA-256.
typedef struct tw_commit {
    char hash[65];
} tw_commit;

typedef struct tw_repository {
    char *origin; // the top folder of the user's checkout
    char *folder; // holds the clone
    char *clone;
    tw_commit good, bad;
} tw_repository;

typedef enum tw_mark { TW_GOOD, TW_BAD, TW_SKIP } tw_mark;

// Clones the repository of the current folder. Close it even if this fails.
bool tw_repository_open(tw_repository *self, const char *good, const char *bad, tw_error *error);
void tw_repository_close(tw_repository *self);

// Keeps untracked files, and with them the last build.
bool tw_repository_check_out(const tw_repository *self, const tw_commit *commit, tw_error *error);
// Adds what `git show` prints in this --format, with or without the changed files.
void tw_repository_show(const tw_repository *self, const tw_commit *commit, const char *format,
                        bool files, tw_text *out);

// Both give the commit to test next, or an empty hash when the search is over. Start with one of
// the ends checked out; marking marks the commit that `next` holds.
bool tw_bisection_start(const tw_repository *self, tw_commit *next, tw_error *error);
bool tw_bisection_mark(const tw_repository *self, tw_mark mark, tw_commit *next, tw_error *error);
// The commits that may be the first bad one, to be freed. The first is known to be bad.
bool tw_bisection_suspects(const tw_repository *self, tw_commit **suspects, size_t *count,
                           tw_error *error);
