#define POOL_TYPE TW_BF16
#define POOL_VECTOR int16x8_t
#define POOL_MODE TW_POOL_MAX
#include "pool2d/template/maximum.h"

#include "pool2d/template/general.h"
#include "pool2d/template/variant.h"

static const tw_pool_loops loops = {GENERAL_LOOPS};

const tw_kernel tw_pool2d_max_bf16 = {VARIANT, .name = "pool2d_max_bf16"};
