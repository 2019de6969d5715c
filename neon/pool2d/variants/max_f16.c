#define POOL_TYPE TW_F16
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR int16x8_t
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_f16 = {VARIANT, .name = "pool2d_max_f16"};
