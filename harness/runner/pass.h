// One run of a configured plan, with every check on memory and registers.
#pragma once

#include "stage.h"

// Fills the dense outputs. False if the result now holds a refusal or a fault.
bool tw_run_pass(tw_stage *stage, const tw_setting *setting,
                 const void *const inputs[TW_MAX_INPUTS], void *const outputs[TW_MAX_OUTPUTS]);
