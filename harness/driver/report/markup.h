// Writes XML and HTML so that text from users cannot become markup.
#pragma once

#include "base/error.h"

#include <stdio.h>

// The format is markup, and takes %s, %zu, %.1f and %%. Every %s is UTF-8 text, which is escaped
// for an element or a quoted attribute. Characters that XML forbids, or that would disguise the
// text around them, are spelled out.
TW_PRINTF(2) void tw_put_markup(FILE *stream, const char *format, ...);
