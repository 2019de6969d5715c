#include "regression.h"

#include "base/memory.h"
#include "findings/command_line.h"

#include <stdlib.h>

tw_candidate *tw_add_candidate(tw_regression *self, const tw_case *c) {
    self->candidates =
        tw_resize(self->candidates, self->candidate_count + 1, sizeof *self->candidates);
    self->candidates[self->candidate_count] = (tw_candidate){.c = tw_case_copy(c)};
    return &self->candidates[self->candidate_count++];
}

void tw_commit_result_free(tw_commit_result *result) {
    tw_text_free(&result->remark);
    tw_record_free(&tw_finding_schema, result->finding);
    *result = (tw_commit_result){0};
}

void tw_regression_free(tw_regression *self) {
    for (size_t i = 0; i < self->candidate_count; i++) {
        tw_case_free(&self->candidates[i].c);
        free(self->candidates[i].kernel);
        tw_record_free(&tw_finding_schema, self->candidates[i].finding);
    }
    free(self->candidates);
}

void tw_set_replay(const tw_regression *self, tw_finding *finding, const char *command,
                   const char *kernel, const tw_case *c) {
    const tw_bisect *plan = self->plan;
    const bool verifies = plan->vector != NULL && strcmp(command, "replay") == 0;
    char *line = verifies ? tw_duplicate_string(plan->vector) : tw_case_line(c);
    tw_text replay = {0};
    tw_add_command_line(&replay, plan->program, verifies ? "verify" : command, &plan->launch,
                        kernel, line);
    free(line);
    tw_set_string(&finding->replay, tw_text_string(&replay));
    tw_set_string(&finding->known_entry, NULL);
    tw_text_free(&replay);
}
