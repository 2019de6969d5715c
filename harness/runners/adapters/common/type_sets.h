// Sets of types for the kernel tables, named briefly so that an entry fits on a line.
#pragma once

#include <twincheck/tensor.h>

enum {
    F32 = TW_TYPE(TW_F32),
    F16 = TW_TYPE(TW_F16),
    U8 = TW_TYPE(TW_QU8),
    S8 = TW_TYPE(TW_QS8),
    S16 = TW_TYPE(TW_QS16),
    S32 = TW_TYPE(TW_S32),
};
