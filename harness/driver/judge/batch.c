#include "batch.h"

#include "base/memory.h"
#include "cases/data.h"
#include "cases/line.h"
#include "cases/registry.h"
#include "session/lengths.h"

#include <math.h>
#include <stdlib.h>

enum { ROOM = 4096 };

static double work_of(const tw_case *c) {
    return tw_case_work(c) + (double)tw_case_elements(c);
}

static void close_far_gaps(tw_problem *problem) {
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(problem, slot);
        if (tw_tensor_span(tensor) > TW_MAX_SPAN) {
            tw_tensor_make_dense(tensor);
        }
    }
}

tw_request tw_request_for(const tw_session *session, const tw_case *c,
                          const void *const inputs[TW_INPUT_LIMIT]) {
    // Generous: emulated scalar code takes about a microsecond for each tap or element.
    const double usual = 2 + 2e-5 * work_of(c);
    tw_request request = {
        .timeout = session->launch.timeout > 0 ? session->launch.timeout : usual,
        .seed = c->seed,
        .problem = c->problem,
        .placement = c->placement,
        .overrides_slack = tw_case_overrides(c, "slack"),
        .slack = c->contract.slack,
    };
    memcpy((void *)request.inputs, (const void *)inputs, sizeof request.inputs);
    if (!session->hello.maps_far_gaps && session->hello.memory == 0) {
        close_far_gaps(&request.problem);
    }
    return request;
}

// A trial while its batch is out.
typedef struct pending {
    tw_trial *trial;
    tw_inputs inputs;
    uint32_t *kernels;
    size_t process; // the last in whose history it is
} pending;

typedef struct batch {
    tw_checker *checker;
    unsigned variation;
    tw_request *requests;
    pending **owners; // of each request
    size_t request_count, request_capacity;
    const tw_trial *expected; // whose results the checker's expectation holds
} batch;

static void vary(tw_request *request, unsigned variation) {
    tw_placement *placement = &request->placement;
    if ((variation & TW_VARY_APART) != 0 && placement->in_place != TW_APART) {
        // The input stays as near to a guard page as it was.
        placement->offsets[tw_input_slot(placement->in_place - TW_OVER_INPUT0)] =
            placement->offsets[tw_output_slot(0)];
        placement->in_place = TW_APART;
    }
    request->action =
        (variation & TW_VARY_LENIENT) != 0 ? TW_ACTION_CHECK_LENIENTLY : request->action;
    if ((variation & TW_VARY_MARGINS) != 0) {
        placement->row_guard = false;
        for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
            placement->offsets[slot] = TW_MAX_OFFSET;
        }
        request->overrides_slack = true;
        request->slack = request->slack > ROOM ? request->slack : ROOM;
    }
}

// Emulating SVE takes several times as long as NEON, and more with each lane of a long vector.
static double scalable_timeout(const tw_session_kernel *kernel, const tw_case *c, double usual) {
    tw_length lengths[] = {c->placement.lengths[TW_SVE], c->placement.lengths[TW_STREAMING]};
    tw_fit_lengths(kernel, lengths);
    const double bytes = fmax((double)tw_length_bytes(lengths[TW_SVE]),
                              (double)tw_length_bytes(lengths[TW_STREAMING]));
    return (usual + 6e-5 * work_of(c)) * fmax(bytes / 64, 1);
}

// A hang that would be excused is not waited out, or a few hundred would take many minutes.
static double timeout_for(const batch *self, const tw_session_kernel *kernel, const tw_case *c,
                          double whole) {
    if (self->checker->session.launch.timeout == 0 &&
        (kernel->info->features & (TW_CPU_ANY_SVE | TW_CPU_ANY_SME)) != 0) {
        whole = scalable_timeout(kernel, c, whole);
    }
    if ((self->variation & TW_VARY_PATIENT) != 0 ||
        !tw_known_excuses(self->checker->known, kernel->info->name, c, TW_KIND_HANG, 0)) {
        return whole;
    }
    return fmin(whole, ldexp(0.04 + 4e-6 * work_of(c), 2 * kernel->false_hangs));
}

static tw_request *add_request(batch *self, pending *entry, const tw_request *request) {
    if (self->request_count == self->request_capacity) {
        self->request_capacity = 2 * self->request_capacity + 1;
        self->requests = tw_resize(self->requests, self->request_capacity, sizeof(tw_request));
        self->owners = tw_resize((void *)self->owners, self->request_capacity, sizeof(pending *));
    }
    self->owners[self->request_count] = entry;
    self->requests[self->request_count] = *request;
    return &self->requests[self->request_count++];
}

