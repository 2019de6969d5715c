// Says what a kernel did wrong, from the signal and the address of its fault.
#include "stage.h"

#include <signal.h>
#include <string.h>

static bool report_tensor_access(tw_stage *stage, const void *address) {
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        const tw_placed *placed = &stage->placed[slot];
        const uint8_t *place = NULL;
        if (placed->arena == NULL || !tw_arena_locate(placed->arena, address, &place)) {
            continue;
        }
        char where[TW_DETAIL_SIZE];
        tw_placed_describe(placed, tw_slot_name(slot), place, where, sizeof where);
        if (tw_placed_holds(placed, place)) { // mapped, so it was the write that faulted
            tw_result_fail(stage->result, TW_KIND_INPUT_WRITE, "%s wrote at %s", stage->phase,
                           where);
        } else {
            tw_result_fail(stage->result,
                           slot < TW_MAX_INPUTS ? TW_KIND_OVERREAD : TW_KIND_OVERWRITE,
                           "%s touched %s", stage->phase, where);
        }
        return true;
    }
    return false;
}

// The plan, the packed weights and scratch each end at a guard page.
static bool report_tail_access(tw_stage *stage, const tw_arena *arena, size_t size,
                               const char *name, const void *address) {
    const uint8_t *place = NULL;
    if (!tw_arena_locate(arena, address, &place)) {
        return false;
    }
    const ptrdiff_t offset = place - (arena->writable + arena->size - tw_align(size));
    if (offset >= 0 && (size_t)offset < size) {
        tw_result_fail(stage->result, TW_KIND_INPUT_WRITE,
                       "%s wrote at offset %td of %s, which it may only read", stage->phase, offset,
                       name);
    } else {
        tw_result_fail(stage->result, TW_KIND_OVERWRITE, "%s touched offset %td of %s (%zu bytes)",
                       stage->phase, offset, name, size);
    }
    return true;
}

static bool report_access(tw_stage *stage, const void *address) {
    const tw_plan *plan = stage->plan;
    if (report_tail_access(stage, &stage->plan_arena, tw_plan_size(stage->kernel), "the plan",
                           address)) {
        return true;
    }
    bool found = plan != NULL && (report_tensor_access(stage, address) ||
                                  report_tail_access(stage, &stage->packed_arena, plan->packed_size,
                                                     "the packed weights", address));
    for (size_t i = 0; plan != NULL && !found && i < TW_MAX_THREADS; i++) {
        found = report_tail_access(stage, &stage->scratch_arenas[i], plan->scratch_size, "scratch",
                                   address);
    }
    return found;
}

void tw_stage_report_trap(tw_stage *stage, tw_trap trap) {
    tw_result *result = stage->result;
    const bool bad_access = trap.signal == SIGSEGV || trap.signal == SIGBUS;
    if (trap.signal == SIGILL) {
        tw_result_fail(result, TW_KIND_ILLEGAL, "%s executed an instruction that this CPU lacks",
                       stage->phase);
    } else if (bad_access && (uintptr_t)trap.address < tw_page_size()) {
        tw_result_fail(result, TW_KIND_CRASH, "%s used a null pointer", stage->phase);
    } else if (!bad_access || !report_access(stage, trap.address)) {
        // It may have been stopped anywhere, or have written anywhere.
        result->runner_exits = true;
        if (trap.signal == SIGALRM) {
            tw_result_fail(result, TW_KIND_HANG, "%s did not return within %.3g s", stage->phase,
                           stage->request->timeout);
        } else {
            tw_result_fail(result, TW_KIND_CRASH, "%s crashed: %s%s", stage->phase,
                           strsignal(trap.signal), bad_access ? ", far from any tensor" : "");
        }
    }
}
