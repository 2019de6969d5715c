// Whether a runner and the driver mean the same by an op's name.
#pragma once

#include "base/error.h"
#include "protocol/wire.h"

#include <twincheck/op.h>

// `theirs` is the description in the runner's hello. The error names the first part that differs.
bool tw_check_agreement(const tw_op *op, tw_span theirs, tw_error *error);
