#include "fuzz.h"

#include <stdarg.h>
#include <stdlib.h>

void tw_fuzz_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

bool tw_fuzz_outcome(bool accepted, const tw_error *error) {
    TW_REQUIRE(accepted || error->message[0] != '\0', "refused without a message");
    return accepted;
}

FILE *tw_fuzz_open(const uint8_t *data, size_t size) {
    FILE *stream = fmemopen((void *)data, size, "rb");
    TW_REQUIRE(stream != NULL, "cannot open the input as a stream");
    return stream;
}
