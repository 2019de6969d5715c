#include <stddef.h>
#include <twincheck/cpu.h>

const char *const tw_cpu_feature_names[] = {
    "fp16",     "dotprod",    "rdm",         "fhm",        "i8mm",       "bf16",
    "sve",      "sve2",       "sve2p1",      "sme",        "sme2",       "sme2p1",
    "sme_fa64", "sme_i16i64", "sme_f64f64",  "sme_f16f16", "sme_b16b16", "sve_i8mm",
    "sve_bf16", "sve_f32mm",  "sve_bitperm", "sve_b16b16", "fcma",       "lut",
    "neon",     "vfpv4",      "dsp",         "mve",        "mve_float",  NULL,
};

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

uint32_t tw_cpu_features(void) {
    // Bits of Linux's HWCAP and HWCAP2, by number since older headers lack most of the names.
    static const struct {
        uint32_t feature;
        uint8_t word, bit;
    } capabilities[] = {
        {TW_CPU_FP16, 0, 10},       {TW_CPU_DOTPROD, 0, 20},    {TW_CPU_RDM, 0, 12},
        {TW_CPU_FHM, 0, 23},        {TW_CPU_I8MM, 1, 13},       {TW_CPU_BF16, 1, 14},
        {TW_CPU_SVE, 0, 22},        {TW_CPU_SVE2, 1, 1},        {TW_CPU_SVE2P1, 1, 36},
        {TW_CPU_SME, 1, 23},        {TW_CPU_SME2, 1, 37},       {TW_CPU_SME2P1, 1, 38},
        {TW_CPU_SME_FA64, 1, 30},   {TW_CPU_SME_I16I64, 1, 24}, {TW_CPU_SME_F64F64, 1, 25},
        {TW_CPU_SME_F16F16, 1, 42}, {TW_CPU_SME_B16B16, 1, 41}, {TW_CPU_SVE_I8MM, 1, 9},
        {TW_CPU_SVE_BF16, 1, 12},   {TW_CPU_SVE_F32MM, 1, 10},  {TW_CPU_SVE_BITPERM, 1, 4},
        {TW_CPU_SVE_B16B16, 1, 45}, {TW_CPU_FCMA, 0, 14},       {TW_CPU_LUT, 1, 49},
    };
    const unsigned long words[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    uint32_t features = TW_CPU_NEON | TW_CPU_VFPV4;
    for (size_t i = 0; i < TW_COUNT(capabilities); i++) {
        if ((words[capabilities[i].word] >> capabilities[i].bit & 1) != 0) {
            features |= capabilities[i].feature;
        }
    }
    // On a core with SME alone, these bits may describe streaming mode.
    return (features & TW_CPU_SVE) != 0 ? features : features & ~(uint32_t)TW_CPU_ANY_SVE;
}
#elif defined(__arm__) && defined(__linux__)
#include <sys/auxv.h>

uint32_t tw_cpu_features(void) {
    enum { NEON_BIT = 12, VFPV4_BIT = 16 };
    const unsigned long word = getauxval(AT_HWCAP);
    return TW_CPU_DSP | ((word >> NEON_BIT & 1) != 0 ? TW_CPU_NEON : 0) |
           ((word >> VFPV4_BIT & 1) != 0 ? TW_CPU_VFPV4 : 0);
}
#else
uint32_t tw_cpu_features(void) {
    uint32_t features = 0;
#ifdef __ARM_FEATURE_SIMD32
    features |= TW_CPU_DSP;
#endif
#if defined(__arm__) && defined(__ARM_FEATURE_FMA)
    features |= TW_CPU_VFPV4;
#endif
#ifdef __ARM_FEATURE_MVE
    features |= TW_CPU_MVE | ((__ARM_FEATURE_MVE & 2) != 0 ? TW_CPU_MVE_FLOAT : 0);
#endif
    return features;
}
#endif
