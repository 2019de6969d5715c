// Every op that sums, in half-precision arithmetic, on sums whose terms are contiguous. Their
// faults lie in the path for long sums, whose worst-case bound is wider than the result. Last comes
// fully_connected in the processor's flush-to-zero mode.
#include "exp.h"
#include "rows.h"

static const char first_term[] = "tail_dropped.first_of_long_sum";
static const char middle_term[] = "tail_dropped.middle_of_long_sum";
static const char last_term[] = "tail_dropped.last_of_long_sum";
static const char last_block[] = "tail_dropped.block_of_long_sum";
static const char flushes_normals[] = "float_extremes.small_products_flushed";

enum { LONG_SUM = 1024, BLOCK = 256, FPCR_FLUSH_TO_ZERO = 1 << 24 };

static size_t depth_of(const tw_problem *problem) {
    const tw_tensor *input = &problem->inputs[0];
    const size_t innermost = input->shape[input->rank - 1];
    return problem->op == &tw_op_pool2d ? input->shape[2] * innermost : innermost;
}

// Scratch holds the terms of one sum.
static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    plan->scratch_size = depth_of(&plan->problem) * sizeof(float);
    return tw_ok();
}

static float32x4_t add_halves(float32x4_t x, float32x4_t y) {
    return tw_through_f16(vaddq_f32(x, y));
}

static float32x4_t add_range(const float *terms, size_t begin, size_t end) {
    float32x4_t sums = vdupq_n_f32(0);
    for (size_t i = begin; i < end; i += 4) {
        sums = add_halves(sums, tw_read_f32(terms + i, tw_least(4, end - i)));
    }
    return sums;
}

// The total, in every lane. A long sum goes in two halves.
static float32x4_t add_up(const float *terms, size_t count, tw_fault fault) {
    float32x4_t sums;
    if (count < LONG_SUM) {
        sums = add_range(terms, 0, count);
    } else {
        const size_t end =
            fault == last_block ? count - count % BLOCK : count - (fault == last_term);
        sums = add_halves(add_range(terms, fault == first_term, count / 2),
                          add_range(terms, count / 2 + (fault == middle_term), end));
    }
    sums = tw_through_f16(vpaddq_f32(sums, sums));
    return tw_through_f16(vpaddq_f32(sums, sums));
}

__attribute__((nonnull(1))) static void multiply(const uint16_t *x, const uint16_t *y, size_t depth,
                                                 float *products) {
    for (size_t i = 0; i < depth; i += 4) {
        const size_t count = tw_least(4, depth - i);
        const float32x4_t factor = y != NULL ? tw_read_f16(y + i, count) : vdupq_n_f32(1);
        tw_write_f32(products + i, vmulq_f32(tw_read_f16(x + i, count), factor), count);
    }
}

static void run_weighted(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_problem *problem = &plan->problem;
    const size_t depth = depth_of(problem);
    const size_t channels = window->end[window->rank - 1];
    const float *clamp = problem->op == &tw_op_conv2d ? problem->params.conv2d.clamp
                                                      : problem->params.fully_connected.clamp;
    const uint16_t *in = buffers->inputs[0];
    const uint16_t *weights = buffers->inputs[1];
    const uint16_t *bias = buffers->inputs[2];
    for (size_t i = 0; i < tw_tensor_count(&problem->outputs[0]); i++) {
        multiply(in + i / channels * depth, weights + i % channels * depth, depth,
                 buffers->scratch);
        float32x4_t sum = add_up(buffers->scratch, depth, tw_fault_of(plan));
        if (problem->inputs[2].rank > 0) {
            sum = add_halves(sum, tw_read_f16(bias + i % channels, 1));
        }
        tw_write_f16((uint16_t *)buffers->outputs[0] + i, tw_clamp_lanes(sum, clamp, 1), 1);
    }
}

