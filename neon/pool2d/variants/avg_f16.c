#define POOL_TYPE TW_F16
#define POOL_MODE TW_POOL_AVG
#include "pool2d/template/float_sum.h"

#include "pool2d/template/general.h"
#include "pool2d/template/unrolled.h"
#include "pool2d/template/variant.h"

static const tw_pool_loops loops = {GENERAL_LOOPS, UNROLLED_LOOPS};

const tw_kernel tw_pool2d_avg_f16 = {VARIANT, .name = "pool2d_avg_f16"};
