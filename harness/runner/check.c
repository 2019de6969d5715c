#include "check.h"

#include "lengths.h"
#include "measure.h"
#include "pass.h"

#include <string.h>

static const tw_setting first_setting = {.at_start = false};
static const tw_setting second_setting = {
    .at_start = true, .memory_poison = 1, .register_poison = 1, .on_threads = true};

// Where the outputs of runs are kept.
enum { FIRST, SECOND, EXTRA, SHELF_COUNT };
static tw_bytes shelves[SHELF_COUNT][TW_OUTPUT_LIMIT];

static bool run_onto(tw_stage *stage, const tw_setting *setting, const void *const *inputs,
                     size_t shelf) {
    void *outputs[TW_OUTPUT_LIMIT];
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_tensor *output = &stage->request->problem.outputs[i];
        if (output->rank == 0) {
            shelves[shelf][i].length = 0;
            continue;
        }
        const size_t size = tw_dense_size(output);
        shelves[shelf][i].length = 0;
        outputs[i] = tw_bytes_reserve(&shelves[shelf][i], size);
        shelves[shelf][i].length = size;
    }
    return tw_run_pass(stage, setting, inputs, outputs);
}

static bool differs_from_first(size_t shelf) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (shelves[FIRST][i].length > 0 &&
            memcmp(shelves[shelf][i].data, shelves[FIRST][i].data, shelves[FIRST][i].length) != 0) {
            return true;
        }
    }
    return false;
}

static void hand_over(tw_stage *stage, size_t shelf) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (stage->request->problem.outputs[i].rank > 0) {
            stage->result->outputs[shelf][i] =
                (tw_span){shelves[shelf][i].data, shelves[shelf][i].length};
        }
    }
}

static void run_unjudged(tw_stage *stage, const tw_problem *problem) {
    if (tw_stage_configure(stage, problem)) {
        run_onto(stage, &first_setting, stage->request->inputs, EXTRA);
    }
    tw_stage_release(stage);
    if (stage->result->outcome == TW_SKIPPED) {
        stage->result->outcome = TW_PASSED;
    }
}

// Runs the same shapes with other quantization, for state that a kernel keeps between plans.
// Another output encoding changes nearly every result, which shows up a cache that keeps its first
// entry. Another input scale alone shows up one whose key leaves that out.
static void run_similar_plans(tw_stage *stage) {
    tw_problem similar = stage->request->problem;
    tw_tensor *output = &similar.outputs[0];
    if (!similar.op->moves_bits && tw_type_is_quantized(output->type)) {
        tw_quantization *encoding = &output->quantization;
        encoding->scale *= encoding->scale < 1 ? 4 : 0.25F;
        if (tw_type_has_zero_point(output->type)) {
            encoding->zero_point +=
                encoding->zero_point < tw_type_min(output->type) + 128 ? 85 : -85;
        }
        run_unjudged(stage, &similar);
        similar = stage->request->problem;
    }
    float *scale = &similar.inputs[0].quantization.scale;
    *scale *= *scale < 1 ? 2 : 0.5F;
    if (similar.op->moves_bits) {
        output->quantization.scale = *scale;
    }
    run_unjudged(stage, &similar);
}

// Runs the plan on input 0 rotated by half, for state that a kernel keeps between runs.
static bool run_on_other_data(tw_stage *stage) {
    static tw_bytes rotated;
    const tw_tensor *input = &stage->request->problem.inputs[0];
    const void *inputs[TW_INPUT_LIMIT];
    memcpy(inputs, stage->request->inputs, sizeof inputs);
    if (input->rank > 0 && tw_type_is_real(input->type)) { // in other data, order may be a rule
        const size_t size = tw_dense_size(input);
        const size_t half = tw_tensor_count(input) / 2 * tw_type_size(input->type);
        uint8_t *data = tw_bytes_reserve(&rotated, size);
        memcpy(mempcpy(data, (const uint8_t *)inputs[0] + half, size - half), inputs[0], half);
        inputs[0] = data;
    }
    return run_onto(stage, &second_setting, inputs, EXTRA);
}

// The two runs differ in placement and in poison. Another answer for another alignment is fine
// if the driver accepts both; another answer for another poison is not.
static void find_cause_of_difference(tw_stage *stage) {
    static const struct {
        tw_setting setting;
        const char *cause;
    } probes[] = {
        {{.at_start = false}, "the result changes from one run to the next"},
        {{.memory_poison = 1}, "the result depends on what the output, scratch or a gap held"},
        {{.register_poison = 1}, "the result depends on what vector registers or the stack held"},
    };
    for (size_t i = 0; i < TW_COUNT(probes); i++) {
        if (!run_onto(stage, &probes[i].setting, stage->request->inputs, EXTRA)) {
            return;
        }
        if (differs_from_first(EXTRA)) {
            const bool has_za = (stage->kernel->features & TW_CPU_ANY_SME) != 0;
            tw_result_fail(stage->result, TW_KIND_POISON, "%s%s", probes[i].cause,
                           has_za && probes[i].setting.register_poison ? ", or on ZA" : "");
            break;
        }
    }
    hand_over(stage, SECOND);
}

static void check(tw_stage *stage) {
    const tw_request *request = stage->request;
    const bool warmup = request->placement.warmup;
    if (!tw_stage_offer(stage)) {
        return;
    }
    if (warmup) {
        run_similar_plans(stage);
    }
    if (!tw_stage_configure(stage, &request->problem) || (warmup && !run_on_other_data(stage)) ||
        !run_onto(stage, &first_setting, request->inputs, FIRST)) {
        return;
    }
    hand_over(stage, FIRST); // whatever becomes of the second run
    if (run_onto(stage, &second_setting, request->inputs, SECOND) && differs_from_first(SECOND)) {
        find_cause_of_difference(stage);
    }
}

static void act(void *context) {
    static void (*const actions[TW_ACTION_COUNT])(tw_stage *) = {
        [TW_ACTION_CHECK] = check,           [TW_ACTION_CHECK_LENIENTLY] = check,
        [TW_ACTION_PROBE] = tw_answer_probe, [TW_ACTION_TRACE] = tw_make_traced_calls,
        [TW_ACTION_TIME] = tw_time_run,
    };
    tw_stage *stage = context;
    if (actions[stage->request->action] != NULL) {
        actions[stage->request->action](stage);
    }
}

static void release(void *stage) {
    tw_stage_release(stage);
}

void tw_check_kernel(tw_stage *stage, const tw_kernel *kernel, const tw_request *request,
                     tw_result *result) {
    stage->kernel = kernel;
    stage->request = request;
    stage->result = result;
    if (!tw_use_lengths(request->placement.lengths)) {
        tw_result_skip(result, "the CPU lacks this vector length");
        return;
    }
    tw_watch(request->timeout);
    tw_trap trap = tw_trap_run(act, stage);
    if (trap.kind != TW_TRAP_NONE) {
        tw_stage_report_trap(stage, trap);
    }
    if (result->runner_exits || stage->plan == NULL) {
        return;
    }
    trap = tw_trap_run(release, stage);
    if (trap.kind != TW_TRAP_NONE) {
        tw_stage_report_trap(stage, trap);
    }
}
