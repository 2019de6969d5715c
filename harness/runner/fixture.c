#include "fixture.h"

#include "os.h"
#include "protocol/far.h"

#include <stdio.h>
#include <string.h>

const char *tw_slot_name(size_t slot) {
    static const char *const names[] = {"input 0",  "input 1",  "input 2",  "output 0",
                                        "output 1", "output 2", "output 3", "input 3",
                                        "input 4",  "input 5",  "input 6",  "input 7"};
    return names[slot];
}

// Leaves out of the case what the kernel has declared that it cannot do.
static void fit_to_kernel(tw_fixture *fixture, tw_problem *problem) {
    const tw_request *request = fixture->request;
    const uint32_t limits = fixture->kernel->limits;
    tw_placement *placement = &fixture->placement;
    *placement = request->placement;
    fixture->slack = request->overrides_slack ? request->slack : fixture->kernel->contract.slack;
    placement->row_guard &= tw_this_system.has_row_guards;
    placement->threads = tw_this_system.has_threads ? placement->threads : 0;
    if ((limits & TW_WHOLE_WINDOW_ONLY) != 0) {
        placement->split_count = 0;
    }
    if ((limits & TW_NOT_IN_PLACE) != 0) {
        placement->in_place = TW_APART;
    }
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(problem, slot);
        fixture->striped[slot] = false;
        if (tensor->rank == 0) {
            continue;
        }
        if (!tw_takes_any_gaps(fixture->kernel)) {
            tw_fit_gaps(fixture->kernel, tensor);
        }
        if (placement->row_guard && (limits & TW_DENSE_ONLY) == 0) {
            fixture->striped[slot] =
                tw_spread_rows(tensor, fixture->slack + 2 * fixture->kernel->alignment);
        }
    }
}

// Moves each cut back to the start of its tile, or out of the first tile to the second. A cut that
// this puts past the end of its axis cuts nothing.
static void fit_cuts(tw_placement *placement, const size_t tiles[TW_MAX_RANK]) {
    for (size_t i = 0; i + 1 < placement->split_count; i += 2) {
        const size_t tile = placement->split[i] < TW_MAX_RANK ? tiles[placement->split[i]] : 0;
        size_t *position = &placement->split[i + 1];
        if (tile > 0 && *position > 0) {
            *position = *position > tile ? *position / tile * tile : tile;
        }
    }
}

// Empties output descriptions, so that configure has to work them out.
static void forget_outputs(tw_problem *problem, bool strided_too) {
    for (size_t i = !tw_op_has_inputs(problem->op); i < TW_OUTPUT_LIMIT; i++) {
        tw_tensor *output = &problem->outputs[i];
        if (output->rank > 0 && (strided_too || tw_tensor_is_dense(output))) {
            *output = (tw_tensor){.type = output->type, .quantization = output->quantization};
        }
    }
}

static void print_shape(const tw_tensor *tensor, char *text, size_t size) {
    size_t length = (size_t)snprintf(text, size, "%s ", tw_type_names[tensor->type]);
    for (uint32_t axis = 0; axis < tensor->rank && length < size; axis++) {
        length += (size_t)snprintf(text + length, size - length, "%s%lu", axis > 0 ? "x" : "",
                                   (unsigned long)tensor->shape[axis]);
    }
}

// Whether the op itself, and not the kernel, disagrees with the driver.
static bool has_other_rules(const tw_fixture *fixture) {
    tw_problem problem = fixture->request->problem;
    return tw_failed(tw_problem_complete(&problem));
}

static bool check_shapes(tw_fixture *fixture, const tw_problem *expected) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_tensor *right = &expected->outputs[i];
        const tw_tensor *made = &fixture->plan->problem.outputs[i];
        if (!tw_same_shape(right, made) || (right->rank > 0 && right->type != made->type)) {
            char right_text[64];
            char made_text[64];
            print_shape(right, right_text, sizeof right_text);
            print_shape(made, made_text, sizeof made_text);
            tw_result_fail(fixture->result, TW_KIND_SHAPE, "configure made output %lu %s, not %s",
                           (unsigned long)i, made_text, right_text);
            fixture->result->has_other_rules = has_other_rules(fixture);
            return false;
        }
    }
    return true;
}

// The driver has completed the problem, so it is what validate would see, unless strides change.
bool tw_fixture_offer(tw_fixture *fixture) {
    const tw_kernel *kernel = fixture->kernel;
    if (kernel->validate == NULL || !tw_takes_any_gaps(kernel) ||
        fixture->request->placement.row_guard) {
        return true;
    }
    fixture->phase = "validate";
    const tw_status status = kernel->validate(&fixture->request->problem);
    if (status.code == TW_DECLINED) {
        tw_result_skip(fixture->result, status.reason);
    }
    return status.code != TW_DECLINED;
}

