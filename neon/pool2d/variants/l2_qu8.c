#define POOL_TYPE TW_QU8
#define POOL_MODE TW_POOL_L2
#define POOL_VECTOR float32x4_t
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_l2_qu8 = {VARIANT, .name = "pool2d_l2_qu8"};
