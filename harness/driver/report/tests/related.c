// Kernels with known bugs, some of which they share, for the test of grouping.
#include <math.h>
#include <twincheck/ops.h>
#include <twincheck/runner.h>

typedef struct bug {
    float (*function)(float);
    bool overreads;
} bug;

static float through_int32(float x) {
    return fabsf(x) >= 0x1p31F && isfinite(x) ? copysignf(0x1p31F, x) : floorf(x);
}

static float floor_losing_nan(float x) {
    return isnan(x) ? 0 : floorf(x);
}

static float relu_losing_nan(float x) {
    return x > 0 ? x : 0;
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const bug *own = plan->kernel->user;
    const size_t count = tw_tensor_count(&plan->problem.outputs[0]);
    const volatile float *input = buffers->inputs[0];
    float *output = buffers->outputs[0];
    for (size_t i = 0; i < count; i++) {
        output[i] = own->function(input[i]);
    }
    if (own->overreads && count > 0) {
        (void)input[count];
    }
}

#define KERNEL(label, operation, ...)                                                              \
    &(const tw_kernel) {                                                                           \
        .name = (label), .op = &(operation), .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE,        \
        .run = run, __VA_ARGS__                                                                    \
    }

static const tw_kernel *const kernels[] = {
    KERNEL("truncating", tw_op_floor, .user = &(const bug){truncf, false}),
    KERNEL("saturating", tw_op_floor, .user = &(const bug){through_int32, false}),
    KERNEL("truncating too", tw_op_floor, .user = &(const bug){truncf, false}),
    KERNEL("floor_nan", tw_op_floor, .user = &(const bug){floor_losing_nan, false}),
    KERNEL("relu_nan", tw_op_activation, .where = "fn=relu",
           .user = &(const bug){relu_losing_nan, false}),
    KERNEL("overreading", tw_op_floor, .user = &(const bug){floorf, true}),
};

int main(int argc, char **argv) {
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
