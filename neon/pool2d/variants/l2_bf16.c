#define POOL_TYPE TW_BF16
#define POOL_MODE TW_POOL_L2
#define POOL_VECTOR float32x4_t
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_l2_bf16 = {VARIANT, .name = "pool2d_l2_bf16"};
