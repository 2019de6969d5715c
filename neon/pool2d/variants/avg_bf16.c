#define POOL_TYPE TW_BF16
#define POOL_MODE TW_POOL_AVG
#include "pool2d/template/float_sum.h"

#include "pool2d/template/general.h"
#include "pool2d/template/variant.h"

static const tw_pool_loops loops = {GENERAL_LOOPS};

const tw_kernel tw_pool2d_avg_bf16 = {VARIANT, .name = "pool2d_avg_bf16"};
