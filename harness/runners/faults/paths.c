// Kernels that pick a routine by shape, as libraries do, so that no `where` announces it: conv2d in
// f32 and f16 with lanes along the output channels, and fully_connected in f32.
#include "rows.h"
#include "vectors.h"

static const char leftover_tiles[] = "special_path.leftover_tiles";
static const char dilated_order[] = "special_path.dilated_7x7_order";
static const char depthwise_tap[] = "special_path.depthwise_5x5_tap";
static const char first_layer[] = "special_path.first_layer";
static const char short_index[] = "special_path.16_bit_index";
static const char depth_block[] = "special_path.depth_block";
static const char first_zero_row[] = "shared_state.zero_row";

enum { LANES = 4, BLOCK = 64 };

typedef enum path { GENERAL, TILED_3X3, DILATED_7X7, DEPTHWISE_5X5, FIRST_LAYER, POINTWISE } path;

static bool has_window(const tw_problem *problem, size_t side, size_t stride, size_t dilation) {
    const tw_conv2d_params *params = &problem->params.conv2d;
    const size_t *filter = problem->inputs[1].shape;
    return filter[1] == side && filter[2] == side && params->stride[TW_Y] == stride &&
           params->stride[TW_X] == stride && params->dilation[TW_Y] == dilation &&
           params->dilation[TW_X] == dilation;
}

static path choose_path(const tw_problem *problem) {
    const size_t groups = problem->params.conv2d.groups;
    const size_t *filter = problem->inputs[1].shape;
    if (groups > 1) {
        const bool is_depthwise = filter[0] == groups && filter[3] == 1 && groups >= LANES;
        return is_depthwise && has_window(problem, 5, 1, 1) ? DEPTHWISE_5X5 : GENERAL;
    }
    if (has_window(problem, 3, 1, 1) && filter[0] >= 8 && filter[3] >= 8) {
        return TILED_3X3;
    }
    if (has_window(problem, 7, 2, 1) && filter[3] == 3) {
        return FIRST_LAYER;
    }
    return has_window(problem, 7, 1, 2)                      ? DILATED_7X7
           : has_window(problem, 1, 1, 1) && filter[0] >= 16 ? POINTWISE
                                                             : GENERAL;
}

static float32x4_t read_floats(tw_type type, const void *from, size_t index, size_t count) {
    return type == TW_F32 ? tw_read_f32((const float *)from + index, count)
                          : tw_read_f16((const uint16_t *)from + index, count);
}

static size_t count_terms(const tw_problem *problem) {
    const size_t *filter = problem->inputs[1].shape;
    return filter[1] * filter[2] * filter[3];
}

// Scratch holds the input in f32.
static tw_status configure_conv2d(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    *(path *)state = choose_path(problem);
    plan->packed_size = (problem->inputs[1].shape[0] + LANES - 1) / LANES * count_terms(problem) *
                        sizeof(float32x4_t);
    plan->scratch_size = (tw_tensor_count(&problem->inputs[0]) + LANES) * sizeof(float);
    return tw_ok();
}

// For each four output channels, a vector for each term.
static tw_status prepare_conv2d(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    const tw_tensor *weights = &plan->problem.inputs[1];
    const size_t terms = count_terms(&plan->problem);
    const size_t depth = weights->shape[3];
    const bool transposes =
        *(const path *)state == DILATED_7X7 && tw_fault_of(plan) == dilated_order;
    float *packed = memset(buffers->packed, 0, plan->packed_size);
    for (size_t channel = 0; channel < weights->shape[0]; channel++) {
        for (size_t term = 0; term < terms; term++) {
            const size_t tap = transposes ? term / depth : 0;
            const size_t from = channel * terms + term + (tap % 7 * 7 + tap / 7 - tap) * depth;
            packed[(channel / LANES * terms + term) * LANES + channel % LANES] =
                weights->type == TW_F32 ? ((const float *)buffers->inputs[1])[from]
                                        : ((const float16_t *)buffers->inputs[1])[from];
        }
    }
    return tw_ok();
}

