#include "measure.h"

#include "arch.h"
#include "os.h"

enum { MOST_SAMPLES = 101, FEWEST_SAMPLES = 5 };
static const double shortest_sample = 1e-3; // seconds, far above the clock's step and cost
static const double time_budget = 0.5;

void tw_answer_probe(tw_stage *stage) {
    stage->result->probe = (tw_probe){.marker = (uintptr_t)tw_marker,
                                      .emulated = tw_is_emulated(),
                                      .core = tw_can_identify_core() ? tw_core_identity() : 0};
}

static void run(const tw_stage *stage) {
    if (!tw_window_is_empty(&stage->plan->window)) {
        stage->kernel->run(stage->plan, &stage->buffers, &stage->plan->window);
    }
}

// Makes the first calls, which may bind symbols or set a library up. Tensors start on a page, so
// that alignment, and with it the path through the kernel, depends on the case alone.
static bool warm_up(tw_stage *stage) {
    static const tw_setting aligned = {.at_start = true};
    tw_watch(0); // its signal handler would be measured too
    if (!tw_stage_configure(stage, &stage->request->problem) ||
        !tw_stage_arrange(stage, &aligned, stage->request->inputs)) {
        return false;
    }
    stage->buffers.scratch = tw_stage_scratch(stage, 0, 0, false);
    stage->phase = "run";
    run(stage);
    return true;
}

// In place, a run destroys its input.
static void restore_input(const tw_stage *stage) {
    const tw_in_place in_place = stage->placement.in_place;
    if (in_place != TW_APART) {
        tw_placed_store(&stage->placed[tw_output_slot(0)],
                        stage->request->inputs[in_place - TW_OVER_INPUT0]);
    }
}

// Builds a second plan like the stage's, and drops it.
static tw_status trace_configure_and_prepare(tw_stage *stage) {
    static tw_arena plan_arena;
    static tw_arena packed_arena;
    tw_problem problem = stage->request->problem;
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(&problem, slot);
        if (!stage->plan->margins[slot].requested) {
            *tensor = *tw_problem_tensor(&stage->plan->problem, slot);
        } else {
            tw_fit_gaps(stage->kernel, tensor);
        }
    }
    tw_plan *plan = (void *)tw_arena_tail(&plan_arena, tw_plan_size(stage->kernel));
    stage->phase = "configure";
    tw_status status =
        tw_marked_call(stage->kernel, &problem, plan, (tw_any_function *)tw_configure);
    if (!tw_failed(status)) {
        tw_buffers buffers = stage->buffers;
        buffers.packed = tw_arena_tail(
            &packed_arena, tw_round_up_to(tw_align(plan->packed_size), stage->kernel->alignment));
        stage->phase = "prepare";
        status = tw_marked_call(plan, &buffers, NULL, (tw_any_function *)tw_prepare);
        stage->phase = "release";
        tw_release(plan);
    }
    return status;
}

void tw_make_traced_calls(tw_stage *stage) {
    if (!warm_up(stage)) {
        return;
    }
    restore_input(stage);
    const tw_status status = trace_configure_and_prepare(stage);
    if (tw_failed(status)) {
        tw_result_skip(stage->result, status.reason);
    } else if (tw_window_is_empty(&stage->plan->window)) {
        tw_result_skip(stage->result, "the output is empty, so run is never called");
    } else {
        stage->phase = "run";
        tw_marked_call(stage->plan, &stage->buffers, &stage->plan->window,
                       (tw_any_function *)stage->kernel->run);
    }
}

static double time_calls(const tw_stage *stage, size_t calls) {
    restore_input(stage);
    const double start = tw_clock_seconds();
    for (size_t i = 0; i < calls; i++) {
        run(stage);
    }
    return tw_clock_seconds() - start;
}

void tw_time_run(tw_stage *stage) {
    static double samples[MOST_SAMPLES];
    if (!warm_up(stage)) {
        return;
    }
    size_t calls = 1;
    while (time_calls(stage, calls) < shortest_sample) {
        calls *= 2;
    }
    const double end = tw_clock_seconds() + time_budget;
    size_t count = 0;
    while (count < FEWEST_SAMPLES || (count < MOST_SAMPLES && tw_clock_seconds() < end)) {
        samples[count++] = time_calls(stage, calls) / (double)calls;
    }
    stage->result->times = (tw_span){(const uint8_t *)samples, count * sizeof *samples};
}
