#define POOL_TYPE TW_F32
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR float32x4_t
#define POOL_NAN TW_NAN_IGNORE
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_f32_ignore_nan = {VARIANT, .name = "pool2d_max_f32_ignore_nan"};