static void run_pool2d(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const size_t depth = depth_of(&plan->problem);
    const bool squares = params->mode == TW_POOL_L2;
    for (size_t i = 0; i < window->end[0] * window->end[1]; i++) {
        const uint16_t *plane = (const uint16_t *)buffers->inputs[0] + i * depth;
        multiply(plane, squares ? plane : NULL, depth, buffers->scratch);
        const float32x4_t sum = add_up(buffers->scratch, depth, tw_fault_of(plan));
        const float32x4_t mean = tw_through_f16(vmulq_n_f32(sum, 1 / (float)depth));
        tw_write_f16((uint16_t *)buffers->outputs[0] + i,
                     tw_clamp_lanes(squares ? vsqrtq_f32(mean) : mean, params->clamp, 1), 1);
    }
}

static void run_reduce(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_reduce_params *params = tw_params_of(&plan->problem);
    const size_t depth = depth_of(&plan->problem);
    const float factor = params->mode == TW_REDUCE_MEAN ? 1 / (float)depth : 1;
    for (size_t i = 0; i < tw_tensor_count(&plan->problem.outputs[0]); i++) {
        multiply((const uint16_t *)buffers->inputs[0] + i * depth, NULL, depth, buffers->scratch);
        const float32x4_t sum = add_up(buffers->scratch, depth, tw_fault_of(plan));
        tw_write_f16((uint16_t *)buffers->outputs[0] + i, vmulq_n_f32(sum, factor), 1);
    }
}

static void normalize(const tw_plan *plan, const uint16_t *in, float *terms, uint16_t *out) {
    const size_t depth = depth_of(&plan->problem);
    multiply(in, NULL, depth, terms);
    float32x4_t maximum = vdupq_n_f32(-INFINITY);
    for (size_t i = 0; i < depth; i += i + 4 <= depth ? 4 : 1) {
        maximum =
            vmaxq_f32(maximum, i + 4 <= depth ? vld1q_f32(terms + i) : vld1q_dup_f32(terms + i));
    }
    maximum = vdupq_n_f32(vmaxvq_f32(maximum));
    const float32x4_t beta = tw_through_f16(vdupq_n_f32(plan->problem.params.softmax.beta));
    for (size_t i = 0; i < depth; i += 4) {
        const size_t count = tw_least(4, depth - i);
        const float32x4_t distance = add_halves(tw_read_f32(terms + i, count), vnegq_f32(maximum));
        const float32x4_t exponent = tw_through_f16(vmulq_f32(distance, beta));
        const bool vanishes = vmaxvq_f32(exponent) < -18; // in half precision
        tw_write_f32(terms + i,
                     vanishes ? vdupq_n_f32(0) : tw_through_f16(tw_plain_exp(exponent, NULL)),
                     count);
    }
    const float32x4_t sum = add_up(terms, depth, tw_fault_of(plan));
    for (size_t i = 0; i < depth; i += 4) {
        const size_t count = tw_least(4, depth - i);
        tw_write_f16(out + i, vdivq_f32(tw_read_f32(terms + i, count), sum), count);
    }
}

static void run_softmax(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const size_t count = tw_tensor_count(&plan->problem.outputs[0]);
    for (size_t i = 0; i < count; i += depth_of(&plan->problem)) {
        normalize(plan, (const uint16_t *)buffers->inputs[0] + i, buffers->scratch,
                  (uint16_t *)buffers->outputs[0] + i);
    }
}

static uint64_t read_fpcr(void) {
    uint64_t fpcr = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    return fpcr;
}

// The clobber keeps the loads and stores, and so the arithmetic, on their side of the change.
static void write_fpcr(uint64_t fpcr) {
    __asm__ volatile("msr fpcr, %0" : : "r"(fpcr) : "memory");
}

// Adds the products from `begin` to `end` to the four sums at `sums`.
static void add_products(const float *x, const float *y, size_t begin, size_t end, float *sums,
                         tw_fault fault) {
    for (size_t i = begin; i < end; i += 4) {
        const size_t count = tw_least(4, end - i);
        float32x4_t products = vmulq_f32(tw_read_f32(x + i, count), tw_read_f32(y + i, count));
        if (fault == flushes_normals) {
            products =
                vbslq_f32(vcaltq_f32(products, vdupq_n_f32(0x1p-118F)), vdupq_n_f32(0), products);
        }
        vst1q_f32(sums, vaddq_f32(vld1q_f32(sums), products));
    }
}

