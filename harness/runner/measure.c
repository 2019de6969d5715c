#include "measure.h"

#include "arch.h"
#include "os.h"

enum { MOST_SAMPLES = 101, FEWEST_SAMPLES = 5 };
static const double shortest_sample = 1e-3; // seconds, far above the clock's step and cost
static const double time_budget = 0.5;

void tw_answer_probe(tw_fixture *fixture) {
    fixture->result->probe = (tw_probe){.marker = (uintptr_t)tw_marker,
                                        .emulated = tw_is_emulated(),
                                        .core = tw_can_identify_core() ? tw_core_identity() : 0};
}

static void run(const tw_fixture *fixture) {
    if (!tw_window_is_empty(&fixture->plan->window)) {
        fixture->kernel->run(fixture->plan, &fixture->buffers, &fixture->plan->window);
    }
}

// Makes the first calls, which may bind symbols or set a library up. Tensors start on a page, so
// that alignment, and with it the path through the kernel, depends on the case alone.
static bool warm_up(tw_fixture *fixture) {
    static const tw_setting aligned = {.at_start = true};
    tw_watch(0); // its signal handler would be measured too
    if (!tw_fixture_configure(fixture, &fixture->request->problem) ||
        !tw_fixture_arrange(fixture, &aligned, fixture->request->inputs)) {
        return false;
    }
    fixture->buffers.scratch = tw_fixture_scratch(fixture, 0, 0, false);
    fixture->phase = "run";
    run(fixture);
    return true;
}

// In place, a run destroys its input.
static void restore_input(const tw_fixture *fixture) {
    const tw_in_place in_place = fixture->placement.in_place;
    if (in_place != TW_APART) {
        tw_placed_store(&fixture->placed[tw_output_slot(0)],
                        fixture->request->inputs[in_place - TW_OVER_INPUT0]);
    }
}

// Builds a second plan like the fixture's, and drops it.
static tw_status trace_configure_and_prepare(tw_fixture *fixture) {
    static tw_arena plan_arena;
    static tw_arena packed_arena;
    tw_problem problem = fixture->request->problem;
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(&problem, slot);
        if (!fixture->plan->margins[slot].requested) {
            *tensor = *tw_problem_tensor(&fixture->plan->problem, slot);
        } else {
            tw_fit_gaps(fixture->kernel, tensor);
        }
    }
    tw_plan *plan = (void *)tw_arena_tail(&plan_arena, tw_plan_size(fixture->kernel));
    fixture->phase = "configure";
    tw_status status =
        tw_marked_call(fixture->kernel, &problem, plan, (tw_any_function *)tw_configure);
    if (!tw_failed(status)) {
        tw_buffers buffers = fixture->buffers;
        buffers.packed = tw_arena_tail(
            &packed_arena, tw_round_up_to(tw_align(plan->packed_size), fixture->kernel->alignment));
        fixture->phase = "prepare";
        status = tw_marked_call(plan, &buffers, NULL, (tw_any_function *)tw_prepare);
        fixture->phase = "release";
        tw_release(plan);
    }
    return status;
}

void tw_make_traced_calls(tw_fixture *fixture) {
    if (!warm_up(fixture)) {
        return;
    }
    restore_input(fixture);
    const tw_status status = trace_configure_and_prepare(fixture);
    if (tw_failed(status)) {
        tw_result_skip(fixture->result, status.reason);
    } else if (tw_window_is_empty(&fixture->plan->window)) {
        tw_result_skip(fixture->result, "the output is empty, so run is never called");
    } else {
        fixture->phase = "run";
        tw_marked_run(fixture->plan, &fixture->buffers, &fixture->plan->window,
                      fixture->kernel->run);
    }
}

static double time_calls(const tw_fixture *fixture, size_t calls) {
    restore_input(fixture);
    const double start = tw_clock_seconds();
    for (size_t i = 0; i < calls; i++) {
        run(fixture);
    }
    return tw_clock_seconds() - start;
}

void tw_time_run(tw_fixture *fixture) {
    static double samples[MOST_SAMPLES];
    if (!warm_up(fixture)) {
        return;
    }
    size_t calls = 1;
    while (time_calls(fixture, calls) < shortest_sample) {
        calls *= 2;
    }
    const double end = tw_clock_seconds() + time_budget;
    size_t count = 0;
    while (count < FEWEST_SAMPLES || (count < MOST_SAMPLES && tw_clock_seconds() < end)) {
        samples[count++] = time_calls(fixture, calls) / (double)calls;
    }
    fixture->result->times = (tw_span){(const uint8_t *)samples, count * sizeof *samples};
}
