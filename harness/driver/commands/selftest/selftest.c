#include "family.h"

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
    tw_report *report;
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
    tw_strings names = {0}; // of the selected faults and their right kernels
    self->families = tw_allocate(hello->kernel_count, sizeof(family));
    for (size_t right = 0; right < hello->kernel_count; right++) {
        const char *name = hello->kernels[right].name;
        const size_t before = names.count;
        for (size_t i = 0; i < hello->kernel_count && strchr(name, '.') == NULL; i++) {
            if (tw_selects_fault(self->settings, hello->kernels[i].name, name)) {
                tw_strings_add(&names, hello->kernels[i].name);
            }
        }
        if (names.count > before) {
            tw_strings_add(&names, name);
            self->families[self->count++] =
                (family){.right = name, .report = tw_report_new("selftest")};
        }
    }
    const bool ok =
        tw_patterns_match(self->settings->kernels, &names,
                          "no such planted fault; see `twincheck list --runner faults`", error);
    tw_strings_free(&names);
    return ok &&
           (self->count > 0 ||
            TW_FAIL(error,
                    "the runner has no planted faults: no kernel NAME has a twin NAME.FAULT"));
}

static void work(void *context, size_t job) {
    (void)job;
    queue *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->stopped && self->taken < self->count) {
        family *next = &self->families[self->taken++];
        pthread_mutex_unlock(&self->lock);
        next->failed = !tw_check_family(self->settings, next->right, next->report, &next->error);
        pthread_mutex_lock(&self->lock);
        self->stopped |= next->failed;
        tw_show_progress(self->cpu, ++self->done, self->count);
    }
    pthread_mutex_unlock(&self->lock);
}

static void add_family(tw_report *report, const tw_report *part) {
    tw_record_join(&tw_report_schema, report, part);
    for (size_t i = 0; i < part->findings.count; i++) {
        tw_report_add_finding(report, part->findings.items[i]);
    }
}

static int compare_sizes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

// Sorts the values. The median of an even number is the higher of the middle two.
static tw_summary summarize(size_t *values, size_t count) {
    qsort(values, count, sizeof *values, compare_sizes);
    return (tw_summary){values[count / 2], values[count - 1]};
}

static void summarize_caught(tw_report *report) {
    size_t *cases = tw_allocate(report->findings.count, sizeof *cases);
    size_t *elements = tw_allocate(report->findings.count, sizeof *elements);
    size_t count = 0;
    for (size_t i = 0; i < report->findings.count; i++) {
        const tw_finding *finding = report->findings.items[i];
        cases[count] = finding->caught_at;
        elements[count] = finding->input_elements;
        count += finding->planted;
    }
    report->has_caught = count > 0;
    if (count > 0) {
        report->caught_at = summarize(cases, count);
        report->input_elements = summarize(elements, count);
    }
    free(cases);
    free(elements);
}

bool tw_run_selftest(const tw_selftest *settings, tw_report *report, tw_error *error) {
    tw_session session;
    queue self = {.settings = settings, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = tw_session_open(&session, &settings->launch, error) &&
              list_families(&self, &session.hello, error);
    if (ok) {
        tw_session_reset(&session); // only its list of kernels was needed
        self.cpu = session.start.cpu;
        const size_t jobs = tw_is_on_a_board(&session) ? 1 : settings->jobs;
        tw_run_jobs(tw_smaller(jobs, self.count), work, &self);
        tw_clear_progress();
    }
    for (family *each = self.families; each < self.families + self.count; each++) {
        if (ok && each->failed) {
            *error = each->error;
            ok = false;
        }
        add_family(report, each->report);
        tw_report_free(each->report);
    }
    summarize_caught(report);
    free(self.families);
    tw_session_close(&session);
    return ok;
}
