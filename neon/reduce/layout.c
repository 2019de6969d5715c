// Lanes run *along* the terms of one result if those lie in long rows, and otherwise *across* 16
// results. Elements that do not form whole, contiguous groups are packed into a stage first.
#include "layout.h"

#include "common/constant.h"
#include "common/lanes.h"
#include "common/pack.h"
#include "common/walk.h"

#include <math.h>

enum {
    STAGE_GROUPS = 32,
    BATCH = 4 * TW_GROUP, // results that are stored together
    FEW_RESULTS = 4,      // below this, lanes across results would be mostly empty
};

typedef struct job {
    const tw_reduce_state *state;
    size_t size;   // of an element
    tw_walk terms; // of a result, from its first; a whole walk ends where it began
    bool has_terms;
    _Alignas(TW_ALIGNMENT) char stage[STAGE_GROUPS * TW_QUAD + TW_QUAD];
} job;

static void start_lanes(const job *work, float lanes[TW_GROUP]) {
    const float32x4_t start = vdupq_n_f32(work->state->start);
    const float32x4x4_t group = {{start, start, start, start}};
    vst1q_f32_x4(lanes, group);
}

// Folds rows that fit the stage, laid end to end.
static void fold_packed(job *work, float lanes[TW_GROUP], const tw_rows *from, size_t length,
                        size_t rows) {
    const size_t count = length * rows;
    tw_pack_rows(work->stage, from, length, rows);
    memcpy(work->stage + count * work->size, work->state->padding, TW_QUAD);
    work->state->fold(work->state, lanes, work->stage, (count + TW_GROUP - 1) / TW_GROUP,
                      TW_GROUP * work->size);
}

static void fold_block_along(job *work, float lanes[TW_GROUP], const char *first) {
    enum { CAPACITY = STAGE_GROUPS * TW_GROUP };
    const tw_walk *terms = &work->terms;
    const size_t groups = terms->step[0] == work->size ? terms->length / TW_GROUP : 0;
    for (size_t row = 0; groups > 0 && row < terms->rows; row++) {
        work->state->fold(work->state, lanes, first + row * terms->row_step[0], groups,
                          TW_GROUP * work->size);
    }
    for (size_t column = groups * TW_GROUP; column < terms->length; column += CAPACITY) {
        const size_t length = tw_smaller(CAPACITY, terms->length - column);
        for (size_t row = 0; row < terms->rows; row += CAPACITY / length) {
            const char *corner = first + row * terms->row_step[0] + column * terms->step[0];
            const tw_rows from = {(char *)corner, work->size, terms->step[0], terms->row_step[0]};
            fold_packed(work, lanes, &from, length,
                        tw_smaller(CAPACITY / length, terms->rows - row));
        }
    }
}

static float reduce_along(job *work, const char *first) {
    float lanes[TW_GROUP];
    start_lanes(work, lanes);
    for (bool more = work->has_terms; more; more = tw_walk_next(&work->terms)) {
        fold_block_along(work, lanes, first + work->terms.offset[0]);
    }
    const tw_fold_op op = work->state->op;
    const float32x4x4_t x = vld1q_f32_x4(lanes);
    float32x4_t all = tw_fold_lanes(op, tw_fold_lanes(op, x.val[0], x.val[1]),
                                    tw_fold_lanes(op, x.val[2], x.val[3]));
    all = tw_fold_lanes(op, all, vextq_f32(all, all, 2));
    return vgetq_lane_f32(tw_fold_lanes(op, all, vrev64q_f32(all)), 0);
}

// One row of terms of `count` results, which lie `step` apart. Each packed group starts with an
// element of each result, and its other lanes do not matter.
static void fold_row_across(job *work, float lanes[TW_GROUP], const char *first, size_t count,
                            size_t step) {
    const tw_walk *terms = &work->terms;
    if (count == TW_GROUP && step == work->size) {
        work->state->fold(work->state, lanes, first, terms->length, terms->step[0]);
        return;
    }
    for (size_t done = 0; done < terms->length; done += STAGE_GROUPS) {
        const size_t groups = tw_smaller(STAGE_GROUPS, terms->length - done);
        const tw_rows from = {(char *)first + done * terms->step[0], work->size, step,
                              terms->step[0]};
        tw_pack_rows(work->stage, &from, count, groups);
        memcpy(work->stage + count * groups * work->size, work->state->padding, TW_QUAD);
        work->state->fold(work->state, lanes, work->stage, groups, count * work->size);
    }
}

static void reduce_across(job *work, float lanes[TW_GROUP], const char *first, size_t count,
                          size_t step) {
    tw_walk *terms = &work->terms;
    start_lanes(work, lanes);
    for (bool more = work->has_terms; more; more = tw_walk_next(terms)) {
        for (size_t row = 0; row < terms->rows; row++) {
            fold_row_across(work, lanes, first + terms->offset[0] + row * terms->row_step[0], count,
                            step);
        }
    }
}

