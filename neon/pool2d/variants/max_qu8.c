#define POOL_TYPE TW_QU8
#define POOL_VECTOR uint8x16_t
#define POOL_MODE TW_POOL_MAX
#include "pool2d/template/maximum.h"

#include "pool2d/template/general.h"
#include "pool2d/template/unrolled.h"
#include "pool2d/template/variant.h"

static const tw_pool_loops loops = {GENERAL_LOOPS, UNROLLED_LOOPS};

const tw_kernel tw_pool2d_max_qu8 = {VARIANT, .name = "pool2d_max_qu8"};
