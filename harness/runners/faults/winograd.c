// 3x3 convolution by Winograd's F(2x2, 3x3), F(4x4, 3x3) and F(6x6, 3x3), in f32 or all in f16.
// Lanes run along the input channels in the input's transform, and otherwise along the output's.
#include "rows.h"
#include "vectors.h"

static const char short_coefficient[] = "approx_accuracy.filter_coefficient";
static const char wrong_sign[] = "wrong_op.output_coefficient";
static const char corner_tile[] = "tail_dropped.edge_tile";
static const char right_tiles[] = "tail_dropped.last_tile_of_row";

enum { TAPS = 3, MAX_TILE = 8, CELLS = MAX_TILE * MAX_TILE };

typedef struct matrix {
    size_t rows, columns;
    float at[MAX_TILE][MAX_TILE];
} matrix;

typedef struct method {
    matrix input, filter, output;
} method;

// clang-format off
static const method methods[] = {
    {{4, 4, {{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}}},
     {4, 3, {{1, 0, 0}, {0.5F, 0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0, 0, 1}}},
     {2, 4, {{1, 1, 1, 0}, {0, 1, -1, -1}}}},

    {{6, 6, {{4, 0, -5, 0, 1, 0}, {0, -4, -4, 1, 1, 0}, {0, 4, -4, -1, 1, 0},
             {0, -2, -1, 2, 1, 0}, {0, 2, -1, -2, 1, 0}, {0, 4, 0, -5, 0, 1}}},
     {6, 3, {{0.25F, 0, 0}, {-1.0F / 6, -1.0F / 6, -1.0F / 6}, {-1.0F / 6, 1.0F / 6, -1.0F / 6},
             {1.0F / 24, 1.0F / 12, 1.0F / 6}, {1.0F / 24, -1.0F / 12, 1.0F / 6}, {0, 0, 1}}},
     {4, 6, {{1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}}}},

    // The rows for 1/2 and -1/2 are scaled so that the output's transform has whole numbers.
    {{8, 8, {{1, 0, -5.25F, 0, 5.25F, 0, -1, 0},
             {0, 1, 1, -4.25F, -4.25F, 1, 1, 0}, {0, -1, 1, 4.25F, -4.25F, -1, 1, 0},
             {0, 0.5F, 0.25F, -2.5F, -1.25F, 2, 1, 0}, {0, -0.5F, 0.25F, 2.5F, -1.25F, -2, 1, 0},
             {0, 2, 4, -2.5F, -5, 0.5F, 1, 0}, {0, -2, 4, 2.5F, -5, -0.5F, 1, 0},
             {0, -1, 0, 5.25F, 0, -5.25F, 0, 1}}},
     {8, 3, {{1, 0, 0}, {-2.0F / 9, -2.0F / 9, -2.0F / 9}, {-2.0F / 9, 2.0F / 9, -2.0F / 9},
             {1.0F / 90, 1.0F / 45, 2.0F / 45}, {1.0F / 90, -1.0F / 45, 2.0F / 45},
             {1.0F / 45, 1.0F / 90, 1.0F / 180}, {1.0F / 45, -1.0F / 90, 1.0F / 180}, {0, 0, 1}}},
     {6, 8, {{1, 1, 1, 1, 1, 32, 32, 0}, {0, 1, -1, 2, -2, 16, -16, 0}, {0, 1, 1, 4, 4, 8, 8, 0},
             {0, 1, -1, 8, -8, 4, -4, 0}, {0, 1, 1, 16, 16, 2, 2, 0},
             {0, 1, -1, 32, -32, 1, -1, 1}}}},
};
// clang-format on

// Square, with rows MAX_TILE apart.
typedef struct tile {
    float32x4_t at[CELLS];
} tile;

static bool is_half(const tw_plan *plan) {
    return plan->problem.inputs[0].type == TW_F16;
}

static float32x4_t multiply_add(const tw_plan *plan, float32x4_t sum, float32x4_t x, float y) {
    const float32x4_t result = vfmaq_n_f32(sum, x, y);
    return is_half(plan) ? tw_through_f16(result) : result;
}