// Up to a batch of results, whose first terms lie `step` apart.
static void reduce_batch(job *work, const char *first, size_t step, const tw_rows *output,
                         size_t count) {
    const bool has_long_rows = work->terms.length >= TW_GROUP && work->terms.step[0] < step;
    float results[BATCH] = {0};
    if (has_long_rows || count < FEW_RESULTS) {
        for (size_t i = 0; i < count; i++) {
            results[i] = reduce_along(work, first + i * step);
        }
    } else {
        for (size_t i = 0; i < count; i += TW_GROUP) {
            reduce_across(work, results + i, first + i * step, tw_smaller(TW_GROUP, count - i),
                          step);
        }
    }
    for (size_t i = 0; i < count; i += 4) {
        vst1q_f32(results + i, vmulq_n_f32(vld1q_f32(results + i), work->state->factor));
    }
    const tw_block block = {
        .length = count,
        .rows = 1,
        .operand_count = 2,
        .operands = {*output, {(char *)results, sizeof(float), sizeof(float), 0}},
    };
    tw_map_block(work->state->encode.map.span, &work->state->encode, &block);
}

// Walks the first terms of a window's results, in the input, and the results, in the output.
static void start_walks(job *work, tw_walk *results, const tw_problem *problem,
                        const tw_window *window) {
    const tw_reduce_params *params = tw_params_of(problem);
    const tw_tensor *input = &problem->inputs[0];
    tw_window terms = tw_whole_window(input);
    tw_window firsts = terms;
    size_t output_strides[TW_MAX_RANK] = {0};
    for (uint32_t axis = 0, output_axis = 0; axis < input->rank; axis++) {
        if ((work->state->axes >> axis & 1) != 0) {
            firsts.end[axis] = 1;
            output_axis += params->keep;
        } else {
            terms.end[axis] = 1;
            firsts.begin[axis] = window->begin[output_axis];
            firsts.end[axis] = window->end[output_axis];
            output_strides[axis] = problem->outputs[0].strides[output_axis++];
        }
    }
    static const size_t nowhere[TW_MAX_RANK];
    work->has_terms = !tw_window_is_empty(&terms);
    const size_t *strides[] = {work->has_terms ? input->strides : nowhere, output_strides};
    work->terms = (tw_walk){0};
    if (work->has_terms) {
        tw_walk_start(&work->terms, &terms, strides, 1);
    }
    tw_walk_start(results, &firsts, strides, 2);
}

void tw_reduce_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    job work; // no initializer, which would clear the stage
    work.state = tw_plan_state(plan);
    work.size = tw_type_size(work.state->type);
    tw_walk walk;
    start_walks(&work, &walk, &plan->problem, window);
    do {
        for (size_t row = 0; row < walk.rows; row++) {
            const char *input =
                (const char *)buffers->inputs[0] + walk.offset[0] + row * walk.row_step[0];
            char *output = (char *)buffers->outputs[0] + walk.offset[1] + row * walk.row_step[1];
            for (size_t done = 0; done < walk.length; done += BATCH) {
                const tw_rows to = {output + done * walk.step[1], work.size, walk.step[1], 0};
                reduce_batch(&work, input + done * walk.step[0], walk.step[0], &to,
                             tw_smaller(BATCH, walk.length - done));
            }
        }
    } while (tw_walk_next(&walk));
}

tw_status tw_reduce_configure(tw_plan *plan, tw_reduce_state *state, tw_fold_fn *fold) {
    const tw_reduce_params *params = tw_params_of(&plan->problem);
    const tw_tensor *input = &plan->problem.inputs[0];
    const tw_tensor *output = &plan->problem.outputs[0];
    *state = (tw_reduce_state){.fold = fold,
                               .op = TW_FOLD_ADD,
                               .type = input->type,
                               .zero_point = vgetq_lane_s16(tw_zero_point_of(input), 0),
                               .encode = tw_conversion_from_f32(output),
                               .axes = tw_reduced_axes(&plan->problem)};
    const bool ignores_nan = params->nan == TW_NAN_IGNORE;
    if (params->mode == TW_REDUCE_MAX) {
        state->op = ignores_nan ? TW_FOLD_MAX_NUMBER : TW_FOLD_MAX;
        state->start = -INFINITY;
    } else if (params->mode == TW_REDUCE_MIN) {
        state->op = ignores_nan ? TW_FOLD_MIN_NUMBER : TW_FOLD_MIN;
        state->start = INFINITY;
    }
    double factor = (double)tw_scale_of(input) / tw_scale_of(output);
    for (uint32_t axis = 0; params->mode == TW_REDUCE_MEAN && axis < input->rank; axis++) {
        factor /= (state->axes >> axis & 1) != 0 ? (double)input->shape[axis] : 1;
    }
    state->factor = (float)factor;
    state->encode.factor = 1;
    for (size_t at = 0; at < sizeof state->padding; at += TW_VECTOR) {
        vst1q_u8((uint8_t *)state->padding + at, tw_repeat_real(state->start, input));
    }
    return tw_ok();
}
