// What a runner's file says about how to start it.
#pragma once

#include "target.h"

#include <limits.h>

typedef struct tw_program {
    const tw_target *target; // null for a script
    char loader[PATH_MAX];   // empty unless it is linked dynamically
} tw_program;

bool tw_inspect_program(const char *path, tw_program *found, tw_error *error);
