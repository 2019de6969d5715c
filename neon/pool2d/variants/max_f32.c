#define POOL_TYPE TW_F32
#define POOL_MODE TW_POOL_MAX
#define POOL_VECTOR float32x4_t
#define POOL_NAN TW_NAN_PROPAGATE
#define POOL_UNROLLED
#include "pool2d/template/variant.h"

const tw_kernel tw_pool2d_max_f32 = {VARIANT, .name = "pool2d_max_f32"};
