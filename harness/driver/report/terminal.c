#include "terminal.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_terminal(FILE *stream) {
    const char *name = getenv("TERM");
    return isatty(fileno(stream)) && (name == NULL || strcmp(name, "dumb") != 0);
}

const char *tw_colour_code(FILE *stream, tw_colour colour) {
    static const char *const codes[] = {"\033[0m",    "\033[1m",  "\033[2m",
                                        "\033[1;31m", "\033[32m", "\033[33m"};
    const char *refusal = getenv("NO_COLOR");
    return (refusal == NULL || refusal[0] == '\0') && is_terminal(stream) ? codes[colour] : "";
}

enum { LINE_WIDTH = 79, NOTHING = -1, STATUS = -2 };

// The bar's thousandths, or one of the above. The lock of standard error guards it.
static int shown = NOTHING;

static bool has_room_for_progress(void) {
    return is_terminal(stdout) && is_terminal(stderr);
}

void tw_show_progress(const char *label, size_t done, size_t total) {
    static const char bar[] = "==============================";
    const int width = (int)strlen(bar);
    const int share = (int)(1000 * (double)done / (double)total);
    flockfile(stderr);
    if (share != shown && shown != STATUS && has_room_for_progress()) {
        shown = share;
        fprintf(stderr, "\r[%-*.*s] %zu/%zu on %.20s", width, width * share / 1000, bar, done,
                total, label);
    }
    funlockfile(stderr);
}

static void clear(bool bar_too) {
    flockfile(stderr);
    if (shown == STATUS || (bar_too && shown != NOTHING)) {
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
        shown = NOTHING;
    }
    funlockfile(stderr);
}

void tw_clear_progress(void) {
    clear(true);
}

void tw_show_status(const char *format, ...) {
    if (!has_room_for_progress()) {
        return;
    }
    char line[LINE_WIDTH + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c != '\0'; c++) { // a kernel's name may hold anything
        *c = *c >= ' ' && *c <= '~' ? *c : '?';
    }
    flockfile(stderr);
    shown = STATUS;
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
    funlockfile(stderr);
}

void tw_clear_status(void) {
    clear(false);
}
