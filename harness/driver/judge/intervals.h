// Turns the reference's results and error bounds into intervals of stored values.
#pragma once

#include "expectation.h"

// Fills in `low`, `high` and `allowed`, which holds the reference's bounds on entry. Returns how
// many elements saturate.
size_t tw_set_intervals(const tw_expected *expected, const tw_tensor *tensor,
                        const tw_contract *contract);
