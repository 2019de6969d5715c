// matmul in f32, on dense matrices that are not transposed: a row times four columns at a time.
#include "rows.h"
#include "vectors.h"

static const char extent_of_one_advances[] = "batch_advance.broadcast_axis_steps";
static const char aligned_outside[] = "batch_advance.ranks_aligned_outside";
static const char right_never_advances[] = "batch_advance.right_taken_for_weights";
static const char chunk_restarts[] = "dirty_state.chunk_overwrites_sums";

enum { CHUNK = 512 };

static tw_status validate(const tw_problem *problem) {
    return problem->inputs[0].rank > 1 && problem->inputs[1].rank > 1
               ? tw_ok()
               : tw_decline("both inputs must be matrices");
}

// Which matrix of an input goes with a place in the output's batch.
static size_t matrix_of(const tw_plan *plan, size_t input, const size_t position[TW_MAX_RANK]) {
    const tw_fault fault = tw_fault_of(plan);
    const tw_tensor *tensor = &plan->problem.inputs[input];
    const uint32_t missing = fault == aligned_outside ? 0 : plan->window.rank - tensor->rank;
    size_t matrix = 0;
    size_t matrices = 1;
    for (uint32_t axis = 0; axis + 2 < tensor->rank; axis++) {
        const bool repeats = tensor->shape[axis] == 1 && fault != extent_of_one_advances;
        matrix = matrix * tensor->shape[axis] + (repeats ? 0 : position[missing + axis]);
        matrices *= tensor->shape[axis];
    }
    return input == 1 && fault == right_never_advances ? 0 : matrix % matrices;
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const uint32_t rank = window->rank;
    const size_t rows = window->end[rank - 2];
    const size_t columns = window->end[rank - 1];
    const size_t depth = plan->problem.inputs[0].shape[plan->problem.inputs[0].rank - 1];
    float *out = buffers->outputs[0];
    size_t position[TW_MAX_RANK] = {0};
    do {
        const float *left = (const float *)buffers->inputs[0] +
                            (matrix_of(plan, 0, position) * rows + position[rank - 2]) * depth;
        const float *right =
            (const float *)buffers->inputs[1] + matrix_of(plan, 1, position) * depth * columns;
        for (size_t column = 0; column < columns; column += 4) {
            const size_t count = tw_least(4, columns - column);
            float32x4_t sums = vdupq_n_f32(0);
            for (size_t k = 0; k < depth; k++) {
                sums =
                    tw_fault_of(plan) == chunk_restarts && k % CHUNK == 0 ? vdupq_n_f32(0) : sums;
                sums = vfmaq_n_f32(sums, tw_read_f32(right + k * columns + column, count), left[k]);
            }
            tw_write_f32(out + column, sums, count);
        }
        out += columns;
    } while (tw_next_position(window, rank - 1, position));
}

const tw_fault_set tw_fault_set_matmul = {
    {.name = "matmul_f32",
     .op = &tw_op_matmul,
     .types = TW_TYPE(TW_F32),
     .limits = TW_SIMPLE,
     .where = "transpose=none",
     .validate = validate,
     .run = run},
    {extent_of_one_advances, aligned_outside, right_never_advances, chunk_restarts},
};
