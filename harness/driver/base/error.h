// A message for the user, handed up from where the cause is known.
#pragma once

#include <stdbool.h>

#define TW_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct tw_error {
    char message[1024];
} tw_error;

TW_PRINTF(2) void tw_error_set(tw_error *error, const char *format, ...);
// Puts `context: ` before the message.
TW_PRINTF(2) void tw_error_prefix(tw_error *error, const char *format, ...);

// Both are false, so that a function can `return TW_FAIL(error, ...)`.
#define TW_FAIL(error, ...) (tw_error_set(error, __VA_ARGS__), false)
#define TW_FAIL_IN(error, ...) (tw_error_prefix(error, __VA_ARGS__), false)
