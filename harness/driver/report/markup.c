#include "markup.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void put_escaped(const char *text, FILE *stream) {
    while (*text != '\0') {
        if (strchr("&<>\"'", *text) != NULL) {
            fprintf(stream, "&#%d;", *text++);
        } else if (*text == '\n') {
            putc(*text++, stream);
        } else {
            text = tw_put_visible_character(text, stream);
        }
    }
}

void tw_put_markup(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    while (*format != '\0') {
        if (*format != '%') {
            putc(*format++, stream);
        } else if (tw_skip_prefix(&format, "%s")) {
            put_escaped(va_arg(arguments, const char *), stream);
        } else if (tw_skip_prefix(&format, "%zu")) {
            fprintf(stream, "%zu", va_arg(arguments, size_t));
        } else if (tw_skip_prefix(&format, "%.1f")) {
            fprintf(stream, "%.1f", va_arg(arguments, double));
        } else if (tw_skip_prefix(&format, "%%")) {
            putc('%', stream);
        } else {
            abort();
        }
    }
    va_end(arguments);
}
