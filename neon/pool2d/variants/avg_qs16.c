#define POOL_TYPE TW_QS16
#define POOL_VECTOR int32x4_t
#define POOL_MODE TW_POOL_AVG
#include "pool2d/template/integer_sum.h"

#include "pool2d/template/general.h"
#include "pool2d/template/long_sums.h"
#include "pool2d/template/variant.h"

static const tw_pool_loops loops = {GENERAL_LOOPS, .long_sums = &long_loops};

const tw_kernel tw_pool2d_avg_qs16 = {VARIANT, .name = "pool2d_avg_qs16"};
