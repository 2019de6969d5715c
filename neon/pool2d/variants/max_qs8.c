#define POOL_TYPE TW_QS8
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR int8x16_t
#define POOL_UNROLLED
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_qs8 = {VARIANT, .name = "pool2d_max_qs8"};
