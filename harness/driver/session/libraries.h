// Where a dynamically linked runner finds its loader and its shared libraries.
#pragma once

#include "launch.h"

// Adds what must come before the runner's path: after QEMU's own name if the start is emulated, or
// else as the whole command so far. `loader` is the one that the runner names.
bool tw_add_library_arguments(const tw_launch *launch, const char *loader, tw_start *start,
                              tw_error *error);

// For a runner that ended before its hello. False, and no change, if its libraries are not to
// blame.
bool tw_explain_missing_libraries(const tw_start *start, tw_error *error);
