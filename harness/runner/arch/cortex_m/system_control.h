// The registers of the System Control Space that the runner uses, by Arm's names.
#pragma once

#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
#define TW_HAS_FP_REGISTERS 1
#else
#define TW_HAS_FP_REGISTERS 0
#endif

#ifndef __ASSEMBLER__
#include <stdint.h>

// NOLINTNEXTLINE(performance-no-int-to-ptr)
#define TW_REGISTER(address) (*(volatile uint32_t *)(address))

#define DWT_CTRL TW_REGISTER(0xe0001000)
#define DWT_CYCCNT TW_REGISTER(0xe0001004)
#define SYST_CSR TW_REGISTER(0xe000e010)
#define SYST_RVR TW_REGISTER(0xe000e014)
#define SYST_CVR TW_REGISTER(0xe000e018)
#define CPUID TW_REGISTER(0xe000ed00)
#define CFSR TW_REGISTER(0xe000ed28)
#define MMFAR TW_REGISTER(0xe000ed34)
#define BFAR TW_REGISTER(0xe000ed38)
#define MPU_TYPE TW_REGISTER(0xe000ed90)
#define MPU_CTRL TW_REGISTER(0xe000ed94)
#define MPU_RNR TW_REGISTER(0xe000ed98)
#define MPU_RBAR TW_REGISTER(0xe000ed9c)
#define MPU_RASR_OR_RLAR TW_REGISTER(0xe000eda0)
#define MPU_MAIR0 TW_REGISTER(0xe000edc0)
#define DEMCR TW_REGISTER(0xe000edfc)

// Makes earlier writes to these registers take effect.
static inline void tw_synchronize(void) {
    __asm__ volatile("dsb\n isb" ::: "memory");
}
#endif
