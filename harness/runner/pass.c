#include "pass.h"

#include "arch.h"
#include "os.h"
#include "pieces.h"
#include "threads.h"

#include <stdatomic.h>
#include <string.h>

typedef struct pass {
    tw_fixture *fixture;
    const tw_setting *setting;
    const void *const *inputs;
    void *const *outputs;
    tw_pieces pieces;
    atomic_uint clobbered; // as tw_checked_call returns it
    const uint8_t *scratch_damage[TW_MAX_THREADS];
} pass;

static void call_kernel(pass *self, const tw_window *window, size_t thread) {
    tw_fixture *fixture = self->fixture;
    tw_buffers buffers = fixture->buffers;
    buffers.scratch = tw_fixture_scratch(fixture, thread, tw_poisons[self->setting->memory_poison],
                                         self->setting->at_start);
    const uint64_t poison = tw_poisons[self->setting->register_poison] * 0x0101010101010101U;
    tw_raise_guards();
    const uint32_t clobbered =
        tw_checked_call(fixture->lent_plan, &buffers, window, fixture->kernel->run, poison);
    tw_lower_guards();
    if (clobbered != 0) {
        self->clobbered |= clobbered;
    }
    if (self->scratch_damage[thread] == NULL) {
        self->scratch_damage[thread] = tw_workspace_find_damage(&fixture->scratch[thread]);
    }
}

// Takes the window's elements out of a tensor that started as `original`, and checks that no
// other element changed. Leaves all elements poisoned.
static bool others_are_unchanged(tw_fixture *fixture, const tw_placed *placed,
                                 const tw_window *window, const void *original) {
    const size_t size = tw_dense_size(&placed->tensor);
    uint8_t *copy = memcpy(tw_bytes_reserve(&fixture->comparison, size), original, size);
    const tw_window whole = tw_whole_window(&placed->tensor);
    // What lies before and after the window on each axis in turn makes up the rest.
    tw_window rest = whole;
    for (uint32_t axis = 0; axis < whole.rank; axis++) {
        tw_window before = rest;
        tw_window after = rest;
        before.end[axis] = rest.begin[axis] = window->begin[axis];
        after.begin[axis] = rest.end[axis] = window->end[axis];
        tw_placed_gather(placed, &before, copy);
        tw_placed_gather(placed, &after, copy);
    }
    return memcmp(copy, original, size) == 0;
}

// Moves a window's share out of an output, and checks that nothing else there was written.
static void collect(const pass *self, size_t output, const tw_window *window) {
    tw_fixture *fixture = self->fixture;
    const size_t slot = tw_output_slot(output);
    const tw_placed *placed = &fixture->placed[slot];
    const tw_in_place in_place = output == 0 ? fixture->placement.in_place : TW_APART;
    const bool is_part = !tw_window_contains(window, &fixture->plan->window);
    const void *original = in_place != TW_APART ? self->inputs[in_place - TW_OVER_INPUT0] : NULL;
    const tw_window whole = tw_whole_window(&placed->tensor); // outputs may differ in shape
    tw_placed_gather(placed, is_part ? window : &whole, self->outputs[output]);
    if (is_part && original != NULL && !others_are_unchanged(fixture, placed, window, original)) {
        tw_result_fail(fixture->result, TW_KIND_OVERWRITE,
                       "run changed elements of output 0 outside its window");
    }
    const bool owns_padding = fixture->plan->margins[slot].requested;
    const uint8_t *damage = owns_padding ? NULL : tw_placed_find_damage(placed);
    if (damage != NULL) {
        char where[TW_DETAIL_SIZE];
        tw_placed_describe(placed, tw_slot_name(slot), damage, where, sizeof where);
        tw_result_fail(fixture->result, TW_KIND_OVERWRITE, "run wrote at %s%s", where,
                       tw_placed_holds(placed, damage) ? ", outside its window" : "");
        tw_placed_poison(placed);
    }
    if (is_part && original != NULL) {
        tw_placed_store(placed, original);
    }
}

