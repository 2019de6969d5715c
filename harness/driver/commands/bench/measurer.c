#include "measurer.h"

#include "cases/data.h"

#include <stdlib.h>
#include <string.h>

// Tracing is this much slower than emulation alone, at worst; timing repeats a call.
enum { PATIENCE_FACTOR = 30 };

typedef struct answer {
    tw_result result; // without what points into the frame
    tw_timing timing;
} answer;

static bool keep_answer(void *context, size_t request, const tw_result *result, tw_error *error) {
    (void)request, (void)error;
    *(answer *)context =
        (answer){*result, tw_summarize_times((const void *)result->times.data,
                                             result->times.length / sizeof(double))};
    return true;
}

// Asks the process in which that kernel runs under that placement.
static bool probe(tw_session *session, uint32_t kernel, const tw_placement *placement,
                  tw_probe *found, tw_error *error) {
    const tw_request request = {
        .kernels = &kernel,
        .kernel_count = 1,
        .action = TW_ACTION_PROBE,
        .timeout = PATIENCE_FACTOR,
        .problem = tw_new_problem(session->kernels[kernel].op),
        .placement = {.lengths = {placement->lengths[TW_SVE], placement->lengths[TW_STREAMING]}}};
    answer reply = {0};
    const bool ok = tw_session_exchange(session, &request, 1, keep_answer, &reply, error);
    *found = reply.result.probe;
    return ok && (found->marker != 0 ||
                  TW_FAIL(error, "the runner cannot measure: rebuild it with this release"));
}

// A refusal or a fault replaces the verdict.
static bool act(tw_session *session, tw_action action, const tw_case *c, tw_verdict *verdict,
                tw_timing *timing, tw_error *error) {
    const uint32_t kernel = (uint32_t)verdict->kernel;
    tw_inputs inputs = tw_make_inputs(c);
    tw_request request = tw_request_for(session, c, tw_inputs_view(&inputs));
    request.kernels = &kernel;
    request.kernel_count = 1;
    request.action = action;
    request.timeout *= PATIENCE_FACTOR;
    answer reply = {0};
    const bool ok = tw_session_exchange(session, &request, 1, keep_answer, &reply, error);
    tw_inputs_free(&inputs);
    reply.result.kernel = kernel; // an exchange that failed has left it unset
    tw_record_result(verdict, &reply.result);
    *timing = reply.timing;
    return ok;
}

// Where a command or a script starts QEMU, only the environment can reach it.
static void ask_for_trace(tw_measurer *measurer, tw_launch *launch) {
    const tw_start *start = &measurer->checker.session.start;
    const char *path = tw_log_pipe_path(measurer->log_pipe);
    if (start->emulated) {
        const char *const arguments[] = {"-d", TW_TRACE_LOG_ITEMS, "-D", path, NULL};
        memcpy((void *)measurer->qemu_arguments, (const void *)arguments, sizeof arguments);
        launch->qemu_arguments = measurer->qemu_arguments;
        return;
    }
    tw_text_add(&measurer->command, "export QEMU_LOG=" TW_TRACE_LOG_ITEMS " QEMU_LOG_FILENAME=");
    tw_text_add_shell_word(&measurer->command, path);
    tw_text_add(&measurer->command, "\n%s", launch->exec != NULL ? launch->exec : "");
    if (launch->exec == NULL) {
        tw_text_add_shell_word(&measurer->command, start->arguments[0]);
    }
    launch->exec = tw_text_string(&measurer->command);
}

static void add_line(void *trace, const char *line) {
    tw_trace_add_line(trace, line);
}

static bool open_traced(tw_measurer *measurer, tw_error *error) {
    tw_launch launch = measurer->checker.session.launch;
    measurer->trace = tw_trace_new(tw_is_32_bit(measurer->checker.session.start.target));
    measurer->log_pipe = tw_log_pipe_open(add_line, measurer->trace, error);
    if (measurer->log_pipe == NULL) {
        return false;
    }
    ask_for_trace(measurer, &launch);
    return tw_session_open(&measurer->traced, &launch, error) &&
           (tw_log_pipe_is_fed(measurer->log_pipe) ||
            TW_FAIL(error, "the runner is emulated, so its time means nothing, and no trace comes "
                           "from the emulator: name the runner with --runner instead"));
}

