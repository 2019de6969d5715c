#include "runner/arch.h"

const char *const tw_register_names[] = {"x19", "x20", "x21", "x22", "x23", "x24",  "x25",
                                         "x26", "x27", "x28", "x29", "d8",  "d9",   "d10",
                                         "d11", "d12", "d13", "d14", "d15", "FPCR", NULL};

uint32_t tw_core_identity(void) {
    uint64_t midr = 0;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
    return (uint32_t)midr;
}
