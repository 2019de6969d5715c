// One run of a configured plan, with every check on memory and registers.
#pragma once

#include "fixture.h"

// Fills the dense outputs. False if a refusal or a trap kept it from that. Whatever else is wrong
// goes in the result, and the run goes on, so that an excuse for one fault hides no other.
bool tw_run_pass(tw_fixture *fixture, const tw_setting *setting,
                 const void *const inputs[TW_INPUT_LIMIT], void *const outputs[TW_OUTPUT_LIMIT]);
