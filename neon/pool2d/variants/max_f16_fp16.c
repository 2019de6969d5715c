#define POOL_TYPE TW_F16
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR float16x8_t
#define POOL_NAN TW_NAN_PROPAGATE
#define POOL_UNROLLED
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_f16_fp16 = {VARIANT, .name = "pool2d_max_f16_fp16",
                                          .features = TW_CPU_FP16};
