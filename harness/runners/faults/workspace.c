// floor in f32, beside a constant that passes through each kind of working memory. Its size is no
// multiple of the alignment.
#include "rows.h"

static const char state_after[] = "workspace.configure_past_state";
static const char state_before[] = "workspace.configure_before_state";
static const char state_in_prepare[] = "workspace.prepare_before_state";
static const char packed_after[] = "workspace.prepare_past_packed";
static const char packed_before[] = "workspace.prepare_before_packed";
static const char scratch_in_prepare[] = "workspace.prepare_past_scratch";
static const char scratch_after[] = "workspace.run_past_scratch";
static const char scratch_before[] = "workspace.run_before_scratch";
static const char scratch_of_a_piece[] = "workspace.piece_past_scratch";
static const char packed_in_run[] = "workspace.run_past_packed";

enum { LANES = 3, SIZE = LANES * sizeof(float) };

// Each fault lies in a path for long rows.
static bool has_fault(const tw_plan *plan, tw_fault fault) {
    const tw_tensor *output = &plan->problem.outputs[0];
    return tw_fault_of(plan) == fault && output->shape[output->rank - 1] >= 8;
}

static void stray(const tw_plan *plan, tw_fault fault, void *memory, ptrdiff_t offset) {
    if (has_fault(plan, fault)) {
        ((volatile uint8_t *)memory)[offset] = 0;
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    plan->packed_size = plan->scratch_size = SIZE;
    memcpy(state, (const float[LANES]){1, 1, 1}, SIZE);
    stray(plan, state_after, state, SIZE);
    stray(plan, state_before, state, -1);
    return tw_ok();
}

static tw_status prepare(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    memcpy(buffers->packed, memcpy(buffers->scratch, state, SIZE), SIZE);
    stray(plan, state_in_prepare, state, -1);
    stray(plan, packed_after, buffers->packed, SIZE + 3);
    stray(plan, packed_before, buffers->packed, -1);
    stray(plan, scratch_in_prepare, buffers->scratch, SIZE);
    return tw_ok();
}

static void floor_row(const tw_row *row) {
    for (size_t i = 0; i < row->length; i++) {
        ((float *)row->out)[i] = floorf(((const float *)row->in[0])[i]);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    memcpy(buffers->scratch, buffers->packed, SIZE);
    stray(plan, scratch_after, buffers->scratch, SIZE);
    stray(plan, scratch_before, buffers->scratch, -1);
    stray(plan, packed_in_run, buffers->packed, SIZE);
    if (window->begin[window->rank - 1] > 0) {
        stray(plan, scratch_of_a_piece, buffers->scratch, SIZE + 1);
    }
    tw_each_row(plan, buffers, window, floor_row);
}

const tw_fault_set tw_fault_set_workspace = {
    {.name = "staged_floor",
     .op = &tw_op_floor,
     .types = TW_TYPE(TW_F32),
     .state_size = SIZE,
     .validate = tw_validate_rows,
     .configure = configure,
     .prepare = prepare,
     .run = run},
    {state_after, state_before, state_in_prepare, packed_after, packed_before, scratch_in_prepare,
     scratch_after, scratch_before, scratch_of_a_piece, packed_in_run},
};