static bool adopt_if_hardware(tw_measurer *measurer, tw_checker *checker, tw_error *error) {
    tw_session *session = &checker->session;
    uint32_t kernel = 0; // any will do whose op both sides know
    while (kernel < session->hello.kernel_count && session->kernels[kernel].op == NULL) {
        kernel++;
    }
    if (kernel == session->hello.kernel_count) {
        return TW_FAIL(error, "the runner has no kernels of an op that this twincheck knows");
    }
    tw_probe found;
    const bool ok = probe(session, kernel, &(tw_placement){0}, &found, error);
    if (ok && !found.emulated && !checker->session.start.emulated) {
        measurer->timed = checker;
        measurer->timed_core = found.core;
    }
    return ok;
}

// How a launch would start its runner, less the arguments. All zeros if it cannot.
static tw_start start_of(const tw_launch *launch) {
    tw_start start;
    tw_error ignored;
    const bool can = tw_plan_start(launch, &start, &ignored);
    const tw_start found = {.target = can ? start.target : NULL, .emulated = can && start.emulated};
    tw_start_free(&start);
    return found;
}

bool tw_measurer_open(tw_measurer *measurer, const tw_launch *launch, const char *kernels,
                      tw_error *error) {
    *measurer = (tw_measurer){0};
    const tw_start plain = start_of(launch);
    tw_launch emulated = *launch;
    if (launch->cpu == NULL && plain.target != NULL) {
        emulated.cpu = plain.target->bench_cpu;
    }
    const bool has_qemu = start_of(&emulated).emulated;
    const bool has_both = has_qemu && !plain.emulated;
    return tw_checker_open(&measurer->checker, has_qemu ? &emulated : launch, kernels, error) &&
           adopt_if_hardware(measurer, &measurer->checker, error) &&
           (measurer->timed != NULL || open_traced(measurer, error)) &&
           (!has_both || (tw_checker_open(&measurer->native, launch, kernels, error) &&
                          adopt_if_hardware(measurer, &measurer->native, error)));
}

void tw_measurer_close(tw_measurer *measurer) {
    tw_checker_close(&measurer->checker);
    tw_checker_close(&measurer->native);
    tw_session_close(&measurer->traced);
    if (measurer->log_pipe != NULL) {
        tw_log_pipe_close(measurer->log_pipe);
    }
    if (measurer->trace != NULL) {
        tw_trace_free(measurer->trace);
    }
    tw_text_free(&measurer->command);
    *measurer = (tw_measurer){0};
}

// Whether the line names a `math`, and the kernel declares it.
static bool is_asked_for(const tw_session_kernel *kernel, const tw_case *c) {
    return tw_case_overrides(c, "math") && kernel->info->contract.math == c->contract.math;
}

// The first that takes the case and does not yield, or else the last that takes it.
static bool pick_among(tw_checker *checker, const tw_case *c, bool asked_for,
                       tw_measurement *picked, tw_error *error) {
    const tw_session *session = &checker->session;
    for (size_t i = 0;
         i < session->hello.kernel_count && (picked->kernel == NULL || picked->verdict.yields);
         i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        tw_verdict verdict;
        if (!tw_kernel_admits(kernel, c) || is_asked_for(kernel, c) != asked_for) {
            continue;
        }
        if (!tw_check_one(checker, c, kernel->info->name, false, &verdict, error)) {
            return false;
        }
        if (verdict.outcome != TW_SKIPPED || picked->kernel == NULL) {
            picked->verdict = verdict;
            picked->kernel = verdict.outcome != TW_SKIPPED ? kernel->info->name : NULL;
        }
    }
    return true;
}

