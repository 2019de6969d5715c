// Makes a failing case as small and plain as it can be while it fails in the same way.
#pragma once

#include "base/error.h"
#include "cases/case.h"

// Whether a finished case still fails. False with `*broken` set stops the search.
typedef bool tw_still_fails(void *context, const tw_case *c, bool *broken);

// Replaces `c`, which fails, by a smaller case that does. It makes at most `attempts` tries, and
// fewer on large cases. False if the test broke; `c` is then the best so far.
bool tw_shrink(tw_case *c, tw_still_fails *still_fails, void *context, size_t attempts);
