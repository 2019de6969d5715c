// What is wrong at the bad commit, and the test that tells whether another commit has it too.
#pragma once

#include "bisect.h"
#include "repository.h"

// What one commit made of the case.
typedef struct tw_commit_result {
    tw_mark mark;
    bool declined;       // skipped because no kernel took the case
    tw_text remark;      // such as "passes"
    tw_finding *finding; // for a bad commit
} tw_commit_result;

// A case that may show the regression, and what the bad commit made of it.
typedef struct tw_candidate {
    tw_case c;
    char *kernel;
    char kind[TW_KIND_SIZE];
    tw_finding *finding;
    uint64_t instructions;
} tw_candidate;

typedef struct tw_regression {
    const tw_bisect *plan;
    const tw_launch *launch; // starts the runner that was built last
    tw_candidate *candidates;
    size_t candidate_count;
    tw_candidate *chosen;
    uint64_t good_instructions;
} tw_regression;

// Each function works on the runner that was built last.
typedef struct tw_regression_kind {
    // At the bad end: gathers the candidates. Fails if there is none.
    bool (*gather)(tw_regression *self, tw_error *error);
    // At the good end: chooses a candidate that has regressed, and completes its finding.
    bool (*choose)(tw_regression *self, tw_commit_result *result, tw_error *error);
    // Fails if the runner is broken.
    bool (*read)(const tw_regression *self, tw_commit_result *result, tw_error *error);
} tw_regression_kind;

extern const tw_regression_kind tw_wrong_result;
extern const tw_regression_kind tw_slowdown;

// Copies the case.
tw_candidate *tw_add_candidate(tw_regression *self, const tw_case *c);
void tw_commit_result_free(tw_commit_result *result);
void tw_regression_free(tw_regression *self);

// Gives a finding the command that shows it again, once its commit is checked out and built.
void tw_set_replay(const tw_regression *self, tw_finding *finding, const char *command,
                   const char *kernel, const tw_case *c);
