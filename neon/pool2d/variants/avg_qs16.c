#define POOL_TYPE TW_QS16
#define POOL_MODE TW_POOL_AVG
#define POOL_VECTOR int32x4_t
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_avg_qs16 = {VARIANT, .name = "pool2d_avg_qs16"};
