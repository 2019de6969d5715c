// Calls the functions that build a plan, with canaries round all that they may write.
#include "stage.h"

#include "blocks.h"

// These functions run once, so what they write must be unlikely to equal the canary.
enum { CANARY = 0xa5 };

// The state follows the plan with no room between, so the canary before it borrows the plan's last
// bytes: the sizes of a margin, which mean nothing unless the margin is requested.
enum { LAST_SLOT = TW_MAX_TENSORS - 1 };
#define BORROWED_FROM offsetof(tw_plan, margins[LAST_SLOT].before)
_Static_assert(BORROWED_FROM + 2 * sizeof(size_t) == sizeof(tw_plan), "margins end a plan");

static void arm_state(tw_stage *stage, const tw_plan *plan) {
    const bool can_borrow = tw_problem_tensor(&plan->problem, LAST_SLOT)->rank == 0 &&
                            !plan->margins[LAST_SLOT].requested;
    stage->state.before = tw_align(sizeof *plan) - (can_borrow ? BORROWED_FROM : sizeof *plan);
    tw_workspace_arm(&stage->state, CANARY);
}

static void check_state(tw_stage *stage, tw_plan *plan) {
    const bool borrowed = stage->state.before > tw_align(sizeof *plan) - sizeof *plan;
    if (plan->margins[LAST_SLOT].requested) {
        stage->state.before = tw_align(sizeof *plan) - sizeof *plan;
    }
    tw_stage_check_workspace(stage, &stage->state);
    if (borrowed && !plan->margins[LAST_SLOT].requested) {
        plan->margins[LAST_SLOT] = (tw_margin){0};
    }
    stage->state.before = 0;
}

// A kernel whose configure is wrapped, since tw_configure clears the plan just before it calls
// that.
typedef struct stand_in {
    tw_kernel kernel;
    tw_stage *stage;
} stand_in;

static tw_status configure_between_canaries(tw_plan *plan, void *state) {
    tw_stage *stage = ((const stand_in *)plan->kernel)->stage;
    plan->kernel = stage->kernel;
    if (stage->kernel->configure == NULL) {
        return tw_ok();
    }
    arm_state(stage, plan);
    const tw_status status = stage->kernel->configure(plan, state);
    check_state(stage, plan);
    return status;
}

static size_t workspace_slack(const tw_stage *stage) {
    return tw_stage_is_lenient(stage) ? stage->slack : 0;
}

tw_status tw_stage_build_plan(tw_stage *stage, tw_problem *problem, tw_plan **plan) {
    const size_t header = tw_align(sizeof(tw_plan));
    tw_workspace *state = &stage->state;
    tw_workspace_place(state, header + stage->kernel->state_size, false, workspace_slack(stage));
    *plan = (void *)state->data;
    state->data += header;
    state->size -= header;
    state->before = 0;
    stand_in wrapped = {*stage->kernel, stage};
    wrapped.kernel.configure = configure_between_canaries;
    stage->phase = "configure";
    return tw_configure(&wrapped.kernel, problem, *plan);
}

tw_status tw_stage_prepare(tw_stage *stage) {
    tw_workspace *packed = &stage->packed;
    tw_workspace_place(packed, stage->plan->packed_size, false, workspace_slack(stage));
    tw_fill_block(packed->data, tw_poisons[0], packed->size);
    if (stage->kernel->prepare == NULL) {
        return tw_ok();
    }
    stage->buffers.packed = packed->data;
    stage->buffers.scratch = tw_stage_scratch(stage, 0, tw_poisons[0], false);
    tw_workspace_arm(&stage->scratch[0], CANARY);
    tw_workspace_arm(packed, CANARY);
    arm_state(stage, stage->plan);
    stage->phase = "prepare";
    const tw_status status = tw_prepare(stage->plan, &stage->buffers);
    check_state(stage, stage->plan);
    tw_stage_check_workspace(stage, packed);
    tw_stage_check_workspace(stage, &stage->scratch[0]);
    return status;
}

void *tw_stage_scratch(tw_stage *stage, size_t thread, uint8_t poison, bool at_start) {
    tw_workspace *scratch = &stage->scratch[thread];
    tw_workspace_place(scratch, stage->plan->scratch_size, at_start, workspace_slack(stage));
    scratch->canary = poison;
    tw_fill_block(scratch->data - scratch->before, poison,
                  scratch->before + scratch->size + scratch->after);
    return scratch->data;
}
