// Turns a table of kernels into a runner: a program that `twincheck --runner` can check.
#pragma once

#include <twincheck/kernel.h>

TW_BEGIN_C

// Serves the driver on standard input and output, and returns the status for main to return.
// Every kernel that takes a case is checked; benchmarks use the first. What kernels print on
// standard output goes to standard error.
int tw_runner_main(int argc, char **argv, const tw_kernel *const kernels[], size_t count);

TW_END_C
