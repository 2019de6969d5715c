// The part of `run` that follows coverage, after the plain draws.
#pragma once

#include "options.h"
#include "scheduler.h"

// For one CPU, before its first case. Null unless the options ask for exploring.
tw_explorer *tw_explorer_for(const tw_options *options, tw_coverage *coverage);
// The scheduler's explorer has learnt from the plain draws.
bool tw_explore(tw_scheduler *scheduler, const tw_selection *selection, const tw_options *options,
                tw_error *error);
// Adds the kept cases to the report, whether the run came to its end or not, and frees.
void tw_end_exploration(tw_explorer *explorer, tw_report *report);
