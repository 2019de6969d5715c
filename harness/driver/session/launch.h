// Finds a runner, and works out the command that starts it.
#pragma once

#include "base/error.h"

#include "base/text.h"
#include "protocol/lengths.h"
#include "target.h"

// All zeros is the built-in runner: natively on Arm, and under QEMU elsewhere.
typedef struct tw_launch {
    const tw_target *target;  // null leaves it to the runner
    const char *runner;       // a path, or the NAME of a twincheck-runner-NAME beside the driver
    const char *cpu;          // a QEMU CPU model
    const char *exec;         // a shell command that starts a runner, in place of the other two
    const char *qemu;         // the emulator, in place of the installed one
    const char *sysroot;      // a folder with the loader and the libraries of a dynamic runner
    const char *library_path; // further folders of libraries, separated by colons
    double timeout; // seconds for a kernel on a case; 0 lets it follow the size of the case
    const char *const *qemu_arguments; // further ones, ended by a null; they force emulation
    struct tw_coverage *coverage;      // if not null, it is told which code runs
} tw_launch;

typedef struct tw_start {
    char **arguments; // ended by a null
    size_t count;
    const tw_target *target; // null behind a command or a script, until its hello
    const char *cpu;         // for reports: the model, `native`, or `exec`
    bool emulated;           // by a QEMU that the driver itself starts
    bool is_dynamic;         // the runner is known to be linked so
} tw_start;

// How one of a session's processes differs from the CPU that was asked for. All zeros is not at
// all.
typedef struct tw_core {
    tw_length length; // of SVE
    bool lacks_fa64;
} tw_core;

static inline bool tw_same_core(tw_core a, tw_core b) {
    return a.length == b.length && a.lacks_fa64 == b.lacks_fa64;
}

// For reports: the command or the runner as the user gave it; or else `neon`, or the target
// if that has no NEON.
const char *tw_launch_name(const tw_launch *launch);

// One of the options given that a script or --exec would not heed; null if there is none.
const char *tw_option_for_programs(const tw_launch *launch);

bool tw_plan_start(const tw_launch *launch, tw_start *start, tw_error *error);
void tw_start_add(tw_start *start, const char *argument);
void tw_start_free(tw_start *start);
// Changes the CPU that QEMU is given, if there is a QEMU.
void tw_start_on_core(tw_start *start, tw_core core);
// Such as "QEMU 7.2.19", if the launch has an emulator; otherwise it adds nothing.
void tw_describe_emulator(tw_text *out, const tw_launch *launch);