bool tw_fixture_configure(tw_fixture *fixture, const tw_problem *problem) {
    tw_problem fitted = *problem;
    fit_to_kernel(fixture, &fitted);
    forget_outputs(&fitted, false);
    tw_plan *plan = NULL;
    tw_status status = tw_fixture_build_plan(fixture, &fitted, &plan);
    if (status.code == TW_INVALID) { // perhaps it expects another output shape
        forget_outputs(&fitted, true);
        status = tw_fixture_build_plan(fixture, &fitted, &plan);
    }
    if (tw_failed(status)) {
        fixture->result->has_other_rules |= status.code == TW_INVALID && has_other_rules(fixture);
        tw_result_skip(fixture->result, status.reason);
        return false;
    }
    fixture->plan = plan;
    fixture->prepared = false;
    fixture->result->yields =
        fixture->kernel->yields != NULL && fixture->kernel->yields(&plan->problem);
    fit_cuts(&fixture->placement, plan->tile);
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        if (plan->margins[slot].requested) {
            fixture->striped[slot] = false;
            fixture->placement.in_place = TW_APART;
        }
    }
    return check_shapes(fixture, problem);
}

// False if there is no room.
static bool place_slot(tw_fixture *fixture, size_t slot, const tw_setting *setting) {
    const tw_tensor *tensor = tw_problem_tensor(&fixture->plan->problem, slot);
    const tw_site site = {
        .at_start = setting->at_start,
        .offset = fixture->placement.offsets[slot],
        .slack = fixture->slack,
        .alignment = fixture->kernel->alignment,
        .margin = fixture->plan->margins[slot],
        .poison = tw_poisons[setting->memory_poison ^ tw_slot_is_output(slot)],
    };
    tw_placed *placed = &fixture->placed[slot];
    if (!tw_has_far_gaps(tensor)) {
        tw_arena *arena =
            &(fixture->striped[slot] ? fixture->striped_arenas : fixture->dense_arenas)[slot];
        arena->striped = fixture->striped[slot];
        *placed = tw_place(arena, tensor, &site);
        return true;
    }
    *placed = tw_place_apart(&fixture->island_arenas[slot], slot, tensor, &site);
    if (placed->data == NULL) {
        placed->arena = NULL;
        tw_result_skip(fixture->result, "the runner has no address space for gaps so wide");
    }
    return placed->data != NULL;
}

static bool place_input(tw_fixture *fixture, size_t index, const tw_setting *setting,
                        const void *data) {
    const bool shared = fixture->placement.in_place == TW_OVER_INPUT0 + index;
    if (!shared && !place_slot(fixture, tw_input_slot(index), setting)) {
        return false;
    }
    const tw_placed *input = &fixture->placed[shared ? tw_output_slot(0) : tw_input_slot(index)];
    const bool writable = shared || tw_fixture_input_is_writable(fixture, index);
    tw_placed_store(input, data);
    tw_set_input_data(&fixture->buffers, index,
                      tw_arena_lend(input->arena, input->data, !writable));
    return true;
}

static bool prepare(tw_fixture *fixture, const tw_setting *setting) {
    if (!fixture->prepared) {
        fixture->prepared = true;
        const tw_status status = tw_fixture_prepare(fixture);
        if (tw_failed(status)) {
            tw_result_skip(fixture->result, status.reason);
            return false;
        }
    }
    // What run reads there must not matter.
    tw_workspace_arm(&fixture->state, tw_poisons[setting->memory_poison]);
    tw_workspace_arm(&fixture->packed, tw_poisons[setting->memory_poison]);
    const bool read_only = !tw_fixture_is_lenient(fixture);
    fixture->lent_plan = tw_arena_lend(&fixture->state.arena, fixture->plan, read_only);
    fixture->buffers.packed =
        tw_arena_lend(&fixture->packed.arena, fixture->packed.data, read_only);
    return true;
}

bool tw_fixture_arrange(tw_fixture *fixture, const tw_setting *setting,
                        const void *const inputs[TW_INPUT_LIMIT]) {
    fixture->buffers = (tw_buffers){0};
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        fixture->placed[slot].arena = NULL;
    }
    const tw_problem *problem = &fixture->plan->problem;
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (problem->outputs[i].rank > 0) {
            if (!place_slot(fixture, tw_output_slot(i), setting)) {
                return false;
            }
            tw_set_output_data(&fixture->buffers, i, fixture->placed[tw_output_slot(i)].data);
        }
    }
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (problem->inputs[i].rank > 0 && !place_input(fixture, i, setting, inputs[i])) {
            return false;
        }
    }
    return prepare(fixture, setting);
}

void tw_fixture_release(tw_fixture *fixture) {
    tw_plan *plan = fixture->plan;
    fixture->plan = NULL;
    if (plan != NULL) {
        fixture->phase = "release";
        tw_release(plan);
    }
}

void tw_fixture_trim(tw_fixture *fixture) {
    tw_arenas_trim(fixture->dense_arenas, TW_SLOT_COUNT);
    for (size_t i = 0; i < TW_MAX_THREADS; i++) {
        tw_arenas_trim(&fixture->scratch[i].arena, 1);
    }
    tw_arenas_trim(&fixture->packed.arena, 1);
    if (tw_this_system.batch_size == 0) {
        for (size_t i = 0; i < TW_KEPT_RUNS * TW_OUTPUT_LIMIT; i++) {
            tw_bytes_free(&fixture->kept_outputs[i / TW_OUTPUT_LIMIT][i % TW_OUTPUT_LIMIT]);
        }
        tw_bytes_free(&fixture->other_input);
        tw_bytes_free(&fixture->comparison);
    }
}
