// What is wrong at the bad commit, and the test that tells whether another commit has it too.
#pragma once

#include "bisect.h"
#include "repository.h"

// What one commit made of the case.
typedef struct tw_reading {
    tw_mark mark;
    bool declined;       // skipped because no kernel took the case
    tw_text remark;      // such as "passes"
    tw_finding *finding; // for a bad commit
} tw_reading;

// A case that may show the regression, and what the bad commit made of it.
typedef struct tw_lead {
    tw_case c;
    char *kernel;
    char kind[TW_KIND_SIZE];
    tw_finding *finding;
    uint64_t instructions;
} tw_lead;

typedef struct tw_symptom {
    const tw_bisect *plan;
    const tw_launch *launch; // starts the runner that was built last
    tw_lead *leads;
    size_t lead_count;
    tw_lead *chosen;
    uint64_t good_instructions;
} tw_symptom;

// Each function works on the runner that was built last.
typedef struct tw_symptom_kind {
    // At the bad end: gathers the leads. Fails if there is none.
    bool (*gather)(tw_symptom *self, tw_error *error);
    // At the good end: chooses a lead that has regressed, and completes its finding.
    bool (*choose)(tw_symptom *self, tw_reading *reading, tw_error *error);
    // Fails if the runner is broken.
    bool (*read)(const tw_symptom *self, tw_reading *reading, tw_error *error);
} tw_symptom_kind;

extern const tw_symptom_kind tw_wrong_result;
extern const tw_symptom_kind tw_slowdown;

// Copies the case.
tw_lead *tw_add_lead(tw_symptom *self, const tw_case *c);
void tw_reading_free(tw_reading *reading);
void tw_symptom_free(tw_symptom *self);

// Gives a finding the command that shows it again, once its commit is checked out and built.
void tw_set_replay(const tw_symptom *self, tw_finding *finding, const char *command,
                   const char *kernel, const tw_case *c);
