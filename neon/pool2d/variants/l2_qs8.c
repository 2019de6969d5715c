#define POOL_TYPE TW_QS8
#define POOL_MODE TW_POOL_L2
#define POOL_VECTOR float32x4_t
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_l2_qs8 = {VARIANT, .name = "pool2d_l2_qs8"};
