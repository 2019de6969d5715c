// Runs readelf and addr2line: those of the cross toolchain, or else the machine's own.
#pragma once

#include "base/text.h"

// Finds out before a long run whether both are there.
bool tw_require_binutils(tw_error *error);

// `options` is ended by a null, and `path` comes after them. `input` may be null.
bool tw_run_binutil(const char *name, const char *const *options, const char *path,
                    const char *input, tw_text *output, tw_error *error);
