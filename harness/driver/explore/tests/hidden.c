// Plain kernels, each with a fault that only rare sizes reach.
#include <string.h>
#include <twincheck/runner.h>

// Keeps the compiler from merging the tests on either side.
static inline bool then(void) {
    __asm__ volatile("" ::: "memory");
    return true;
}

static void copy(const tw_problem *problem, const tw_buffers *buffers) {
    memcpy(buffers->outputs[0], buffers->inputs[0],
           tw_tensor_count(&problem->inputs[0]) * tw_type_size(problem->inputs[0].type));
}

static float dot(float sum, const float *a, const float *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

static float clamp(float x, const float ends[2]) {
    return x < ends[0] ? ends[0] : x > ends[1] ? ends[1] : x;
}

static void fully_connected(const tw_problem *problem, const tw_buffers *buffers) {
    const float *in = buffers->inputs[0], *weights = buffers->inputs[1], *bias = buffers->inputs[2];
    float *out = buffers->outputs[0];
    const size_t depth = problem->inputs[0].shape[1];
    for (size_t m = 0; m < problem->outputs[0].shape[0]; m++) {
        for (size_t n = 0; n < problem->outputs[0].shape[1]; n++) {
            const float sum =
                dot(bias != NULL ? bias[n] : 0, in + m * depth, weights + n * depth, depth);
            *out++ = clamp(sum, problem->params.fully_connected.clamp);
        }
    }
}

// at[] is the position in the output.
static float convolve(const tw_problem *problem, const tw_buffers *buffers, const size_t at[4]) {
    const tw_conv2d_params *params = &problem->params.conv2d;
    const size_t *in = problem->inputs[0].shape, *filter = problem->inputs[1].shape;
    const float *image = buffers->inputs[0], *weights = buffers->inputs[1],
                *bias = buffers->inputs[2];
    const size_t group = at[3] / (filter[0] / params->groups);
    float sum = bias != NULL ? bias[at[3]] : 0;
    for (size_t tap = 0; tap < filter[1] * filter[2]; tap++) {
        const size_t y =
            at[1] * params->stride[0] + tap / filter[2] * params->dilation[0] - params->pad[0];
        const size_t x =
            at[2] * params->stride[1] + tap % filter[2] * params->dilation[1] - params->pad[2];
        if (y < in[1] && x < in[2]) {
            sum = dot(sum, image + ((at[0] * in[1] + y) * in[2] + x) * in[3] + group * filter[3],
                      weights + (at[3] * filter[1] * filter[2] + tap) * filter[3], filter[3]);
        }
    }
    return clamp(sum, params->clamp);
}

static void conv2d(const tw_problem *problem, const tw_buffers *buffers) {
    const size_t *shape = problem->outputs[0].shape;
    for (size_t i = 0; i < tw_tensor_count(&problem->outputs[0]); i++) {
        const size_t pixel = i / shape[3];
        const size_t at[] = {pixel / shape[2] / shape[1], pixel / shape[2] % shape[1],
                             pixel % shape[2], i % shape[3]};
        ((float *)buffers->outputs[0])[i] = convolve(problem, buffers, at);
    }
}

__attribute__((noinline)) static void spoil(const tw_buffers *buffers, size_t bytes) {
    memset(buffers->outputs[0], 0x6b, bytes);
}

// The fault shows where `test` holds. That may use the shapes `in`, `weights` and `out`.
#define KERNEL(op_name, label, type_set, test)                                                     \
    static void run_##label(const tw_plan *plan, const tw_buffers *buffers,                        \
                            const tw_window *window) {                                             \
        const tw_problem *problem = &plan->problem;                                                \
        const size_t *in = problem->inputs[0].shape, *weights = problem->inputs[1].shape;          \
        const size_t *out = problem->outputs[0].shape;                                             \
        (void)window, (void)in, (void)weights, (void)out;                                          \
        op_name(problem, buffers);                                                                 \
        if (test) {                                                                                \
            spoil(buffers, tw_type_size(problem->outputs[0].type));                                \
        }                                                                                          \
    }                                                                                              \
    static const tw_kernel label = {.name = #label,                                                \
                                    .op = &tw_op_##op_name,                                        \
                                    .types = (type_set),                                           \
                                    .limits = TW_SIMPLE,                                           \
                                    .run = run_##label};

#define F32 TW_TYPE(TW_F32)
#define CONV (problem->params.conv2d)
#define INPUT (problem->inputs[0])

// clang-format off
KERNEL(conv2d, chain, F32,
       in[3] == 37 && then() && weights[0] == 113 && then() && CONV.stride[0] == 3 && then() &&
       in[1] == 29 && then() && weights[2] == 5)
KERNEL(conv2d, merged, F32, (in[3] == 23) & (weights[0] == 41) & (CONV.stride[1] == 3) & (in[2] == 31))
KERNEL(conv2d, output, F32, out[1] == 27 && out[2] == 55)
KERNEL(conv2d, options, F32,
       CONV.dilation[1] == 7 && CONV.pad[3] == 9 && buffers->inputs[2] != NULL && in[3] == 12)
KERNEL(fully_connected, product, F32, (in[1] == 37) & (weights[0] == 113) & (in[0] == 5))
KERNEL(fully_connected, row_bytes, F32, problem->inputs[1].strides[0] == 1204 && weights[0] > 20)
KERNEL(fully_connected, thresholds, F32, in[0] > 150 && weights[0] > 600 && in[1] > 9)
KERNEL(fully_connected, remainder_of_depth, F32, in[1] > 700 && in[1] % 64 == 61 && weights[0] == 19)
KERNEL(copy, rank_and_type, TW_TYPE(TW_F32) | TW_TYPE(TW_F16) | TW_TYPE(TW_QU8),
       INPUT.rank == 3 && in[0] == 11 && in[2] == 257 && INPUT.type == TW_F16)
KERNEL(copy, elements, F32, tw_tensor_count(&INPUT) == 7919)
KERNEL(copy, branchless, F32, (spoil(buffers, in[0] == 331), false))
KERNEL(copy, relation, F32, INPUT.rank == 2 && in[1] > 100 && in[0] == 3 * in[1] + 1)
// clang-format on

int main(int argc, char **argv) {
    const tw_kernel *const kernels[] = {
        &chain,         &merged,    &output,     &options,
        &product,       &row_bytes, &thresholds, &remainder_of_depth,
        &rank_and_type, &elements,  &branchless, &relation};
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
