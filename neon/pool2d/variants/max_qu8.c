#define POOL_TYPE TW_QU8
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR uint8x16_t
#define POOL_UNROLLED
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_qu8 = {VARIANT, .name = "pool2d_max_qu8"};
