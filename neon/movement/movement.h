// Kernels that place stored values. Each takes every type, since only an element's width matters.
#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_copy_any;
extern const tw_kernel tw_pad_any;
extern const tw_kernel tw_fill_any;
extern const tw_kernel tw_permute_any;
extern const tw_kernel tw_reshape_any;
