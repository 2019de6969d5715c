// The optional instructions that a kernel may need.
#pragma once

#include <stdint.h>
#include <twincheck/status.h>

TW_BEGIN_C

// Bits of a feature mask. Their positions are part of the runner protocol.
enum {
    TW_CPU_FP16 = 1 << 0,
    TW_CPU_DOTPROD = 1 << 1,
    TW_CPU_RDM = 1 << 2,
    TW_CPU_FHM = 1 << 3,
    TW_CPU_I8MM = 1 << 4,
    TW_CPU_BF16 = 1 << 5,
    TW_CPU_SVE = 1 << 6,
    TW_CPU_SVE2 = 1 << 7,
};

// Indexed by bit position, and ended by a null.
extern const char *const tw_cpu_feature_names[];

// What this CPU has; 0 on anything but AArch64 Linux.
uint32_t tw_cpu_features(void);

TW_END_C
