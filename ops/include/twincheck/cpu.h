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
    TW_CPU_SVE2P1 = 1 << 8,
    TW_CPU_SME = 1 << 9,
    TW_CPU_SME2 = 1 << 10,
    TW_CPU_SME2P1 = 1 << 11,
    TW_CPU_SME_FA64 = 1 << 12, // NEON and all of SVE in streaming mode
    TW_CPU_SME_I16I64 = 1 << 13,
    TW_CPU_SME_F64F64 = 1 << 14,
    TW_CPU_SME_F16F16 = 1 << 15,
    TW_CPU_SME_B16B16 = 1 << 16,
    TW_CPU_SVE_I8MM = 1 << 17,
    TW_CPU_SVE_BF16 = 1 << 18,
    TW_CPU_SVE_F32MM = 1 << 19,
    TW_CPU_SVE_BITPERM = 1 << 20,
    TW_CPU_SVE_B16B16 = 1 << 21,
    TW_CPU_FCMA = 1 << 22,
    TW_CPU_LUT = 1 << 23,
    // Optional on 32-bit Arm. Every AArch64 core has the first two.
    TW_CPU_NEON = 1 << 24,
    TW_CPU_VFPV4 = 1 << 25, // fused multiply-add, and conversion to and from half precision
    TW_CPU_DSP = 1 << 26,   // SMLAD and its kin, on general registers
    TW_CPU_MVE = 1 << 27,   // Helium
    TW_CPU_MVE_FLOAT = 1 << 28,

    // The SVE features mean SVE outside streaming mode, which some cores with SME lack.
    TW_CPU_ANY_SVE = TW_CPU_SVE | TW_CPU_SVE2 | TW_CPU_SVE2P1 | TW_CPU_SVE_I8MM | TW_CPU_SVE_BF16 |
                     TW_CPU_SVE_F32MM | TW_CPU_SVE_BITPERM | TW_CPU_SVE_B16B16,
    TW_CPU_ANY_SME = TW_CPU_SME | TW_CPU_SME2 | TW_CPU_SME2P1 | TW_CPU_SME_FA64 |
                     TW_CPU_SME_I16I64 | TW_CPU_SME_F64F64 | TW_CPU_SME_F16F16 | TW_CPU_SME_B16B16,
};

// Indexed by bit position, and ended by a null.
extern const char *const tw_cpu_feature_names[];

// What this CPU has. Without Linux to ask, it is what the library was compiled for.
uint32_t tw_cpu_features(void);

TW_END_C
