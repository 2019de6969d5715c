// Says what a kernel did wrong, from the kind and the address of its fault.
#include "arch.h"
#include "fixture.h"

// The slot of the tensor at or near the address; TW_SLOT_COUNT if there is none.
static size_t find_tensor(const tw_fixture *fixture, const void *address, const uint8_t **place,
                          char where[TW_DETAIL_SIZE]) {
    for (size_t slot = 0; fixture->plan != NULL && slot < TW_SLOT_COUNT; slot++) {
        const tw_placed *placed = &fixture->placed[slot];
        if (placed->arena != NULL && tw_arena_locate(placed->arena, address, place)) {
            tw_placed_describe(placed, tw_slot_name(slot), *place, where, TW_DETAIL_SIZE);
            return slot;
        }
    }
    return TW_SLOT_COUNT;
}

static bool report_tensor_access(tw_fixture *fixture, const void *address) {
    const uint8_t *place = NULL;
    char where[TW_DETAIL_SIZE];
    const size_t slot = find_tensor(fixture, address, &place, where);
    if (slot == TW_SLOT_COUNT) {
        return false;
    }
    if (tw_placed_holds(&fixture->placed[slot],
                        place)) { // mapped, so it was the write that faulted
        tw_result_fail(fixture->result, TW_KIND_INPUT_WRITE, "%s wrote at %s", fixture->phase,
                       where);
    } else {
        tw_result_fail(fixture->result,
                       tw_slot_is_output(slot) ? TW_KIND_OVERWRITE : TW_KIND_OVERREAD,
                       "%s touched %s", fixture->phase, where);
    }
    return true;
}

static void report_misalignment(tw_fixture *fixture, const void *address) {
    const uint8_t *place = NULL;
    char where[TW_DETAIL_SIZE] = "a place in no tensor";
    fixture->result->runner_exits = find_tensor(fixture, address, &place, where) == TW_SLOT_COUNT;
    tw_result_fail(fixture->result, TW_KIND_CRASH, "%s made a misaligned access at %s",
                   fixture->phase, where);
}

static const char *name_of(const tw_fixture *fixture, const tw_workspace *space) {
    return space == &fixture->state    ? "the state"
           : space == &fixture->packed ? "the packed weights"
                                       : "scratch";
}

static void report_stray(tw_fixture *fixture, const tw_workspace *space, const char *verb,
                         long offset) {
    tw_result_fail(fixture->result, TW_KIND_OVERWRITE, "%s %s offset %ld, %s of %s (%lu bytes)%s",
                   fixture->phase, verb, offset, offset < 0 ? "before the start" : "past the end",
                   name_of(fixture, space), (unsigned long)space->size,
                   fixture->slack > 0 && offset > 0 ? "; slack applies only to tensors" : "");
}

void tw_fixture_report_damage(tw_fixture *fixture, const tw_workspace *space,
                              const uint8_t *damage) {
    if (damage != NULL) {
        report_stray(fixture, space, "wrote at", damage - space->data);
    }
}

void tw_fixture_report_state(tw_fixture *fixture, uint32_t damage) {
    if (damage != 0) {
        char what[TW_DETAIL_SIZE];
        tw_describe_damage(damage, what, sizeof what);
        tw_result_fail(fixture->result, TW_KIND_ABI, "%s %s", fixture->phase, what);
    }
}

static bool report_workspace_access(tw_fixture *fixture, const tw_workspace *space,
                                    const void *address) {
    const uint8_t *place = NULL;
    if (!tw_arena_locate(&space->arena, address, &place)) {
        return false;
    }
    const long offset = place - space->data;
    const long in_plan = offset + (long)tw_state_offset();
    const bool is_plan =
        space == &fixture->state && in_plan >= 0 && (size_t)in_plan < sizeof(tw_plan);
    if (is_plan || (offset >= 0 && (size_t)offset < space->size)) {
        tw_result_fail(fixture->result, TW_KIND_INPUT_WRITE,
                       "%s wrote at offset %ld of %s, which it may only read", fixture->phase,
                       is_plan ? in_plan : offset, is_plan ? "the plan" : name_of(fixture, space));
    } else {
        report_stray(fixture, space, "touched", offset);
    }
    return true;
}

static bool report_access(tw_fixture *fixture, const void *address) {
    if (report_workspace_access(fixture, &fixture->state, address)) {
        return true;
    }
    const bool has_plan = fixture->plan != NULL;
    bool found = has_plan && (report_tensor_access(fixture, address) ||
                              report_workspace_access(fixture, &fixture->packed, address));
    for (size_t i = 0; has_plan && !found && i < TW_MAX_THREADS; i++) {
        found = report_workspace_access(fixture, &fixture->scratch[i], address);
    }
    return found;
}

void tw_fixture_report_trap(tw_fixture *fixture, tw_trap trap) {
    tw_result *result = fixture->result;
    const bool bad_access = trap.kind == TW_TRAP_ACCESS;
    if (trap.kind == TW_TRAP_NO_ROOM) {
        tw_result_skip(result, trap.name);
    } else if (trap.kind == TW_TRAP_INSTRUCTION) {
        tw_result_fail(result, TW_KIND_ILLEGAL, "%s executed %s", fixture->phase,
                       tw_describe_illegal(trap.address, trap.in_streaming_mode));
    } else if (trap.kind == TW_TRAP_MISALIGNED) {
        report_misalignment(fixture, trap.address);
    } else if (trap.kind == TW_TRAP_STACK) {
        tw_result_fail(result, TW_KIND_CRASH, "%s overflowed the stack", fixture->phase);
    } else if (bad_access && (uintptr_t)trap.address < tw_page_size()) {
        tw_result_fail(result, TW_KIND_CRASH, "%s used a null pointer", fixture->phase);
    } else if (!bad_access || !report_access(fixture, trap.address)) {
        // It may have been stopped anywhere, or have written anywhere.
        result->runner_exits = true;
        if (trap.kind == TW_TRAP_HANG) {
            tw_result_fail(result, TW_KIND_HANG, "%s did not return within %.3g s", fixture->phase,
                           fixture->request->timeout);
        } else {
            tw_result_fail(result, TW_KIND_CRASH, "%s crashed: %s%s", fixture->phase, trap.name,
                           bad_access ? ", far from any tensor" : "");
        }
    }
}