// Stands for memory that the process's first convolution allocated, and for what lies after it.
static const float *shared_zero_row(size_t channels) {
    enum { ROOM = 1 << 18 };
    static float row[ROOM];
    static size_t length, reached;
    length = length > 0 ? length : channels;
    for (; reached < tw_least(channels, ROOM); reached++) {
        row[reached] = reached < length ? 0 : 1;
    }
    return channels <= ROOM ? row : NULL;
}

typedef struct convolution {
    const tw_problem *problem;
    path routine;
    tw_fault fault;
    const float *input;
    const float *zeros; // what a tap in the padding reads, or null if it is left out
} convolution;

// Of the window at `position`, in order; fewer than all only through a fault.
static size_t count_taps(const convolution *self, const size_t *position) {
    const size_t *filter = self->problem->inputs[1].shape;
    const size_t *shape = self->problem->outputs[0].shape;
    if (self->routine == TILED_3X3 && self->fault == leftover_tiles) {
        // Tiles of 4x4 go eight at a time, and then one group of four takes the rest.
        const size_t across = (shape[2] + 3) / 4;
        const size_t tiles = (shape[1] + 3) / 4 * across;
        return position[1] / 4 * across + position[2] / 4 < tiles / 8 * 8 + 4 ? 9 : 0;
    }
    const bool in_block = position[1] < shape[1] / 2 * 2 && position[2] < shape[2] / 4 * 4;
    const bool loses_one =
        (self->routine == DEPTHWISE_5X5 && self->fault == depthwise_tap && in_block) ||
        (self->routine == FIRST_LAYER && self->fault == first_layer);
    return filter[1] * filter[2] - loses_one;
}

// `starts` holds the first input channel of each lane's group.
static float32x4_t add_tap(float32x4_t sum, const float *pixel, const size_t starts[LANES],
                           const float32x4_t *weights, size_t depth) {
    for (size_t i = 0; starts[0] == starts[LANES - 1] && i < depth; i++) {
        sum = vfmaq_n_f32(sum, weights[i], pixel[starts[0] + i]);
    }
    for (size_t i = 0; starts[0] != starts[LANES - 1] && i < depth; i++) {
        const float *in = pixel + i;
        sum = vfmaq_f32(sum, weights[i],
                        (float32x4_t){in[starts[0]], in[starts[1]], in[starts[2]], in[starts[3]]});
    }
    return sum;
}

static float32x4_t sum_window(const convolution *self, const size_t *position,
                              const size_t starts[LANES], const float32x4_t *weights) {
    const tw_conv2d_params *params = &self->problem->params.conv2d;
    const size_t *shape = self->problem->inputs[0].shape;
    const size_t *filter = self->problem->inputs[1].shape;
    const size_t taps = count_taps(self, position);
    float32x4_t sum = vdupq_n_f32(0);
    for (size_t row = 0, tap = 0; tap < taps; row++) {
        // A tap before the input wraps round to a huge index.
        const size_t y =
            position[1] * params->stride[TW_Y] + row * params->dilation[TW_Y] - params->pad[TW_TOP];
        size_t x = position[2] * params->stride[TW_X] - params->pad[TW_LEFT];
        for (const size_t end = tw_least(tap + filter[2], taps); tap < end;
             tap++, x += params->dilation[TW_X]) {
            const float *pixel =
                y < shape[1] && x < shape[2]
                    ? self->input + ((position[0] * shape[1] + y) * shape[2] + x) * shape[3]
                    : self->zeros;
            sum = pixel != NULL ? add_tap(sum, pixel, starts, weights + tap * filter[3], filter[3])
                                : sum;
        }
    }
    return sum;
}

