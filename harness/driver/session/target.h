// The kinds of machine that a runner can be built for. See docs/targets.md.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct tw_target {
    const char *name;
    const char *emulator, *package; // the second is Debian's name for the first
    const char *cpu, *bench_cpu;    // unless --cpu names one
    const char *board;              // that QEMU emulates round a runner with no OS; null for Linux
    const char *triplet;            // of Linux, as in the names of its folders of libraries
} tw_target;

typedef enum tw_target_index { TW_AARCH64, TW_ARMV7, TW_CORTEX_M55, TW_CORTEX_M4 } tw_target_index;
extern const tw_target tw_targets[TW_CORTEX_M4 + 1];

// Null stands for the default.
static inline bool tw_is_32_bit(const tw_target *target) {
    return target != NULL && target != &tw_targets[TW_AARCH64];
}

// Null if there is none.
const tw_target *tw_target_named(const char *name, tw_error *error);
