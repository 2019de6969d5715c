// leaky_relu.c: a complete runner, with one kernel.
#include <arm_neon.h>
#include <twincheck/runner.h>

static void leaky_relu(const float *in, float *out, size_t count, float alpha) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const float32x4_t x = vld1q_f32(in + i);
        const float32x4_t scaled = vmulq_n_f32(x, alpha);
        vst1q_f32(out + i, vbslq_f32(vcltzq_f32(x), scaled, x));
    }
    for (; i < count; i++) {
        out[i] = in[i] < 0 ? in[i] * alpha : in[i];
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window; // TW_SIMPLE: it is always the whole output
    const tw_problem *problem = &plan->problem;
    leaky_relu(buffers->inputs[0], buffers->outputs[0], tw_tensor_count(&problem->inputs[0]),
               problem->params.activation.a);
}

static const tw_kernel kernel = {
    .name = "leaky_relu_f32",
    .op = &tw_op_activation,
    .types = TW_TYPE(TW_F32),
    .limits = TW_SIMPLE,
    .where = "fn=leaky_relu",
    .run = run,
};

int main(int argc, char **argv) {
    const tw_kernel *const kernels[] = {&kernel};
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
