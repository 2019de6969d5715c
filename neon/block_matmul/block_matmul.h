// The variants of block_matmul. See docs/kernels/block_matmul.md.
#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_block_matmul_int4_sme2;
extern const tw_kernel tw_block_matmul_i8mm;
extern const tw_kernel tw_block_matmul_dotprod;
extern const tw_kernel tw_block_matmul_any;