static void add_requests(batch *self, pending *entry) {
    const tw_session *session = &self->checker->session;
    tw_trial *trial = entry->trial;
    size_t count = 0;
    entry->kernels = tw_resize(NULL, session->hello.kernel_count, sizeof *entry->kernels);
    for (uint32_t i = 0; i < session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        if ((trial->kernel == NULL || strcmp(trial->kernel, kernel->info->name) == 0) &&
            (trial->only == NULL || trial->only[i]) && tw_kernel_admits(kernel, trial->c)) {
            entry->kernels[count++] = i;
        }
    }
    trial->verdicts = tw_allocate(count, sizeof *trial->verdicts);
    trial->verdict_count = 0;
    if (count == 0) {
        return;
    }
    entry->inputs = tw_make_inputs(trial->c);
    tw_request usual = tw_request_for(session, trial->c, tw_inputs_view(&entry->inputs));
    vary(&usual, self->variation);
    tw_request *request = NULL;
    for (size_t i = 0; i < count; i++) {
        const double timeout =
            timeout_for(self, &session->kernels[entry->kernels[i]], trial->c, usual.timeout);
        if (request == NULL || request->timeout != timeout) {
            request = add_request(self, entry, &usual);
            request->timeout = timeout;
            request->kernels = &entry->kernels[i];
        }
        request->kernel_count++;
    }
}

// Says whose mistake an error is, and in which case it showed.
static bool blame_definition(const tw_case *c, tw_error *error) {
    const char *module = tw_module_of(c->problem.op);
    char *line = tw_case_line(c);
    tw_error_prefix(error, "%s, on '%s'", module != NULL ? module : "a bug in twincheck", line);
    free(line);
    return false;
}

static bool expect(batch *self, const pending *entry, const tw_contract *declared,
                   tw_error *error) {
    tw_trial *trial = entry->trial;
    tw_expectation *expectation = &self->checker->expectation;
    const tw_contract contract = tw_case_contract(trial->c, declared);
    if (self->expected == trial && tw_judged_alike(&expectation->contract, &contract)) {
        return true;
    }
    if (!tw_expect(expectation, &trial->c->problem, tw_inputs_view(&entry->inputs), &contract,
                   error)) {
        return blame_definition(trial->c, error);
    }
    self->expected = trial;
    trial->saturated = expectation->saturated;
    return true;
}

// A second look at a case, under some variation, is left out.
static void remember(const batch *self, pending *entry, const tw_result *result) {
    tw_session *session = &self->checker->session;
    if (self->variation != 0 || result->outcome == TW_SKIPPED) {
        return;
    }
    if (entry->process != session->history.process) {
        entry->process = session->history.process;
        tw_history_add(&session->history, entry->trial->c);
    }
    tw_history_count_run(&session->history, result->kernel, session->hello.kernel_count);
}

static bool on_result(void *context, size_t request, const tw_result *result, tw_error *error) {
    batch *self = context;
    pending *entry = self->owners[request];
    remember(self, entry, result);
    tw_trial *trial = entry->trial;
    tw_session_kernel *kernel = &self->checker->session.kernels[result->kernel];
    if (result->has_other_rules && tw_module_of(kernel->op) != NULL) {
        tw_error_set(error, "the runner's op has other rules: build both from the same definition");
        return blame_definition(trial->c, error);
    }
    const bool has_outputs = tw_result_has_run(result, &trial->c->problem, 0);
    if (!has_outputs && result->outcome == TW_PASSED) {
        return TW_FAIL(error, "the runner sent outputs of the wrong size: a kernel may have "
                              "corrupted its memory");
    }
    if (has_outputs && !expect(self, entry, &kernel->info->contract, error)) {
        return false;
    }
    const tw_criteria criteria = {.expectation = has_outputs ? &self->checker->expectation : NULL,
                                  .inputs = tw_inputs_view(&entry->inputs),
                                  .explains = trial->explains,
                                  .known = self->checker->known,
                                  .kernel = kernel->info->name,
                                  .c = trial->c};
    tw_verdict *verdict = &trial->verdicts[trial->verdict_count++];
    *verdict = tw_judge_result(result, &criteria);
    kernel->hangs +=
        tw_result_shows(result, TW_KIND_HANG) && !tw_verdict_excuses(verdict, TW_KIND_HANG);
    return true;
}

bool tw_check_batch(tw_checker *checker, tw_trial *trials, size_t count, unsigned variation,
                    tw_error *error) {
    pending *entries = tw_allocate(count, sizeof *entries);
    batch self = {.checker = checker, .variation = variation};
    for (size_t i = 0; i < count; i++) {
        entries[i].trial = &trials[i];
        add_requests(&self, &entries[i]);
    }
    const bool ok = tw_session_exchange(&checker->session, self.requests, self.request_count,
                                        on_result, &self, error);
    for (size_t i = 0; i < count; i++) {
        tw_inputs_free(&entries[i].inputs);
        free(entries[i].kernels);
    }
    free(entries);
    free(self.requests);
    free((void *)self.owners);
    return ok;
}
