// An op's description as records, so that the driver can tell whether a runner shares it.
#pragma once

#include "wire.h"

#include <twincheck/op.h>

// A record of TW_TAG_OP_PART for each part: a kind and a name, as strings, then what it says.
// A built-in op has none: it may grow from one release to the next.
void tw_put_description(tw_bytes *out, const tw_op *op);
