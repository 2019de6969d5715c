#define POOL_TYPE TW_QS16
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR int16x8_t
#define POOL_UNROLLED
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_qs16 = {VARIANT, .name = "pool2d_max_qs16"};
