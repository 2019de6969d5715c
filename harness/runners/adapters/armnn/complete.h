#pragma once

#include "adapter.h"

TW_BEGIN_C

// Gives an entry its callbacks, limits and contract.
void tw_armnn_complete(tw_kernel *kernel);

TW_END_C