static float32x4_t read_lanes(const tw_plan *plan, const void *from, size_t index, size_t count) {
    return is_half(plan) ? tw_read_f16((const uint16_t *)from + index, count)
                         : tw_read_f32((const float *)from + index, count);
}

// by * x * by', one axis at a time. Zero coefficients multiply too, so a NaN reaches every cell.
static void transform(const tw_plan *plan, const matrix *by, tile *x) {
    for (size_t pass = 0; pass < 2; pass++) {
        const tile old = *x;
        for (size_t line = 0; line < (pass == 0 ? by->columns : by->rows); line++) {
            for (size_t row = 0; row < by->rows; row++) {
                float32x4_t sum = vdupq_n_f32(0);
                for (size_t i = 0; i < by->columns; i++) {
                    sum = multiply_add(plan, sum, old.at[line * MAX_TILE + i], by->at[row][i]);
                }
                x->at[row * MAX_TILE + line] = sum;
            }
        }
    }
}

static size_t vectors_for(size_t count) {
    return (count + 3) / 4;
}

static tw_status configure(tw_plan *plan, void *state) {
    const size_t *filter = plan->problem.inputs[1].shape;
    method *own = state;
    *own = methods[plan->kernel->contract.winograd / 2 - 1];
    if (tw_fault_of(plan) == short_coefficient) { // as if it were written with three digits
        own->filter.at[1][1] *= 1.002F;
    } else if (tw_fault_of(plan) == wrong_sign) {
        own->output.at[own->output.rows - 1][own->output.columns - 1] *= -1;
    }
    plan->packed_size = vectors_for(filter[0]) * filter[3] * sizeof(tile);
    plan->scratch_size = vectors_for(filter[3]) * sizeof(tile);
    return tw_ok();
}

// A tile for each four output channels and each input channel.
static tw_status prepare(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const size_t *filter = plan->problem.inputs[1].shape;
    tile *packed = buffers->packed;
    for (size_t first = 0; first < filter[0]; first += 4) {
        for (size_t channel = 0; channel < filter[3]; channel++, packed++) {
            *packed = (tile){0};
            for (size_t tap = 0; tap < (size_t)TAPS * TAPS; tap++) {
                for (size_t lane = 0; lane < tw_least(4, filter[0] - first); lane++) {
                    const size_t index = ((first + lane) * TAPS * TAPS + tap) * filter[3] + channel;
                    packed->at[tap / TAPS * MAX_TILE + tap % TAPS][lane] =
                        read_lanes(plan, buffers->inputs[1], index, 1)[0];
                }
            }
            transform(plan, &((const method *)state)->filter, packed);
        }
    }
    return tw_ok();
}

// `corner` is the position of the tile's first output.
static void transform_input(const tw_plan *plan, const tw_buffers *buffers,
                            const size_t corner[3]) {
    const matrix *by = &((const method *)tw_plan_state(plan))->input;
    const size_t *shape = plan->problem.inputs[0].shape;
    const size_t *pad = plan->problem.params.conv2d.pad;
    tile *out = buffers->scratch;
    for (size_t first = 0; first < shape[3]; first += 4, out++) {
        *out = (tile){0};
        for (size_t cell = 0; cell < by->rows * by->rows; cell++) {
            // A cell before the input wraps round to a huge index.
            const size_t y = corner[1] + cell / by->rows - pad[TW_TOP];
            const size_t x = corner[2] + cell % by->rows - pad[TW_LEFT];
            if (y < shape[1] && x < shape[2]) {
                const size_t pixel = (corner[0] * shape[1] + y) * shape[2] + x;
                out->at[cell / by->rows * MAX_TILE + cell % by->rows] =
                    read_lanes(plan, buffers->inputs[0], pixel * shape[3] + first,
                               tw_least(4, shape[3] - first));
            }
        }
        transform(plan, by, out);
    }
}

