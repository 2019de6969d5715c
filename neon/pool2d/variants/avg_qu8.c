#define POOL_TYPE TW_QU8
#define POOL_VECTOR uint16x8_t
#define POOL_MODE TW_POOL_AVG
#include "pool2d/template/integer_sum.h"

#include "pool2d/template/general.h"
#include "pool2d/template/long_sums.h"
#include "pool2d/template/unrolled.h"
#include "pool2d/template/variant.h"

static const tw_pool_loops loops = {GENERAL_LOOPS, UNROLLED_LOOPS, .long_sums = &long_loops};

const tw_kernel tw_pool2d_avg_qu8 = {VARIANT, .name = "pool2d_avg_qu8"};
