// The driver's side of `also`: a value that a field has `added` is drawn for, and sent to, only the
// kernels that name it.
#pragma once

#include "base/error.h"

#include <twincheck/op.h>

// A kernel's `where`, then terms that rule out each added value that neither it nor `also` names.
// The caller frees the text.
char *tw_where_in_full(const tw_op *op, const char *where, const char *also);

// Refuses an `also` that would ask for nothing, so that a slip leaves no value unchecked.
bool tw_check_also(const tw_op *op, const char *also, tw_error *error);
