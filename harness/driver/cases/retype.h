// Moves a case to other element types, keeping its numbers as far as those can hold them.
#pragma once

#include "case.h"

// `changed` is a copy of the finished case `original`, in which a key that names a type has been
// set. Fits its quantization and its values to the new types, and finishes it. False if that
// gives no valid case.
bool tw_case_retype(tw_case *changed, const tw_case *original);
