#include "stage.h"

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
static void fit_to_kernel(tw_stage *stage, tw_problem *problem) {
    const tw_request *request = stage->request;
    const uint32_t limits = stage->kernel->limits;
    tw_placement *placement = &stage->placement;
    *placement = request->placement;
    stage->slack = request->overrides_slack ? request->slack : stage->kernel->contract.slack;
    if ((limits & TW_WHOLE_WINDOW_ONLY) != 0) {
        placement->split_count = 0;
    }
    if ((limits & TW_NOT_IN_PLACE) != 0) {
        placement->in_place = TW_APART;
    }
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_tensor *tensor = tw_problem_edit_tensor(problem, slot);
        stage->striped[slot] = false;
        if (tensor->rank == 0) {
            continue;
        }
        if (!tw_takes_any_gaps(stage->kernel)) {
            tw_fit_gaps(stage->kernel, tensor);
        }
        if (placement->row_guard && (limits & TW_DENSE_ONLY) == 0) {
            stage->striped[slot] =
                tw_spread_rows(tensor, stage->slack + 2 * stage->kernel->alignment);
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
        length += (size_t)snprintf(text + length, size - length, "%s%zu", axis > 0 ? "x" : "",
                                   tensor->shape[axis]);
    }
}

// Whether the op itself, and not the kernel, disagrees with the driver.
static bool has_other_rules(const tw_stage *stage) {
    tw_problem problem = stage->request->problem;
    return tw_failed(tw_problem_complete(&problem));
}

static bool check_shapes(tw_stage *stage, const tw_problem *expected) {
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_tensor *right = &expected->outputs[i];
        const tw_tensor *made = &stage->plan->problem.outputs[i];
        if (!tw_same_shape(right, made) || (right->rank > 0 && right->type != made->type)) {
            char right_text[64];
            char made_text[64];
            print_shape(right, right_text, sizeof right_text);
            print_shape(made, made_text, sizeof made_text);
            tw_result_fail(stage->result, TW_KIND_SHAPE, "configure made output %zu %s, not %s", i,
                           made_text, right_text);
            stage->result->has_other_rules = has_other_rules(stage);
            return false;
        }
    }
    return true;
}

// The driver has completed the problem, so it is what validate would see, unless strides change.
bool tw_stage_offer(tw_stage *stage) {
    const tw_kernel *kernel = stage->kernel;
    if (kernel->validate == NULL || !tw_takes_any_gaps(kernel) ||
        stage->request->placement.row_guard) {
        return true;
    }
    stage->phase = "validate";
    const tw_status status = kernel->validate(&stage->request->problem);
    if (status.code == TW_DECLINED) {
        tw_result_skip(stage->result, status.reason);
    }
    return status.code != TW_DECLINED;
}

bool tw_stage_configure(tw_stage *stage, const tw_problem *problem) {
    tw_problem fitted = *problem;
    fit_to_kernel(stage, &fitted);
    forget_outputs(&fitted, false);
    tw_plan *plan = NULL;
    tw_status status = tw_stage_build_plan(stage, &fitted, &plan);
    if (status.code == TW_INVALID) { // perhaps it expects another output shape
        forget_outputs(&fitted, true);
        status = tw_stage_build_plan(stage, &fitted, &plan);
    }
    if (tw_failed(status)) {
        stage->result->has_other_rules |= status.code == TW_INVALID && has_other_rules(stage);
        tw_result_skip(stage->result, status.reason);
        return false;
    }
    stage->plan = plan;
    stage->prepared = false;
    stage->result->yields = stage->kernel->yields != NULL && stage->kernel->yields(&plan->problem);
    fit_cuts(&stage->placement, plan->tile);
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        if (plan->margins[slot].requested) {
            stage->striped[slot] = false;
            stage->placement.in_place = TW_APART;
        }
    }
    return check_shapes(stage, problem);
}

// False if there is no room.
static bool place_slot(tw_stage *stage, size_t slot, const tw_setting *setting) {
    const tw_tensor *tensor = tw_problem_tensor(&stage->plan->problem, slot);
    const tw_site site = {
        .at_start = setting->at_start,
        .offset = stage->placement.offsets[slot],
        .slack = stage->slack,
        .alignment = stage->kernel->alignment,
        .margin = stage->plan->margins[slot],
        .poison = tw_poisons[setting->memory_poison ^ tw_slot_is_output(slot)],
    };
    tw_placed *placed = &stage->placed[slot];
    if (!tw_has_far_gaps(tensor)) {
        tw_arena *arena =
            &(stage->striped[slot] ? stage->striped_arenas : stage->dense_arenas)[slot];
        arena->striped = stage->striped[slot];
        *placed = tw_place(arena, tensor, &site);
        return true;
    }
    *placed = tw_place_apart(&stage->island_arenas[slot], slot, tensor, &site);
    if (placed->data == NULL) {
        placed->arena = NULL;
        tw_result_skip(stage->result, "the runner has no address space for gaps so wide");
    }
    return placed->data != NULL;
}

static bool place_input(tw_stage *stage, size_t index, const tw_setting *setting,
                        const void *data) {
    const bool shared = stage->placement.in_place == TW_OVER_INPUT0 + index;
    if (!shared && !place_slot(stage, tw_input_slot(index), setting)) {
        return false;
    }
    const tw_placed *input = &stage->placed[shared ? tw_output_slot(0) : tw_input_slot(index)];
    const bool writable = shared || tw_stage_input_is_writable(stage, index);
    tw_placed_store(input, data);
    tw_set_input_data(&stage->buffers, index,
                      writable ? input->data : tw_arena_read_only(input->arena, input->data));
    return true;
}

static bool prepare(tw_stage *stage, const tw_setting *setting) {
    if (!stage->prepared) {
        stage->prepared = true;
        const tw_status status = tw_stage_prepare(stage);
        if (tw_failed(status)) {
            tw_result_skip(stage->result, status.reason);
            return false;
        }
    }
    // What run reads there must not matter.
    tw_workspace_arm(&stage->state, tw_poisons[setting->memory_poison]);
    tw_workspace_arm(&stage->packed, tw_poisons[setting->memory_poison]);
    stage->buffers.packed = tw_stage_protect(stage, &stage->packed, stage->packed.data);
    return true;
}

bool tw_stage_arrange(tw_stage *stage, const tw_setting *setting,
                      const void *const inputs[TW_INPUT_LIMIT]) {
    stage->buffers = (tw_buffers){0};
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        stage->placed[slot].arena = NULL;
    }
    const tw_problem *problem = &stage->plan->problem;
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (problem->outputs[i].rank > 0) {
            if (!place_slot(stage, tw_output_slot(i), setting)) {
                return false;
            }
            tw_set_output_data(&stage->buffers, i, stage->placed[tw_output_slot(i)].data);
        }
    }
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (problem->inputs[i].rank > 0 && !place_input(stage, i, setting, inputs[i])) {
            return false;
        }
    }
    return prepare(stage, setting);
}

void tw_stage_release(tw_stage *stage) {
    tw_plan *plan = stage->plan;
    stage->plan = NULL;
    if (plan != NULL) {
        stage->phase = "release";
        tw_release(plan);
    }
}

void tw_stage_trim(tw_stage *stage) {
    tw_arenas_trim(stage->dense_arenas, TW_SLOT_COUNT);
    for (size_t i = 0; i < TW_MAX_THREADS; i++) {
        tw_arenas_trim(&stage->scratch[i].arena, 1);
    }
    tw_arenas_trim(&stage->packed.arena, 1);
}
