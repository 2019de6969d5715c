#include "checker.h"

#include "base/memory.h"
#include "cases/data.h"
#include "cases/line.h"

#include <fnmatch.h>
#include <stdlib.h>

bool tw_name_matches(const char *patterns, const char *name) {
    bool matches = strcmp(patterns, name) == 0;
    tw_slice rest = tw_slice_of(patterns);
    for (tw_slice item; !matches && tw_slice_next(&rest, ",", &item);) {
        char pattern[256];
        snprintf(pattern, sizeof pattern, "%.*s", (int)item.length, item.start);
        matches = fnmatch(pattern, name, 0) == 0;
    }
    return matches;
}

bool tw_checker_open(tw_checker *checker, const tw_launch *launch, const char *kernels,
                     tw_error *error) {
    *checker = (tw_checker){0};
    tw_session *session = &checker->session;
    if (!tw_session_open(session, launch, error)) {
        return false;
    }
    bool any = kernels == NULL;
    for (size_t i = 0; kernels != NULL && i < session->hello.kernel_count; i++) {
        const bool chosen = tw_name_matches(kernels, session->kernels[i].info->name);
        session->kernels[i].runnable &= chosen;
        any = any || chosen;
    }
    return any || TW_FAIL(error, "--kernel %s: the runner has no such kernel; see `twincheck list`",
                          kernels);
}

void tw_checker_close(tw_checker *checker) {
    tw_session_close(&checker->session);
    tw_expectation_free(&checker->expectation);
}

bool tw_kernel_admits(const tw_session_kernel *kernel, const tw_case *c) {
    return kernel->op == c->problem.op && kernel->runnable &&
           (kernel->info->types & TW_TYPE(tw_problem_subject(&c->problem)->type)) != 0 &&
           tw_where_matches(&kernel->where, c);
}

tw_request tw_request_for(const tw_session *session, const tw_case *c,
                          const void *const inputs[TW_MAX_INPUTS]) {
    // Generous: emulated scalar code takes about a microsecond for each tap or element.
    const double usual = 2 + 2e-5 * (tw_ref_work(&c->problem) + (double)tw_case_elements(c));
    return (tw_request){
        .timeout = session->launch.timeout > 0 ? session->launch.timeout : usual,
        .seed = c->seed,
        .problem = c->problem,
        .inputs = {inputs[0], inputs[1], inputs[2]},
        .placement = c->placement,
        .overrides_slack = tw_case_overrides(c, "slack"),
        .slack = c->contract.slack,
    };
}

// A trial while its batch is out.
typedef struct pending {
    tw_trial *trial;
    tw_inputs inputs;
    uint32_t *kernels;
} pending;

typedef struct batch {
    tw_checker *checker;
    tw_request *requests;
    pending **owners; // of each request
    size_t request_count;
    const tw_trial *expected; // whose results the checker's expectation holds
} batch;

static void add_requests(batch *self, pending *entry) {
    const tw_session *session = &self->checker->session;
    tw_trial *trial = entry->trial;
    size_t count = 0;
    entry->kernels = tw_resize(NULL, session->hello.kernel_count, sizeof *entry->kernels);
    for (uint32_t i = 0; i < session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        if ((trial->kernel == NULL || strcmp(trial->kernel, kernel->info->name) == 0) &&
            tw_kernel_admits(kernel, trial->c)) {
            entry->kernels[count++] = i;
        }
    }
    trial->verdicts = tw_allocate(count, sizeof *trial->verdicts);
    trial->verdict_count = 0;
    if (count == 0) {
        return;
    }
    entry->inputs = tw_make_inputs(trial->c);
    tw_request request = tw_request_for(session, trial->c, tw_inputs_view(&entry->inputs));
    request.kernels = entry->kernels;
    request.kernel_count = count;
    self->owners[self->request_count] = entry;
    self->requests[self->request_count++] = request;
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
        char *line = tw_case_line(trial->c);
        tw_error_prefix(error, "a bug in twincheck, on '%s'", line);
        free(line);
        return false;
    }
    self->expected = trial;
    trial->saturated = expectation->saturated;
    trial->not_judged = expectation->not_judged;
    return true;
}

