// Rounds each element toward minus infinity.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

extern const tw_op tw_op_floor;

TW_END_C
