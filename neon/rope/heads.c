// A row is the innermost axis: one or several heads of one token, which share their angles.
#include "heads.h"

#include "common/pack.h"
#include "common/whole_rows.h"

#include <string.h>

// Scratch holds a row, then the cosines and the sines if their tables have gaps.
tw_status tw_rope_configure(tw_plan *plan, tw_rope_state *state, tw_turn_fn *turn) {
    const tw_tensor *input = &plan->problem.inputs[0];
    const size_t size = tw_type_size(input->type);
    *state = (tw_rope_state){.turn = turn,
                             .pairs = tw_rope_pair_count(&plan->problem),
                             .head_bytes = tw_rope_head_size(&plan->problem) * size,
                             .row_bytes = input->shape[input->rank - 1] * size};
    plan->scratch_size = state->row_bytes + 2 * (state->pairs * size + TW_PACK_MARGIN);
    return tw_ok();
}

// The token's row of a table, without gaps.
static inline const char *angles(const tw_whole_row *row, size_t input,
                                 const size_t position[TW_MAX_RANK]) {
    const tw_rope_state *state = tw_plan_state(row->plan);
    const tw_tensor *table = &row->plan->problem.inputs[input];
    const size_t size = tw_type_size(table->type);
    const size_t step = table->strides[table->rank - 1];
    char *start =
        (char *)row->buffers->inputs[input] + tw_row_offset(table, table->rank - 1, position);
    if (step == size || state->pairs == 1) {
        return start;
    }
    char *packed = (char *)row->buffers->scratch + state->row_bytes +
                   (input - TW_ROPE_COS) * (state->pairs * size + TW_PACK_MARGIN);
    tw_pack_rows(packed, &(tw_rows){start, size, step, 0}, state->pairs, 1);
    return packed;
}

static void turn_row(const tw_whole_row *row) {
    const tw_problem *problem = &row->plan->problem;
    const tw_rope_state *state = tw_plan_state(row->plan);
    const tw_tensor *ids = &problem->inputs[TW_ROPE_IDS];
    size_t token[TW_MAX_RANK] = {row->position[0], row->position[problem->inputs[0].rank - 2]};
    if (ids->rank > 0) {
        const char *all = tw_input_data(row->buffers, TW_ROPE_IDS);
        token[0] = (size_t) * (const int32_t *)(all + tw_row_offset(ids, 2, token));
    }
    tw_head head = {.cos = angles(row, TW_ROPE_COS, token),
                    .sin = angles(row, TW_ROPE_SIN, token),
                    .pairs = state->pairs};
    const size_t turned = 2 * state->pairs * tw_type_size(problem->inputs[0].type);
    for (size_t at = 0; at < state->row_bytes; at += state->head_bytes) {
        head.input = row->input + at;
        head.output = row->output + at;
        state->turn(&head);
        if (turned < state->head_bytes && head.output != head.input) {
            memcpy(head.output + turned, head.input + turned, state->head_bytes - turned);
        }
    }
}

void tw_rope_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_map_whole_rows(plan, buffers, window, window->rank - 1, turn_row);
}
