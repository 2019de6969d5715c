#include "hunt.h"

#include "base/jobs.h"
#include "base/memory.h"
#include "base/smaller.h"
#include "judge/checker.h"
#include "report/report.h"
#include "report/terminal.h"

#include <pthread.h>
#include <stdlib.h>

// A right kernel and its faults: what a job takes at a time.
typedef struct family {
    const char *right;
    json_t *report;
    bool failed;
    tw_error error;
} family;

typedef struct queue {
    const tw_selftest *settings;
    const char *cpu;
    family *families;
    size_t count;

    pthread_mutex_t lock; // guards the rest
    size_t taken, done;
    bool stopped;
} queue;

static bool list_families(queue *self, const tw_hello *hello, tw_error *error) {
    self->families = tw_allocate(hello->kernel_count, sizeof(family));
    for (size_t right = 0; right < hello->kernel_count; right++) {
        const char *name = hello->kernels[right].name;
        bool wanted = false;
        for (size_t i = 0; i < hello->kernel_count && strchr(name, '.') == NULL; i++) {
            wanted = wanted || tw_selects_fault(self->settings, hello->kernels[i].name, name);
        }
        if (wanted) {
            self->families[self->count++] = (family){.right = name, .report = json_object()};
        }
    }
    if (self->count == 0 && self->settings->kernels != NULL) {
        return TW_FAIL(error,
                       "--kernel %s: no such planted fault; see `twincheck list --runner faults`",
                       self->settings->kernels);
    }
    return self->count > 0 ||
           TW_FAIL(error, "the runner has no planted faults: no kernel NAME has a twin NAME.FAULT");
}

static void work(void *context, size_t job) {
    (void)job;
    queue *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->stopped && self->taken < self->count) {
        family *next = &self->families[self->taken++];
        pthread_mutex_unlock(&self->lock);
        next->failed = !tw_hunt(self->settings, next->right, next->report, &next->error);
        pthread_mutex_lock(&self->lock);
        self->stopped |= next->failed;
        tw_show_progress(self->cpu, ++self->done, self->count);
    }
    pthread_mutex_unlock(&self->lock);
}

static void add_family(json_t *report, json_t *part) {
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(part, "grid"), i, row) {
        tw_type type = 0;
        while (strcmp(tw_type_names[type], tw_json_text(row, "type")) != 0) {
            type++;
        }
        for (tw_outcome outcome = TW_PASSED; outcome <= TW_FAILED; outcome++) {
            tw_report_count(report, tw_json_text(row, "op"), type, tw_json_text(row, "cpu"),
                            outcome, tw_json_count(row, tw_outcome_name(outcome)));
        }
    }
    json_array_extend(tw_json_list(report, "findings"), tw_json_list(part, "findings"));
    tw_json_add_count(report, "right_kernel_cases", tw_json_count(part, "right_kernel_cases"));
}

static int compare_sizes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

// Over the caught faults. The median of an even number is the higher of the middle two.
static void summarize(json_t *report, const char *key) {
    const json_t *findings = json_object_get(report, "findings");
    size_t *values = tw_allocate(json_array_size(findings), sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (tw_finding_is_planted(finding)) {
            values[count++] = tw_json_count(finding, key);
        }
    }
    if (count > 0) {
        qsort(values, count, sizeof *values, compare_sizes);
        json_object_set_new(report, key,
                            json_pack("{so so}", "median", tw_json_size(values[count / 2]), "most",
                                      tw_json_size(values[count - 1])));
    }
    free(values);
}

bool tw_run_selftest(const tw_selftest *settings, json_t *report, tw_error *error) {
    tw_session session;
    queue self = {.settings = settings, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = tw_session_open(&session, &settings->launch, error) &&
              list_families(&self, &session.hello, error);
    if (ok) {
        tw_session_reset(&session); // only its list of kernels was needed
        self.cpu = session.start.cpu;
        tw_run_jobs(tw_smaller(settings->jobs, self.count), work, &self);
        tw_clear_progress();
    }
    for (family *each = self.families; each < self.families + self.count; each++) {
        if (ok && each->failed) {
            *error = each->error;
            ok = false;
        }
        add_family(report, each->report);
        json_decref(each->report);
    }
    summarize(report, "caught_at");
    summarize(report, "input_elements");
    free(self.families);
    tw_session_close(&session);
    return ok;
}
