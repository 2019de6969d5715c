// Draws random cases.
#pragma once

#include "cases/where.h"

// Case `index` of an op. It depends on nothing but the arguments. Fails if no valid case that
// meets the predicate turns up.
bool tw_generate(const tw_op *op, uint64_t seed, size_t index, const tw_where *where, tw_case *c,
                 tw_error *error);
