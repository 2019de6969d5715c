// The ops that this driver knows.
#pragma once

#include <twincheck/op.h>

size_t tw_registered_count(void);
const tw_op *tw_registered_op(size_t index);
// Its place in that list.
size_t tw_op_index(const tw_op *op);
// Null if no op has that name.
const tw_op *tw_op_named(const char *name);
