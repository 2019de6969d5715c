#include "symptom.h"

#include "base/memory.h"
#include "findings/command_line.h"

#include <stdlib.h>

tw_lead *tw_add_lead(tw_symptom *self, const tw_case *c) {
    self->leads = tw_resize(self->leads, self->lead_count + 1, sizeof *self->leads);
    self->leads[self->lead_count] = (tw_lead){.c = tw_case_copy(c)};
    return &self->leads[self->lead_count++];
}

void tw_reading_free(tw_reading *reading) {
    tw_text_free(&reading->remark);
    tw_record_free(&tw_finding_schema, reading->finding);
    *reading = (tw_reading){0};
}

void tw_symptom_free(tw_symptom *self) {
    for (size_t i = 0; i < self->lead_count; i++) {
        tw_case_free(&self->leads[i].c);
        free(self->leads[i].kernel);
        tw_record_free(&tw_finding_schema, self->leads[i].finding);
    }
    free(self->leads);
}

void tw_set_replay(const tw_symptom *self, tw_finding *finding, const char *command,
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
