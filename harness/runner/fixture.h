// One kernel set up for one request: its plan, and the guarded memory that it runs in.
#pragma once

#include "placed.h"
#include "protocol/request.h"
#include "protocol/result.h"
#include "trap.h"
#include "workspace.h"

// How the memory is arranged for one run of a plan.
typedef struct tw_setting {
    bool at_start;          // tensors follow a guard page; otherwise one follows them
    size_t memory_poison;   // indexes tw_poisons
    size_t register_poison; // likewise
    bool on_threads;        // if the case asks for threads
} tw_setting;

enum { TW_KEPT_RUNS = 3 };

// Kept from request to request, for its arenas. Start from all zeros.
typedef struct tw_fixture {
    const tw_kernel *kernel;
    const tw_request *request;
    tw_result *result;
    const char *phase; // the kernel's function that is running, for messages

    tw_placement placement; // the request's, less what the kernel cannot do
    size_t slack;
    bool striped[TW_SLOT_COUNT];
    tw_plan *plan; // null unless configured
    bool prepared;

    tw_placed placed[TW_SLOT_COUNT]; // a null arena marks an unused slot
    tw_buffers buffers;
    const tw_plan *lent_plan; // the address that run gets

    tw_arena dense_arenas[TW_SLOT_COUNT], striped_arenas[TW_SLOT_COUNT];
    tw_arena island_arenas[TW_SLOT_COUNT];
    tw_workspace state; // the plan lies just before it
    tw_workspace packed, scratch[TW_MAX_THREADS];

    tw_bytes kept_outputs[TW_KEPT_RUNS][TW_OUTPUT_LIMIT];
    tw_bytes other_input, comparison; // dense copies
} tw_fixture;

// The functions that return bool are false once they have put a refusal or a fault in the result.

// Lets the kernel decline before anything is set up, as most variants of an op do for most cases.
bool tw_fixture_offer(tw_fixture *fixture);
// Configures the kernel for a problem of the request's shapes, and checks the output's.
bool tw_fixture_configure(tw_fixture *fixture, const tw_problem *problem);
// Lays the tensors out and fills `buffers`. Prepares the plan the first time.
bool tw_fixture_arrange(tw_fixture *fixture, const tw_setting *setting,
                        const void *const inputs[TW_INPUT_LIMIT]);
void tw_fixture_release(tw_fixture *fixture);
// Between requests: gives back the memory that only a large case needs.
void tw_fixture_trim(tw_fixture *fixture);

// In plan.c: tw_configure and tw_prepare on guarded memory.
tw_status tw_fixture_build_plan(tw_fixture *fixture, tw_problem *problem, tw_plan **plan);
tw_status tw_fixture_prepare(tw_fixture *fixture);
// Scratch for one call on one thread, with poison in it and round it.
void *tw_fixture_scratch(tw_fixture *fixture, size_t thread, uint8_t poison, bool at_start);

static inline bool tw_fixture_is_lenient(const tw_fixture *fixture) {
    return fixture->request->action == TW_ACTION_CHECK_LENIENTLY;
}

// If so, a write to it shows only by comparison.
static inline bool tw_fixture_input_is_writable(const tw_fixture *fixture, size_t input) {
    return fixture->plan->margins[tw_input_slot(input)].requested || tw_fixture_is_lenient(fixture);
}

// Fails the result if `damage`, a changed canary byte of one of the fixture's workspaces, is not
// null.
void tw_fixture_report_damage(tw_fixture *fixture, const tw_workspace *space,
                              const uint8_t *damage);

static inline void tw_fixture_check_workspace(tw_fixture *fixture, const tw_workspace *space) {
    tw_fixture_report_damage(fixture, space, tw_workspace_find_damage(space));
}

// Fails the result unless `damage`, as tw_checked_call returns it, is 0.
void tw_fixture_report_state(tw_fixture *fixture, uint32_t damage);

// Fails the result with the kind and the place of a fault.
void tw_fixture_report_trap(tw_fixture *fixture, tw_trap trap);

const char *tw_slot_name(size_t slot);
