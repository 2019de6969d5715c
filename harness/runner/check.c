#include "check.h"

#include "lengths.h"
#include "measure.h"
#include "pass.h"

#include <string.h>

static const tw_setting first_setting = {.at_start = false};
static const tw_setting second_setting = {
    .at_start = true, .memory_poison = 1, .register_poison = 1, .on_threads = true};

// Where the outputs of runs are kept.
enum { FIRST, SECOND, EXTRA };

static bool run_and_keep(tw_fixture *fixture, const tw_setting *setting, const void *const *inputs,
                         size_t which_run) {
    void *outputs[TW_OUTPUT_LIMIT];
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_tensor *output = &fixture->request->problem.outputs[i];
        tw_bytes *kept = &fixture->kept_outputs[which_run][i];
        kept->length = 0;
        if (output->rank > 0) {
            const size_t size = tw_dense_size(output);
            outputs[i] = tw_bytes_reserve(kept, size);
            kept->length = size;
        }
    }
    return tw_run_pass(fixture, setting, inputs, outputs);
}

static bool differs_from_first(const tw_fixture *fixture, size_t which_run) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_bytes *first = &fixture->kept_outputs[FIRST][i];
        if (first->length > 0 &&
            memcmp(fixture->kept_outputs[which_run][i].data, first->data, first->length) != 0) {
            return true;
        }
    }
    return false;
}

static void hand_over(tw_fixture *fixture, size_t which_run) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_bytes *kept = &fixture->kept_outputs[which_run][i];
        if (fixture->request->problem.outputs[i].rank > 0) {
            fixture->result->outputs[which_run][i] = (tw_span){kept->data, kept->length};
        }
    }
}

static void run_unjudged(tw_fixture *fixture, const tw_problem *problem) {
    if (tw_fixture_configure(fixture, problem)) {
        run_and_keep(fixture, &first_setting, fixture->request->inputs, EXTRA);
    }
    tw_fixture_release(fixture);
    if (fixture->result->outcome == TW_SKIPPED) {
        fixture->result->outcome = TW_PASSED;
    }
}

// Runs the same shapes with other quantization, for state that a kernel keeps between plans.
// Another output encoding changes nearly every result, which shows up a cache that keeps its first
// entry. Another input scale alone shows up one whose key leaves that out.
static void run_similar_plans(tw_fixture *fixture) {
    tw_problem similar = fixture->request->problem;
    tw_tensor *output = &similar.outputs[0];
    if (!similar.op->moves_bits && tw_type_is_quantized(output->type)) {
        tw_quantization *encoding = &output->quantization;
        encoding->scale *= encoding->scale < 1 ? 4 : 0.25F;
        if (tw_type_has_zero_point(output->type)) {
            encoding->zero_point +=
                encoding->zero_point < tw_type_min(output->type) + 128 ? 85 : -85;
        }
        run_unjudged(fixture, &similar);
        similar = fixture->request->problem;
    }
    float *scale = &similar.inputs[0].quantization.scale;
    *scale *= *scale < 1 ? 2 : 0.5F;
    if (similar.op->moves_bits) {
        output->quantization.scale = *scale;
    }
    run_unjudged(fixture, &similar);
}

// Runs the plan on input 0 rotated by half, for state that a kernel keeps between runs.
static bool run_on_other_data(tw_fixture *fixture) {
    const tw_tensor *input = &fixture->request->problem.inputs[0];
    const void *inputs[TW_INPUT_LIMIT];
    memcpy(inputs, fixture->request->inputs, sizeof inputs);
    if (input->rank > 0 && tw_type_is_real(input->type)) { // in other data, order may be a rule
        const size_t size = tw_dense_size(input);
        const size_t half = tw_tensor_count(input) / 2 * tw_type_size(input->type);
        uint8_t *data = tw_bytes_reserve(&fixture->other_input, size);
        memcpy(mempcpy(data, (const uint8_t *)inputs[0] + half, size - half), inputs[0], half);
        inputs[0] = data;
    }
    return run_and_keep(fixture, &second_setting, inputs, EXTRA);
}

// The two runs differ in placement and in poison. Another answer for another alignment is fine
// if the driver accepts both; another answer for another poison is not.
static void find_cause_of_difference(tw_fixture *fixture) {
    static const struct {
        tw_setting setting;
        const char *cause;
    } probes[] = {
        {{.at_start = false}, "the result changes from one run to the next"},
        {{.memory_poison = 1}, "the result depends on what the output, scratch or a gap held"},
        {{.register_poison = 1}, "the result depends on what vector registers or the stack held"},
    };
    for (size_t i = 0; i < TW_COUNT(probes); i++) {
        if (!run_and_keep(fixture, &probes[i].setting, fixture->request->inputs, EXTRA)) {
            return;
        }
        if (differs_from_first(fixture, EXTRA)) {
            const bool has_za = (fixture->kernel->features & TW_CPU_ANY_SME) != 0;
            tw_result_fail(fixture->result, TW_KIND_POISON, "%s%s", probes[i].cause,
                           has_za && probes[i].setting.register_poison ? ", or on ZA" : "");
            break;
        }
    }
    hand_over(fixture, SECOND);
}

static void check(tw_fixture *fixture) {
    const tw_request *request = fixture->request;
    const bool warmup = request->placement.warmup;
    if (!tw_fixture_offer(fixture)) {
        return;
    }
    if (warmup) {
        run_similar_plans(fixture);
    }
    if (!tw_fixture_configure(fixture, &request->problem) ||
        (warmup && !run_on_other_data(fixture)) ||
        !run_and_keep(fixture, &first_setting, request->inputs, FIRST)) {
        return;
    }
    hand_over(fixture, FIRST); // whatever becomes of the second run
    if (run_and_keep(fixture, &second_setting, request->inputs, SECOND) &&
        differs_from_first(fixture, SECOND)) {
        find_cause_of_difference(fixture);
    }
}

static void act(void *context) {
    static void (*const actions[TW_ACTION_COUNT])(tw_fixture *) = {
        [TW_ACTION_CHECK] = check,           [TW_ACTION_CHECK_LENIENTLY] = check,
        [TW_ACTION_PROBE] = tw_answer_probe, [TW_ACTION_TRACE] = tw_make_traced_calls,
        [TW_ACTION_TIME] = tw_time_run,
    };
    tw_fixture *fixture = context;
    if (actions[fixture->request->action] != NULL) {
        actions[fixture->request->action](fixture);
    }
}

static void release(void *fixture) {
    tw_fixture_release(fixture);
}

void tw_check_kernel(tw_fixture *fixture, const tw_kernel *kernel, const tw_request *request,
                     tw_result *result) {
    fixture->kernel = kernel;
    fixture->request = request;
    fixture->result = result;
    if (!tw_use_lengths(request->placement.lengths)) {
        tw_result_skip(result, "the CPU lacks this vector length");
        return;
    }
    tw_arenas_recycle();
    tw_watch(request->timeout);
    tw_trap trap = tw_trap_run(act, fixture);
    if (trap.kind != TW_TRAP_NONE) {
        tw_fixture_report_trap(fixture, trap);
    }
    if (result->runner_exits || fixture->plan == NULL) {
        return;
    }
    trap = tw_trap_run(release, fixture);
    if (trap.kind != TW_TRAP_NONE) {
        tw_fixture_report_trap(fixture, trap);
    }
}
