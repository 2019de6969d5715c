// Kernels that write nothing, so that each fails on exactly the cases that it is sent. The
// environment variable ALSO gives `asking.activation` its `also`.
#include <stdlib.h>
#include <twincheck/runner.h>

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)plan, (void)buffers, (void)window;
}

#define IDLE(kernel, id) .name = kernel "." #id, .op = &tw_op_##id, .run = run

int main(int argc, char **argv) {
    const tw_kernel table[] = {
        {IDLE("silent", activation)},
        {IDLE("negating", activation), .where = "fn!=relu"},
        {IDLE("asking", activation), .also = getenv("ALSO")},
        {IDLE("only", activation), .where = "fn=gelu_tanh"},
        {IDLE("masked", convert), .types = TW_ALL_TYPES},
        {IDLE("reading", convert), .types = TW_F32_F16_BF16},
        {IDLE("writing", convert), .also = "out_type=bf16"},
        {IDLE("silent", fully_connected), .types = TW_F32_F16_BF16},
        {IDLE("asking", fully_connected), .also = "out_type=f32"},
    };
    const tw_kernel *kernels[TW_COUNT(table)];
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        kernels[i] = &table[i];
    }
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
