#include "terminal.h"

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

// The thousandths on show, or -1.
static int shown = -1;

void tw_show_progress(const char *label, size_t done, size_t total) {
    static const char bar[] = "==============================";
    const int width = (int)strlen(bar);
    const int share = (int)(1000 * (double)done / (double)total);
    if (share != shown && is_terminal(stdout) && is_terminal(stderr)) {
        shown = share;
        fprintf(stderr, "\r[%-*.*s] %zu/%zu on %.20s", width, width * share / 1000, bar, done,
                total, label);
    }
}

void tw_clear_progress(void) {
    if (shown >= 0) {
        fprintf(stderr, "\r%79s\r", "");
        shown = -1;
    }
}
