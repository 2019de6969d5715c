// Colour and a progress bar: on a terminal only.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

typedef enum tw_colour { TW_PLAIN, TW_BOLD, TW_DIM, TW_RED, TW_GREEN, TW_YELLOW } tw_colour;

// The escape sequence; empty in a pipe, on a dumb terminal, or under NO_COLOR.
const char *tw_colour_code(FILE *stream, tw_colour colour);

// On standard error.
void tw_show_progress(const char *label, size_t done, size_t total);
void tw_clear_progress(void);
// A line that stands in for the bar until it is cleared.
TW_PRINTF(1) void tw_show_status(const char *format, ...);
void tw_clear_status(void);
