#define POOL_TYPE TW_QS8
#define POOL_MODE TW_POOL_AVG
#define POOL_VECTOR int16x8_t
#define POOL_UNROLLED
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_avg_qs8 = {VARIANT, .name = "pool2d_avg_qs8"};
