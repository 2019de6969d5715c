// A user's runner for any 32-bit target, with the kernels of loops.S.
#include <twincheck/runner.h>

_Static_assert(offsetof(tw_buffers, outputs) == 12 && offsetof(tw_window, end) == 28,
               "loops.S has these offsets");

typedef void kernel(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);
kernel tw_thumb_loop, tw_helium_loop, tw_arm_loop, tw_stale_register;

#define COPY .op = &tw_op_copy, .types = TW_TYPE(TW_S32), .limits = TW_SIMPLE, .where = "rank=1"

int main(int argc, char **argv) {
    const tw_kernel *const kernels[] = {
        &(tw_kernel){.name = "thumb", COPY, .run = tw_thumb_loop},
#ifdef __ARM_FEATURE_MVE
        &(tw_kernel){.name = "helium", COPY, .features = TW_CPU_MVE, .run = tw_helium_loop},
#endif
#ifdef __linux__
        &(tw_kernel){.name = "arm", COPY, .run = tw_arm_loop},
        &(tw_kernel){.name = "stale", COPY, .features = TW_CPU_NEON, .run = tw_stale_register},
#endif
    };
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
