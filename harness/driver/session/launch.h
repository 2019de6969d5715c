// Finds a runner, and works out the command that starts it.
#pragma once

#include "base/error.h"

#include <stddef.h>

#define TW_DEFAULT_CPU "max"

// All zeros is the built-in runner: natively on Arm, and under QEMU elsewhere.
typedef struct tw_launch {
    const char *runner; // a path, or the NAME of a twincheck-runner-NAME beside the driver
    const char *cpu;    // a QEMU CPU model
    const char *exec;   // a shell command that starts a runner, in place of the other two
    double timeout;     // seconds for a kernel on a case; 0 lets it follow the size of the case
    const char *const *qemu_arguments; // further ones, ended by a null; they force emulation
    struct tw_coverage *coverage;      // if not null, it is told which code runs
} tw_launch;

typedef struct tw_start {
    char **arguments; // ended by a null
    size_t count;
    const char *cpu; // for reports: the model, `native`, or `exec`
    bool emulated;   // by a QEMU that the driver itself starts
} tw_start;

// For reports: the command or the runner as the user gave it, or `neon`.
const char *tw_launch_name(const tw_launch *launch);

bool tw_plan_start(const tw_launch *launch, tw_start *start, tw_error *error);
void tw_start_free(tw_start *start);

// The absolute path of a runner, to be freed; null if there is none.
char *tw_locate_runner(const char *runner, tw_error *error);
