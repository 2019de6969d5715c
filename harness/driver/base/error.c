#include "error.h"

#include <stdarg.h>
#include <stdio.h>

void tw_error_set(tw_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void tw_error_prefix(tw_error *error, const char *format, ...) {
    const tw_error cause = *error;
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    tw_error_set(error, "%s: %s", context, cause.message);
}
