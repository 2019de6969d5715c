// A fuzz target gives any bytes to one parser, and then uses the result as twincheck would.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

// Each target defines this. True if the parser accepted the input, which is 8-byte aligned.
bool tw_fuzz(const uint8_t *data, size_t size);

// Aborts unless a property holds.
#define TW_REQUIRE(property, ...) ((property) ? (void)0 : tw_fuzz_fail(__VA_ARGS__))
_Noreturn TW_PRINTF(1) void tw_fuzz_fail(const char *format, ...);

// Returns `accepted`, and aborts if a refusal has no message.
bool tw_fuzz_outcome(bool accepted, const tw_error *error);

// A stream that reads the bytes.
FILE *tw_fuzz_open(const uint8_t *data, size_t size);
