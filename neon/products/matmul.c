// matmul: for each matrix of the batch, one block of the output at a time.
#include "product.h"
#include "products.h"
#include "totals.h"

#include "common/walk.h"

enum { BLOCK = 64, OUTPUT = 2 }; // rows and columns of the output; its place after the inputs

typedef struct matmul {
    const tw_method *method;
    tw_view views[3];               // of the first matrices, without their addresses
    size_t strides[3][TW_MAX_RANK]; // along the batch; 0 where an input is broadcast
    uint32_t batch_rank;
    bool has_rows, has_columns; // as axes of the output, which a vector does not give it
    tw_conversion finish;
    size_t totals, exact_totals; // where they begin in scratch; 0 if the second are not needed
} matmul;

// An input with its depth as the columns.
static tw_view describe_input(const tw_problem *problem, size_t input, matmul *self) {
    const tw_tensor *tensor = &problem->inputs[input];
    const tw_matmul_axes axes = tw_matmul_axes_of(problem, input);
    for (uint32_t axis = 0; axis < axes.batch_rank; axis++) {
        self->strides[input][self->batch_rank - axes.batch_rank + axis] =
            tensor->shape[axis] > 1 ? tensor->strides[axis] : 0;
    }
    return (tw_view){.type = tensor->type,
                     .rows = tensor->rank > 1 ? tensor->shape[axes.kept] : 1,
                     .columns = tensor->shape[axes.depth],
                     .row_step = tensor->strides[axes.kept],
                     .column_step = tensor->strides[axes.depth],
                     .zero_point =
                         tw_type_is_float(tensor->type) ? 0 : tensor->quantization.zero_point};
}

static tw_status configure(tw_plan *plan, void *state) {
    matmul *self = state;
    const tw_problem *problem = &plan->problem;
    const tw_tensor *output = &problem->outputs[0];
    self->method = plan->kernel->user;
    self->has_rows = problem->inputs[0].rank > 1;
    self->has_columns = problem->inputs[1].rank > 1;
    // The product of two vectors has one axis, which serves as a batch.
    self->batch_rank = output->rank - self->has_rows - self->has_columns;
    self->views[0] = describe_input(problem, 0, self);
    self->views[1] = tw_transposed(describe_input(problem, 1, self));
    self->views[OUTPUT] = (tw_view){.type = output->type,
                                    .row_step = output->strides[self->batch_rank],
                                    .column_step = output->strides[output->rank - 1]};
    memcpy(self->strides[OUTPUT], output->strides, sizeof output->strides);
    const size_t rows = tw_smaller(self->views[0].rows, BLOCK);
    const size_t columns = tw_smaller(self->views[1].columns, BLOCK);
    self->totals = tw_product_scratch(rows, self->views[0].columns);
    const size_t count = rows * tw_totals_step(columns);
    plan->scratch_size = self->totals + count * sizeof(float);
    self->finish = tw_conversion_from_f32(output);
    if (tw_type_is_quantized(output->type)) {
        self->finish.factor =
            (float)((double)problem->inputs[0].quantization.scale *
                    problem->inputs[1].quantization.scale / output->quantization.scale);
        if (self->views[0].columns > TW_PRODUCT_CHUNK) {
            self->exact_totals = plan->scratch_size;
            plan->scratch_size += count * sizeof(double);
        }
    }
    return tw_ok();
}

// Leaves the product in the totals. Deep sums of integers go through doubles, to stay exact.
static void sum_block(const matmul *self, tw_view left, tw_view right, char *scratch) {
    float *totals = (float *)(scratch + self->totals);
    const size_t count = left.rows * tw_totals_step(right.columns);
    const size_t depth = left.columns;
    const size_t most = self->exact_totals > 0 ? TW_PRODUCT_CHUNK : depth;
    size_t first = 0;
    do {
        const size_t terms = tw_smaller(depth - first, most);
        memset(totals, 0, count * sizeof *totals);
        tw_add_product(self->method, tw_view_columns(left, first, terms),
                       tw_view_rows(right, first, terms), totals, scratch);
        if (self->exact_totals > 0) {
            tw_add_chunk((double *)(scratch + self->exact_totals), totals, count / TW_PANEL,
                         first == 0, first + terms == depth);
        }
        first += terms;
    } while (first < depth);
}

