#define POOL_TYPE TW_BF16
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR int16x8_t
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_bf16 = {VARIANT, .name = "pool2d_max_bf16"};
