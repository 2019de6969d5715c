#include <stddef.h>
#include <twincheck/cpu.h>

const char *const tw_cpu_feature_names[] = {"fp16", "dotprod", "rdm",  "fhm", "i8mm",
                                            "bf16", "sve",     "sve2", NULL};

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

uint32_t tw_cpu_features(void) {
    static const struct {
        uint32_t feature;
        unsigned long word, mask;
    } capabilities[] = {
        {TW_CPU_FP16, AT_HWCAP, HWCAP_ASIMDHP}, {TW_CPU_DOTPROD, AT_HWCAP, HWCAP_ASIMDDP},
        {TW_CPU_RDM, AT_HWCAP, HWCAP_ASIMDRDM}, {TW_CPU_FHM, AT_HWCAP, HWCAP_ASIMDFHM},
        {TW_CPU_I8MM, AT_HWCAP2, HWCAP2_I8MM},  {TW_CPU_BF16, AT_HWCAP2, HWCAP2_BF16},
        {TW_CPU_SVE, AT_HWCAP, HWCAP_SVE},      {TW_CPU_SVE2, AT_HWCAP2, HWCAP2_SVE2},
    };
    uint32_t features = 0;
    for (size_t i = 0; i < TW_COUNT(capabilities); i++) {
        if ((getauxval(capabilities[i].word) & capabilities[i].mask) != 0) {
            features |= capabilities[i].feature;
        }
    }
    return features;
}
#else
uint32_t tw_cpu_features(void) {
    return 0;
}
#endif
