// The NEON kernel library. Pick a kernel here, then drive it as <twincheck/kernel.h> describes.
#pragma once

#include <twincheck/kernel.h>

TW_BEGIN_C

// Every variant. Of those that take a problem, the earliest that does not yield is the fastest,
// apart from those that must be asked for by their `math`.
extern const tw_kernel *const tw_neon_kernels[];
extern const size_t tw_neon_kernel_count;

// Picks the fastest kernel for a problem. Pass tw_cpu_features(), or fewer to force a lower level.
tw_status tw_neon_select(const tw_problem *problem, uint32_t features, const tw_kernel **kernel);
// The same, but prefers kernels whose contract has this `math`. TW_MATH_F16 opts in to products and
// softmax in half precision, which are twice as fast; TW_MATH_F32 opts out of BFDOT and BFMMLA.
tw_status tw_neon_select_math(const tw_problem *problem, uint32_t features, tw_math math,
                              const tw_kernel **kernel);

TW_END_C