static bool pick(tw_checker *checker, const tw_known *known, const tw_case *c,
                 tw_measurement *picked, tw_error *error) {
    checker->known = known;
    *picked = (tw_measurement){.verdict = {.outcome = TW_SKIPPED, .detail = TW_NO_KERNEL_HERE},
                               .judged_in = &checker->session};
    if (!pick_among(checker, c, true, picked, error) ||
        !pick_among(checker, c, false, picked, error)) {
        return false;
    }
    if (picked->verdict.all_excused) {
        picked->excuse = tw_known_excuse(known, picked->kernel, c, &picked->verdict);
        picked->verdict.outcome = TW_PASSED;
    }
    return true;
}

static bool count(tw_measurer *measurer, const tw_case *c, tw_measurement *measurement,
                  tw_error *error) {
    tw_probe found; // each time: a restarted runner may lie elsewhere
    if (!probe(&measurer->traced, (uint32_t)measurement->verdict.kernel, &c->placement, &found,
               error)) {
        return false;
    }
    tw_log_pipe_pause(measurer->log_pipe);
    tw_trace_restart(measurer->trace, found.marker);
    tw_log_pipe_resume(measurer->log_pipe);
    tw_timing none;
    if (!act(&measurer->traced, TW_ACTION_TRACE, c, &measurement->verdict, &none, error)) {
        return false;
    }
    tw_log_pipe_pause(measurer->log_pipe);
    measurement->counts = tw_trace_counts(measurer->trace);
    tw_log_pipe_resume(measurer->log_pipe);
    measurement->counted = measurement->verdict.outcome == TW_PASSED;
    return !measurement->counted ||
           (measurement->counts.calls == TW_TRACED_CALLS && !measurement->counts.damaged) ||
           TW_FAIL(error,
                   "cannot follow the log of this QEMU; releases 7.2 to 11.1 are known to work");
}

static bool model_cycles(tw_measurer *measurer, const tw_model *model, tw_measurement *measurement,
                         tw_error *error) {
    const tw_target *target = measurer->traced.start.target;
    if (tw_is_32_bit(target)) {
        return TW_FAIL(error, "--cycles models only aarch64 code, and the runner is for %s",
                       target->name);
    }
    size_t sampled = 0;
    tw_log_pipe_pause(measurer->log_pipe);
    uint32_t *words = tw_trace_sample(measurer->trace, TW_MODELLED_INSTRUCTIONS, &sampled);
    tw_log_pipe_resume(measurer->log_pipe);
    uint64_t cycles = 0;
    const bool ok = tw_model_cycles(model, words, sampled, &cycles, error);
    free(words);
    measurement->cycles = cycles * measurement->counts.instructions[TW_TRACED_RUN] / sampled;
    return ok || TW_FAIL_IN(error, "modelling %s on %s", measurement->kernel, model->core);
}

static bool time_run(tw_measurer *measurer, const tw_case *c, tw_measurement *measurement,
                     tw_error *error) {
    tw_measurement timed = *measurement;
    if (measurer->timed != &measurer->checker &&
        !pick(measurer->timed, measurer->known, c, &timed, error)) {
        return false;
    }
    if (timed.verdict.outcome == TW_PASSED &&
        !act(&measurer->timed->session, TW_ACTION_TIME, c, &timed.verdict, &timed.timing, error)) {
        return false;
    }
    if (timed.verdict.outcome == TW_FAILED || !measurement->counted) {
        *measurement = timed;
    }
    measurement->timed_kernel = timed.kernel;
    measurement->timing = timed.timing;
    return true;
}

bool tw_measure(tw_measurer *measurer, const tw_case *c, const tw_model *model,
                tw_measurement *measurement, tw_error *error) {
    const tw_verdict *verdict = &measurement->verdict;
    return pick(&measurer->checker, measurer->known, c, measurement, error) &&
           (measurer->log_pipe == NULL || verdict->outcome != TW_PASSED ||
            count(measurer, c, measurement, error)) &&
           (model == NULL || !measurement->counted ||
            model_cycles(measurer, model, measurement, error)) &&
           (measurer->timed == NULL || verdict->outcome == TW_FAILED ||
            time_run(measurer, c, measurement, error));
}
