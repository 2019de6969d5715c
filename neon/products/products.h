// The variants of matmul and attention. See docs/kernels/products.md.
#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_matmul_q8_dotprod;
extern const tw_kernel tw_matmul_q8;
extern const tw_kernel tw_matmul_f16_fp16fml;
extern const tw_kernel tw_matmul_bf16_bfmmla;
extern const tw_kernel tw_matmul_float;
extern const tw_kernel tw_attention_f16_fp16fml;
extern const tw_kernel tw_attention_bf16_bfmmla;
extern const tw_kernel tw_attention_float;
