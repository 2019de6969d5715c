// Sends trials to the runner at once, and judges each result on its own.
#pragma once

#include "checker.h"

// Ways in which a case is run again, to learn what its first verdict could not say.
enum {
    TW_VARY_APART = 1 << 0,   // not in place
    TW_VARY_MARGINS = 1 << 1, // with room between the tensors and their guard pages
    TW_VARY_LENIENT = 1 << 2, // as TW_ACTION_CHECK_LENIENTLY
    TW_VARY_PATIENT = 1 << 3, // with the whole timeout, even if a hang would be excused
};

bool tw_check_batch(tw_checker *checker, tw_trial *trials, size_t count, unsigned variation,
                    tw_error *error);
