// Calls the functions that build a plan, with canaries round all that they may write.
#include "stage.h"

#include "arch.h"
#include "blocks.h"

// These functions run once, so what they write must be unlikely to equal the canary.
enum { CANARY = 0xa5 };

static size_t workspace_slack(const tw_stage *stage) {
    return tw_stage_is_lenient(stage) ? stage->slack : 0;
}

tw_status tw_stage_build_plan(tw_stage *stage, tw_problem *problem, tw_plan **plan) {
    const size_t header = tw_state_offset();
    tw_workspace *state = &stage->state;
    tw_workspace_place(state, header + stage->kernel->state_size, false, workspace_slack(stage), 0);
    *plan = (void *)state->data;
    state->data += header;
    state->size -= header;
    state->before = header - sizeof(tw_plan);
    tw_workspace_arm(state, CANARY);
    stage->phase = "configure";
    const tw_status status = tw_configure(stage->kernel, problem, *plan);
    tw_stage_report_state(stage, tw_settle_modes());
    tw_stage_check_workspace(stage, state);
    return status;
}

tw_status tw_stage_prepare(tw_stage *stage) {
    tw_workspace *packed = &stage->packed;
    tw_workspace_place(packed, stage->plan->packed_size, false, workspace_slack(stage),
                       stage->kernel->alignment);
    tw_fill_block(packed->data, tw_poisons[0], packed->size);
    if (stage->kernel->prepare == NULL) {
        return tw_ok();
    }
    stage->buffers.packed = packed->data;
    stage->buffers.scratch = tw_stage_scratch(stage, 0, tw_poisons[0], false);
    tw_workspace_arm(&stage->scratch[0], CANARY);
    tw_workspace_arm(packed, CANARY);
    tw_workspace_arm(&stage->state, CANARY);
    stage->phase = "prepare";
    const tw_status status = tw_prepare(stage->plan, &stage->buffers);
    tw_stage_report_state(stage, tw_settle_modes());
    tw_stage_check_workspace(stage, &stage->state);
    tw_stage_check_workspace(stage, packed);
    tw_stage_check_workspace(stage, &stage->scratch[0]);
    return status;
}

void *tw_stage_scratch(tw_stage *stage, size_t thread, uint8_t poison, bool at_start) {
    tw_workspace *scratch = &stage->scratch[thread];
    tw_workspace_place(scratch, stage->plan->scratch_size, at_start, workspace_slack(stage),
                       stage->kernel->alignment);
    scratch->canary = poison;
    tw_fill_block(scratch->data - scratch->before, poison,
                  scratch->before + scratch->size + scratch->after);
    return scratch->data;
}