// Four output channels, from `first` on, summed over `depth` input channels.
static void finish_tile(const tw_plan *plan, const tw_buffers *buffers, const size_t corner[3],
                        size_t first, size_t depth) {
    const tw_problem *problem = &plan->problem;
    const matrix *by = &((const method *)tw_plan_state(plan))->output;
    const size_t *shape = problem->outputs[0].shape;
    const tile *inputs = buffers->scratch;
    const tile *filters = (const tile *)buffers->packed + first / 4 * problem->inputs[1].shape[3];
    tile sums = {0};
    for (size_t channel = 0; channel < depth; channel++) {
        for (size_t i = 0; i < by->columns * by->columns; i++) {
            const size_t cell = i / by->columns * MAX_TILE + i % by->columns;
            sums.at[cell] = multiply_add(plan, sums.at[cell], filters[channel].at[cell],
                                         inputs[channel / 4].at[cell][channel % 4]);
        }
    }
    transform(plan, by, &sums);
    const size_t lanes = tw_least(4, shape[3] - first);
    const float32x4_t bias = problem->inputs[2].rank > 0
                                 ? read_lanes(plan, buffers->inputs[2], first, lanes)
                                 : vdupq_n_f32(0);
    for (size_t y = 0; y < tw_least(by->rows, shape[1] - corner[1]); y++) {
        for (size_t x = 0; x < tw_least(by->rows, shape[2] - corner[2]); x++) {
            const size_t pixel = (corner[0] * shape[1] + corner[1] + y) * shape[2] + corner[2] + x;
            const float32x4_t result = vaddq_f32(sums.at[y * MAX_TILE + x], bias);
            const size_t offset =
                (pixel * shape[3] + first) * tw_type_size(problem->outputs[0].type);
            (is_half(plan) ? tw_write_f16 : tw_write_f32)(
                (char *)buffers->outputs[0] + offset,
                tw_clamp_lanes(result, problem->params.conv2d.clamp, 1), lanes);
        }
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t step = plan->kernel->contract.winograd;
    const size_t *end = window->end;
    for (size_t image = 0; image < end[0]; image++) {
        for (size_t y = 0; y < end[1]; y += step) {
            for (size_t x = 0; x < end[2]; x += step) {
                const size_t corner[] = {image, y, x};
                const bool at_right = x > 0 && x + step > end[2];
                const bool at_corner = at_right && y > 0 && y + step > end[1];
                const bool lost = (at_right && tw_fault_of(plan) == right_tiles) ||
                                  (at_corner && tw_fault_of(plan) == corner_tile);
                transform_input(plan, buffers, corner);
                for (size_t first = 0; first < end[3]; first += 4) {
                    finish_tile(plan, buffers, corner, first,
                                lost ? 0 : plan->problem.inputs[1].shape[3]);
                }
            }
        }
    }
}

#define WINOGRAD_KERNEL(type, sizes)                                                               \
    .op = &tw_op_conv2d, .types = TW_TYPE(type), .limits = TW_SIMPLE,                              \
    .where = "shape1[1]=3 shape1[2]=3 groups=1 stride=1 dilation=1 " sizes,                        \
    .state_size = sizeof(method), .configure = configure, .prepare = prepare, .run = run

const tw_fault_set tw_fault_set_winograd_2x2 = {
    {.name = "winograd_2x2", WINOGRAD_KERNEL(TW_F32, ""), .contract = {.winograd = 2}},
    {short_coefficient, wrong_sign, corner_tile},
};

const tw_fault_set tw_fault_set_winograd_4x4 = {
    {.name = "winograd_4x4", WINOGRAD_KERNEL(TW_F32, ""), .contract = {.winograd = 4}},
    {short_coefficient, wrong_sign, corner_tile},
};

const tw_fault_set tw_fault_set_winograd_6x6 = {
    {.name = "winograd_6x6", WINOGRAD_KERNEL(TW_F32, ""), .contract = {.winograd = 6}},
    {short_coefficient, wrong_sign, corner_tile},
};

// Half precision has no room for a slight error: only the response to an impulse shows a gross one.
// It is slow to emulate, so this kernel takes only small cases.
const tw_fault_set tw_fault_set_winograd_4x4_half = {
    {.name = "winograd_4x4_half",
     WINOGRAD_KERNEL(TW_F16, "shape[3]<=4 shape1[0]<=8 elements<=1024"),
     .contract = {.math = TW_MATH_F16, .winograd = 4}},
    {wrong_sign, right_tiles},
};