static bool on_result(void *context, size_t request, const tw_result *result, tw_error *error) {
    batch *self = context;
    const pending *entry = self->owners[request];
    tw_trial *trial = entry->trial;
    tw_verdict *verdict = &trial->verdicts[trial->verdict_count++];
    tw_record_result(verdict, result);
    if (!tw_result_has_run(result, &trial->c->problem, 0)) {
        return result->outcome != TW_PASSED ||
               TW_FAIL(error, "the runner sent outputs of the wrong size: a kernel may have "
                              "corrupted its memory");
    }
    if (!expect(self, entry, &self->checker->session.kernels[result->kernel].info->contract,
                error)) {
        return false;
    }
    tw_judge_result(verdict, result, &self->checker->expectation, tw_inputs_view(&entry->inputs),
                    trial->explains);
    return true;
}

static bool check_batch(tw_checker *checker, tw_trial *trials, size_t count, tw_error *error) {
    pending *entries = tw_allocate(count, sizeof *entries);
    batch self = {.checker = checker,
                  .requests = tw_resize(NULL, count, sizeof(tw_request)),
                  .owners = tw_resize(NULL, count, sizeof(pending *))};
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

// In place, an overread looks like an overwrite, and an unwritten element like a wrong value. If
// the kernel also fails with its tensors apart, that verdict says what is really the matter.
static bool unmask(tw_checker *checker, const tw_trial *trial, tw_verdict *verdict,
                   tw_error *error) {
    if (trial->c->placement.in_place == TW_APART || verdict->outcome != TW_FAILED ||
        (strcmp(verdict->kind, TW_KIND_OVERWRITE) != 0 && !verdict->judged)) {
        return true;
    }
    tw_case apart = *trial->c; // borrows the values
    apart.placement.in_place = TW_APART;
    tw_trial again = {.c = &apart,
                      .kernel = checker->session.kernels[verdict->kernel].info->name,
                      .explains = trial->explains};
    const bool ok = check_batch(checker, &again, 1, error);
    if (ok && tw_trial_outcome(&again) == TW_FAILED &&
        strcmp(again.verdicts[0].kind, verdict->kind) != 0) {
        const tw_verdict masked = *verdict;
        *verdict = again.verdicts[0];
        again.verdicts[0] = masked;
    }
    tw_trial_free(&again);
    return ok;
}

bool tw_check(tw_checker *checker, tw_trial *trials, size_t count, tw_error *error) {
    bool ok = check_batch(checker, trials, count, error);
    for (tw_trial *trial = trials; trial < trials + count; trial++) {
        for (size_t i = 0; ok && i < trial->verdict_count; i++) {
            ok = unmask(checker, trial, &trial->verdicts[i], error);
        }
    }
    return ok;
}

void tw_trial_free(tw_trial *trial) {
    for (size_t i = 0; i < trial->verdict_count; i++) {
        json_decref(trial->verdicts[i].explanation);
    }
    free(trial->verdicts);
    trial->verdicts = NULL;
    trial->verdict_count = 0;
}

tw_outcome tw_trial_outcome(const tw_trial *trial) {
    tw_outcome outcome = TW_SKIPPED;
    for (size_t i = 0; i < trial->verdict_count && outcome != TW_FAILED; i++) {
        outcome = trial->verdicts[i].outcome != TW_SKIPPED ? trial->verdicts[i].outcome : outcome;
    }
    return outcome;
}

bool tw_check_one(tw_checker *checker, const tw_case *c, const char *kernel, bool explains,
                  tw_verdict *verdict, tw_error *error) {
    tw_trial trial = {.c = c, .kernel = kernel, .explains = explains};
    const bool ok = tw_check(checker, &trial, 1, error);
    *verdict = (tw_verdict){.outcome = TW_SKIPPED, .detail = "the case is not for this kernel"};
    if (ok && trial.verdict_count > 0) {
        *verdict = trial.verdicts[0];
        trial.verdicts[0].explanation = NULL;
    }
    tw_trial_free(&trial);
    return ok;
}
