// The built-in runner: the NEON library's kernels.
#include <twincheck/neon.h>
#include <twincheck/runner.h>

int main(int argc, char **argv) {
    return tw_runner_main(argc, argv, tw_neon_kernels, tw_neon_kernel_count);
}