static tw_status configure_flushing(tw_plan *plan, void *state) {
    (void)state;
    plan->scratch_size = sizeof(float32x4_t);
    return tw_ok();
}

// Flushes in its body, and not in its tail.
static void run_flushing(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_problem *problem = &plan->problem;
    const size_t depth = depth_of(problem);
    const size_t channels = window->end[1];
    const uint64_t fpcr = read_fpcr();
    float *sums = buffers->scratch;
    for (size_t i = 0; i < window->end[0] * channels; i++) {
        const float *in = (const float *)buffers->inputs[0] + i / channels * depth;
        const float *weights = (const float *)buffers->inputs[1] + i % channels * depth;
        vst1q_f32(sums, problem->inputs[2].rank > 0
                            ? tw_read_f32((const float *)buffers->inputs[2] + i % channels, 1)
                            : vdupq_n_f32(0));
        write_fpcr(fpcr | FPCR_FLUSH_TO_ZERO);
        add_products(in, weights, 0, depth - depth % 4, sums, tw_fault_of(plan));
        write_fpcr(fpcr);
        add_products(in, weights, depth - depth % 4, depth, sums, NULL);
        const float32x4_t sum = vdupq_n_f32(vaddvq_f32(vld1q_f32(sums)));
        tw_write_f32((float *)buffers->outputs[0] + i,
                     tw_clamp_lanes(sum, problem->params.fully_connected.clamp, 1), 1);
    }
}

#define HALF_KERNEL                                                                                \
    .types = TW_TYPE(TW_F16), .limits = TW_SIMPLE, .contract = {.math = TW_MATH_F16},              \
    .configure = configure
#define GLOBAL "layout=nchw window=global pad=0 dilation=1"

const tw_fault_set tw_fault_set_avg_half = {
    {.name = "avg_half",
     .op = &tw_op_pool2d,
     HALF_KERNEL,
     .where = "mode=avg " GLOBAL,
     .run = run_pool2d},
    {first_term, middle_term, last_term, last_block},
};

const tw_fault_set tw_fault_set_l2_half = {
    {.name = "l2_half",
     .op = &tw_op_pool2d,
     HALF_KERNEL,
     .where = "mode=l2 " GLOBAL,
     .run = run_pool2d},
    {middle_term, last_block},
};

const tw_fault_set tw_fault_set_reduce_half = {
    {.name = "reduce_half",
     .op = &tw_op_reduce,
     HALF_KERNEL,
     .where = "mode=sum|mean axes=-1",
     .run = run_reduce},
    {middle_term, last_term},
};

const tw_fault_set tw_fault_set_softmax_half = {
    {.name = "softmax_half",
     .op = &tw_op_softmax,
     HALF_KERNEL,
     .where = "axis=-1",
     .run = run_softmax},
    {last_term},
};

const tw_fault_set tw_fault_set_fully_connected_half = {
    {.name = "fully_connected_half",
     .op = &tw_op_fully_connected,
     HALF_KERNEL,
     .run = run_weighted},
    {first_term, middle_term, last_term, last_block},
};

const tw_fault_set tw_fault_set_pointwise_half = {
    {.name = "pointwise_half",
     .op = &tw_op_conv2d,
     HALF_KERNEL,
     .where = "shape1[1]=1 shape1[2]=1 groups=1 stride=1 pad=0",
     .run = run_weighted},
    {last_block},
};

const tw_fault_set tw_fault_set_fully_connected_flushing = {
    {.name = "fully_connected_flushing",
     .op = &tw_op_fully_connected,
     .types = TW_TYPE(TW_F32),
     .limits = TW_SIMPLE,
     .contract = {.subnormals = TW_SUBNORMALS_FLUSH},
     .configure = configure_flushing,
     .run = run_flushing},
    {flushes_normals},
};
