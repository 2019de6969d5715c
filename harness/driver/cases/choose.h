// Moves a case to another choice, such as of a type, keeping its numbers as far as can be.
#pragma once

#include "keys.h"

// Sets a choice or a flag in a finished case, fits its shapes, quantization and values to that, and
// finishes it. False if that gives no valid case.
bool tw_case_choose(tw_case *c, const tw_key *key, size_t choice);
