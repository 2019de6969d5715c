// The NEON kernel library. Pick a kernel here, then drive it as <twincheck/kernel.h> describes.
#pragma once

#include <twincheck/kernel.h>

TW_BEGIN_C

// Every variant. Of those that take a problem, the earliest that does not yield is the fastest.
extern const tw_kernel *const tw_neon_kernels[];
extern const size_t tw_neon_kernel_count;

// Picks the fastest kernel for a problem. Pass tw_cpu_features(), or fewer to force a lower level.
tw_status tw_neon_select(const tw_problem *problem, uint32_t features, const tw_kernel **kernel);

TW_END_C