static void run_channels(const convolution *self, const tw_buffers *buffers,
                         const tw_window *window, size_t first) {
    const tw_problem *problem = self->problem;
    const tw_type type = problem->inputs[0].type;
    const size_t channels = window->end[3];
    const size_t lanes = tw_least(LANES, channels - first);
    const float32x4_t *weights =
        (const float32x4_t *)buffers->packed + first / LANES * count_terms(problem);
    const float32x4_t bias = problem->inputs[2].rank > 0
                                 ? read_floats(type, buffers->inputs[2], first, lanes)
                                 : vdupq_n_f32(0);
    size_t starts[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t group =
            (first + tw_least(lane, lanes - 1)) / (channels / problem->params.conv2d.groups);
        starts[lane] = group * problem->inputs[1].shape[3];
    }
    const bool wraps = self->routine == POINTWISE && self->fault == short_index;
    size_t position[TW_MAX_RANK] = {0};
    size_t index = first;
    do {
        const float32x4_t sum = vaddq_f32(sum_window(self, position, starts, weights), bias);
        char *out =
            (char *)buffers->outputs[0] + (wraps ? (uint16_t)index : index) * tw_type_size(type);
        (type == TW_F32 ? tw_write_f32 : tw_write_f16)(
            out, tw_clamp_lanes(sum, problem->params.conv2d.clamp, 1), lanes);
        index += channels;
    } while (tw_next_position(window, 3, position));
}

static void run_conv2d(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_tensor *input = &plan->problem.inputs[0];
    const size_t count = tw_tensor_count(input);
    float *widened = buffers->scratch;
    for (size_t i = 0; i < count; i += LANES) {
        vst1q_f32(widened + i,
                  read_floats(input->type, buffers->inputs[0], i, tw_least(LANES, count - i)));
    }
    const tw_fault fault = tw_fault_of(plan);
    const convolution self = {&plan->problem, *(const path *)tw_plan_state(plan), fault, widened,
                              fault == first_zero_row ? shared_zero_row(input->shape[3]) : NULL};
    for (size_t first = 0; first < window->end[3]; first += LANES) {
        run_channels(&self, buffers, window, first);
    }
}

const tw_fault_set tw_fault_set_conv2d_paths = {
    {.name = "conv2d_float",
     .op = &tw_op_conv2d,
     .types = TW_TYPE(TW_F32) | TW_TYPE(TW_F16),
     .limits = TW_SIMPLE,
     .state_size = sizeof(path),
     .configure = configure_conv2d,
     .prepare = prepare_conv2d,
     .run = run_conv2d},
    {leftover_tiles, dilated_order, depthwise_tap, first_layer, short_index, first_zero_row},
};

static float32x4_t add_products(float32x4_t sum, const float *in, const float *weights,
                                size_t depth) {
    for (size_t i = 0; i < depth; i += LANES) {
        const size_t count = tw_least(LANES, depth - i);
        sum = vfmaq_f32(sum, tw_read_f32(in + i, count), tw_read_f32(weights + i, count));
    }
    return sum;
}

// A product that is large on all three axes goes through its depth in blocks.
static void run_fully_connected(const tw_plan *plan, const tw_buffers *buffers,
                                const tw_window *window) {
    const size_t depth = plan->problem.inputs[0].shape[1];
    const size_t block = window->end[0] > BLOCK && window->end[1] > BLOCK ? BLOCK : depth;
    const float *bias = buffers->inputs[2];
    float *out = buffers->outputs[0];
    for (size_t row = 0; row < window->end[0]; row++) {
        for (size_t channel = 0; channel < window->end[1]; channel++, out++) {
            float32x4_t sum = vdupq_n_f32(0);
            for (size_t first = 0; first < depth; first += block) {
                sum = add_products(tw_fault_of(plan) == depth_block ? vdupq_n_f32(0) : sum,
                                   (const float *)buffers->inputs[0] + row * depth + first,
                                   (const float *)buffers->inputs[1] + channel * depth + first,
                                   tw_least(block, depth - first));
            }
            sum = vdupq_n_f32(vaddvq_f32(sum) + (bias != NULL ? bias[channel] : 0));
            tw_write_f32(out, tw_clamp_lanes(sum, plan->problem.params.fully_connected.clamp, 1),
                         1);
        }
    }
}

const tw_fault_set tw_fault_set_blocked_product = {
    {.name = "fully_connected_blocked",
     .op = &tw_op_fully_connected,
     .types = TW_TYPE(TW_F32),
     .limits = TW_SIMPLE,
     .run = run_fully_connected},
    {depth_block},
};
