// One kernel set up for one request: its plan, and the guarded memory that it runs in.
#pragma once

#include "placed.h"
#include "protocol/request.h"
#include "protocol/result.h"
#include "trap.h"

// How the memory is arranged for one run of a plan.
typedef struct tw_setting {
    bool at_start;          // tensors follow a guard page; otherwise one follows them
    size_t memory_poison;   // indexes tw_poisons
    size_t register_poison; // likewise
    bool on_threads;        // if the case asks for threads
} tw_setting;

// Kept from request to request, for its arenas. Start from all zeros.
typedef struct tw_stage {
    const tw_kernel *kernel;
    const tw_request *request;
    tw_result *result;
    const char *phase; // the kernel's function that is running, for messages

    tw_placement placement; // the request's, less what the kernel cannot do
    size_t slack;
    bool striped[TW_MAX_TENSORS];
    tw_plan *plan; // null unless configured
    bool prepared;

    tw_placed placed[TW_MAX_TENSORS]; // a null arena marks an unused slot
    tw_buffers buffers;

    tw_arena dense_arenas[TW_MAX_TENSORS], striped_arenas[TW_MAX_TENSORS];
    tw_arena plan_arena, packed_arena, scratch_arenas[TW_MAX_THREADS];
} tw_stage;

// The functions that return bool are false once they have put a refusal or a fault in the result.

// Lets the kernel decline before anything is set up, as most variants of an op do for most cases.
bool tw_stage_offer(tw_stage *stage);
// Configures the kernel for a problem of the request's shapes, and checks the output's.
bool tw_stage_configure(tw_stage *stage, const tw_problem *problem);
// Lays the tensors out and fills `buffers`. Prepares the plan the first time.
bool tw_stage_arrange(tw_stage *stage, const tw_setting *setting,
                      const void *const inputs[TW_MAX_INPUTS]);
// Poisoned scratch for one call on one thread.
void *tw_stage_scratch(tw_stage *stage, size_t thread, uint8_t poison);
void tw_stage_release(tw_stage *stage);
// Between requests: gives back the memory that only a large case needs.
void tw_stage_trim(tw_stage *stage);

static inline bool tw_stage_is_lenient(const tw_stage *stage) {
    return stage->request->action == TW_ACTION_CHECK_LENIENTLY;
}

// If so, a write to it shows only by comparison.
static inline bool tw_stage_input_is_writable(const tw_stage *stage, size_t input) {
    return stage->plan->margins[input].requested || tw_stage_is_lenient(stage);
}

// Fails the result with the kind and the place of a fault.
void tw_stage_report_trap(tw_stage *stage, tw_trap trap);

const char *tw_slot_name(size_t slot);
