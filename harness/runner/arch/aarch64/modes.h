// See modes.S.
#pragma once

#include "protocol/lengths.h"

#include <stdbool.h>

size_t tw_sve_bytes(void);
size_t tw_streaming_bytes(void);

enum { TW_SVCR_STREAMING = 1, TW_SVCR_ZA = 2 };
uint64_t tw_read_svcr(void);

// What TPIDR2 points to while ZA is dormant: where a callee that wants ZA must save it.
typedef struct tw_lazy_save {
    _Alignas(16) void *buffer;
    uint64_t rows;
} tw_lazy_save;
const tw_lazy_save *tw_read_tpidr2(void);

// Turns streaming mode and ZA off. Leaving streaming mode clears d8 to d15.
void tw_stop_sme(void);
// Turns ZA on, copies one row into all of it and into ZT0, and leaves it dormant.
void tw_fill_dormant_za(const uint8_t row[TW_LONGEST_VECTOR], bool has_zt0,
                        const tw_lazy_save *save);
// The first four rows of the 32-bit outer product of two vectors of 16 bytes.
void tw_sample_smopa(const int8_t left[16], const int8_t right[16],
                     int32_t rows[4][TW_LONGEST_VECTOR / sizeof(int32_t)]);