static void check_workspaces(const pass *self) {
    tw_fixture *fixture = self->fixture;
    for (size_t i = 0; i < TW_MAX_THREADS; i++) {
        if (self->scratch_damage[i] != NULL) {
            tw_fixture_report_damage(fixture, &fixture->scratch[i], self->scratch_damage[i]);
        }
    }
    if (tw_fixture_is_lenient(fixture)) { // otherwise they are read-only
        tw_fixture_check_workspace(fixture, &fixture->state);
        tw_fixture_check_workspace(fixture, &fixture->packed);
    }
}

static void check_after(const pass *self, const tw_window *window) {
    tw_fixture_report_state(self->fixture, self->clobbered);
    check_workspaces(self);
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (tw_output_data(&self->fixture->buffers, i) != NULL) {
            collect(self, i, window);
        }
    }
}

static void run_in_turn(pass *self) {
    tw_result *result = self->fixture->result;
    for (size_t i = 0; i < self->pieces.count; i++) {
        call_kernel(self, &self->pieces.windows[i], 0);
        const uint32_t stack = (uint32_t)tw_stack_used();
        result->stack = stack > result->stack ? stack : result->stack;
        check_after(self, &self->pieces.windows[i]);
    }
}

static void run_share(void *context, size_t thread) {
    pass *self = context;
    for (size_t i = thread; i < self->pieces.count; i += self->fixture->placement.threads) {
        call_kernel(self, &self->pieces.windows[i], thread);
    }
}

static bool run_on_threads(pass *self) {
    const tw_placed *output = &self->fixture->placed[tw_output_slot(0)];
    const tw_gate gate = {output->zone, output->zone_count == 1 ? output->zone_size : 0};
    const size_t threads = self->fixture->placement.threads;
    const tw_trap trap = tw_run_on_threads(
        threads < self->pieces.count ? threads : self->pieces.count, gate, run_share, self);
    if (trap.kind != TW_TRAP_NONE) {
        tw_fixture_report_trap(self->fixture, trap);
        return false;
    }
    check_after(self, &self->fixture->plan->window);
    return true;
}

// Poisons the inputs, for a kernel that keeps pointers to them.
static void retire_inputs(const pass *self) {
    tw_fixture *fixture = self->fixture;
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        const tw_placed *placed = &fixture->placed[tw_input_slot(i)];
        if (placed->arena == NULL) {
            continue;
        }
        const tw_window nothing = {.rank = placed->tensor.rank};
        if (tw_fixture_input_is_writable(fixture, i) &&
            !others_are_unchanged(fixture, placed, &nothing, self->inputs[i])) {
            tw_result_fail(fixture->result, TW_KIND_INPUT_WRITE, "run changed input %lu",
                           (unsigned long)i);
        }
        tw_placed_poison(placed);
    }
}

bool tw_run_pass(tw_fixture *fixture, const tw_setting *setting,
                 const void *const inputs[TW_INPUT_LIMIT], void *const outputs[TW_OUTPUT_LIMIT]) {
    if (!tw_fixture_arrange(fixture, setting, inputs)) {
        return false;
    }
    pass self;
    self.fixture = fixture;
    self.setting = setting;
    self.inputs = inputs;
    self.outputs = outputs;
    atomic_init(&self.clobbered, 0);
    memset((void *)self.scratch_damage, 0, sizeof self.scratch_damage);
    tw_cut_window(&fixture->plan->window, &fixture->placement, fixture->request->seed,
                  &self.pieces);
    fixture->phase = "run";
    const bool threaded =
        setting->on_threads && fixture->placement.threads > 1 && self.pieces.count > 1;
    if (!threaded) {
        run_in_turn(&self);
    } else if (!run_on_threads(&self)) {
        return false;
    }
    retire_inputs(&self);
    return true;
}