static void multiply(const matmul *self, const tw_view views[3], char *scratch) {
    float *totals = (float *)(scratch + self->totals);
    for (size_t row = 0; row < views[0].rows; row += BLOCK) {
        const size_t rows = tw_smaller(views[0].rows - row, BLOCK);
        for (size_t column = 0; column < views[1].columns; column += BLOCK) {
            const size_t columns = tw_smaller(views[1].columns - column, BLOCK);
            sum_block(self, tw_view_rows(views[0], row, rows),
                      tw_view_columns(views[1], column, columns), scratch);
            tw_convert_view(
                &self->finish,
                tw_view_columns(tw_view_rows(views[OUTPUT], row, rows), column, columns),
                tw_view_totals(totals, rows, columns));
        }
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const matmul *self = tw_plan_state(plan);
    char *const data[] = {(char *)buffers->inputs[0], (char *)buffers->inputs[1],
                          buffers->outputs[0]};
    const size_t row = self->has_rows ? window->begin[self->batch_rank] : 0;
    const size_t rows = self->has_rows ? window->end[self->batch_rank] - row : 1;
    const size_t column = self->has_columns ? window->begin[window->rank - 1] : 0;
    const size_t columns = self->has_columns ? window->end[window->rank - 1] - column : 1;
    tw_window batch = *window;
    batch.rank = self->batch_rank;
    tw_walk walk;
    tw_walk_start(&walk, &batch,
                  (const size_t *[]){self->strides[0], self->strides[1], self->strides[OUTPUT]}, 3);
    do {
        for (size_t i = 0; i < walk.rows * walk.length; i++) {
            tw_view views[3];
            for (size_t t = 0; t < 3; t++) {
                views[t] = self->views[t];
                views[t].first = data[t] + walk.offset[t] + i / walk.length * walk.row_step[t] +
                                 i % walk.length * walk.step[t];
                views[t] = t != 1 ? tw_view_rows(views[t], row, rows) : views[t];
                views[t] = t != 0 ? tw_view_columns(views[t], column, columns) : views[t];
            }
            multiply(self, views, buffers->scratch);
        }
    } while (tw_walk_next(&walk));
}

// Staging bytes in runs and summing them costs more than SDOT saves on so small a left matrix.
static bool is_small(const tw_problem *problem) {
    const tw_tensor *left = &problem->inputs[0];
    const tw_matmul_axes axes = tw_matmul_axes_of(problem, 0);
    return left->rank == 1 || left->shape[axes.kept] < TW_TILE || left->shape[axes.depth] < 16;
}

#define MATMUL .op = &tw_op_matmul, .state_size = sizeof(matmul), .configure = configure, .run = run

const tw_kernel tw_matmul_q8_dotprod = {
    .name = "matmul_q8_dotprod",
    MATMUL,
    .types = TW_BYTE_TYPES,
    .features = TW_CPU_DOTPROD,
    .user = &tw_method_s8_dotprod,
    .yields = is_small,
};

const tw_kernel tw_matmul_q8 = {
    .name = "matmul_q8",
    MATMUL,
    .types = TW_BYTE_TYPES,
    .user = &tw_method_s16,
};

const tw_kernel tw_matmul_f16_fp16fml = {
    .name = "matmul_f16_fp16fml",
    MATMUL,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16 | TW_CPU_FHM,
    .user = &tw_method_f16_fp16fml,
};

const tw_kernel tw_matmul_bf16_bfmmla = {
    .name = "matmul_bf16_bfmmla",
    MATMUL,
    .types = TW_TYPE(TW_BF16),
    .features = TW_CPU_BF16,
    .contract = {.math = TW_MATH_BFDOT},
    .user = &tw_method_bf16_bfmmla,
};

const tw_kernel tw_matmul_float = {
    .name = "matmul_float",
    MATMUL,
    .types = TW_F32_F16_BF16,
    .user = &tw_method_f32,
};
