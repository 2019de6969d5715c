// Calls the functions that build a plan, with canaries round all that they may write.
#include "fixture.h"

#include "arch.h"
#include "blocks.h"

// These functions run once, so what they write must be unlikely to equal the canary.
enum { CANARY = 0xa5 };

static size_t workspace_slack(const tw_fixture *fixture) {
    return tw_fixture_is_lenient(fixture) ? fixture->slack : 0;
}

tw_status tw_fixture_build_plan(tw_fixture *fixture, tw_problem *problem, tw_plan **plan) {
    const size_t header = tw_state_offset();
    tw_workspace *state = &fixture->state;
    tw_workspace_place(state, header + fixture->kernel->state_size, false, workspace_slack(fixture),
                       0);
    *plan = (void *)state->data;
    state->data += header;
    state->size -= header;
    state->before = header - sizeof(tw_plan);
    tw_workspace_arm(state, CANARY);
    fixture->phase = "configure";
    tw_raise_guards();
    const tw_status status = tw_configure(fixture->kernel, problem, *plan);
    tw_lower_guards();
    tw_fixture_report_state(fixture, tw_settle_modes());
    tw_fixture_check_workspace(fixture, state);
    return status;
}

tw_status tw_fixture_prepare(tw_fixture *fixture) {
    tw_workspace *packed = &fixture->packed;
    tw_workspace_place(packed, fixture->plan->packed_size, false, workspace_slack(fixture),
                       fixture->kernel->alignment);
    tw_fill_block(packed->data, tw_poisons[0], packed->size);
    if (fixture->kernel->prepare == NULL) {
        return tw_ok();
    }
    fixture->buffers.packed = packed->data;
    fixture->buffers.scratch = tw_fixture_scratch(fixture, 0, tw_poisons[0], false);
    tw_workspace_arm(&fixture->scratch[0], CANARY);
    tw_workspace_arm(packed, CANARY);
    tw_workspace_arm(&fixture->state, CANARY);
    fixture->phase = "prepare";
    tw_raise_guards();
    const tw_status status = tw_prepare(fixture->plan, &fixture->buffers);
    tw_lower_guards();
    tw_fixture_report_state(fixture, tw_settle_modes());
    tw_fixture_check_workspace(fixture, &fixture->state);
    tw_fixture_check_workspace(fixture, packed);
    tw_fixture_check_workspace(fixture, &fixture->scratch[0]);
    return status;
}

void *tw_fixture_scratch(tw_fixture *fixture, size_t thread, uint8_t poison, bool at_start) {
    tw_workspace *scratch = &fixture->scratch[thread];
    tw_workspace_place(scratch, fixture->plan->scratch_size, at_start, workspace_slack(fixture),
                       fixture->kernel->alignment);
    scratch->canary = poison;
    tw_fill_block(scratch->data - scratch->before, poison,
                  scratch->before + scratch->size + scratch->after);
    return scratch->data;
}
