#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_rope_f16_fp16;
extern const tw_kernel tw_rope_float;
