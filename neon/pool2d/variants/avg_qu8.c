#define POOL_TYPE TW_QU8
#define POOL_MODE TW_POOL_AVG
#define POOL_VECTOR uint16x8_t
#define POOL_UNROLLED
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_avg_qu8 = {VARIANT, .name = "pool2d_avg_qu8"};
