// Draws further cases for the kernels that the cases of their ops have not checked often enough.
#pragma once

#include "scheduler.h"
#include "selection.h"

// The cases depend neither on the number of jobs nor on that of shards: one shard answers for each
// op. Leaves in the tally which kernels are selected, and why any fell short or was left out.
bool tw_top_up(tw_scheduler *scheduler, const tw_selection *selection, tw_error *error);
