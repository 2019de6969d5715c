#include "lines.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

typedef enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

typedef struct reader {
    FILE *stream;
    encoding encoding;
    int ahead[2]; // the bytes that told the encoding
    size_t ahead_used;
    bool after_return;
} reader;

static reader open_reader(FILE *stream) {
    reader result = {.stream = stream};
    result.ahead[0] = getc(stream);
    result.ahead[1] = getc(stream);
    if (result.ahead[0] == 0xff && result.ahead[1] == 0xfe) {
        result.encoding = UTF16_LITTLE;
    } else if (result.ahead[0] == 0xfe && result.ahead[1] == 0xff) {
        result.encoding = UTF16_BIG;
    }
    return result;
}

static int next_byte(reader *from) {
    return from->ahead_used < 2 ? from->ahead[from->ahead_used++] : getc(from->stream);
}

static int next_unit(reader *from) {
    const int first = next_byte(from);
    if (from->encoding == UTF8 || first == EOF) {
        return first;
    }
    const int second = next_byte(from);
    if (second == EOF) {
        return EOF;
    }
    return from->encoding == UTF16_LITTLE ? second << 8 | first : first << 8 | second;
}

// Adds a UTF-16 unit, with its partner if it has one, as UTF-8.
static void add_utf16(reader *from, int unit, tw_text *line) {
    uint32_t code = (uint32_t)unit;
    if (code >= 0xd800 && code < 0xdc00) {
        code = 0x10000 + ((code & 0x3ff) << 10 | ((uint32_t)next_unit(from) & 0x3ff));
    }
    const size_t length = 2 + (size_t)(code >= 0x800) + (size_t)(code >= 0x10000);
    char bytes[4];
    for (size_t i = length - 1; i > 0; i--, code >>= 6) {
        bytes[i] = (char)(0x80 | (code & 0x3f));
    }
    bytes[0] = (char)(0xf00 >> length | code);
    tw_text_add_bytes(line, bytes, length);
}

static bool read_line(reader *from, tw_text *line, bool *last, tw_error *error) {
    tw_text_clear(line);
    int unit = next_unit(from);
    if (from->after_return && unit == '\n') {
        unit = next_unit(from);
    }
    for (; unit != EOF && unit != '\n' && unit != '\r'; unit = next_unit(from)) {
        if (unit == 0) {
            return TW_FAIL(error, "found a NUL byte; expected UTF-8, or UTF-16 with a byte order "
                                  "mark");
        }
        if (line->length >= TW_MAX_LINE) {
            return TW_FAIL(error, "the line is over the limit of 1 MiB");
        }
        if (from->encoding != UTF8 && unit >= 0x80) {
            add_utf16(from, unit, line);
        } else {
            const char byte = (char)unit;
            tw_text_add_bytes(line, &byte, 1);
        }
    }
    from->after_return = unit == '\r';
    *last = unit == EOF;
    return !ferror(from->stream) || TW_FAIL(error, "%s", strerror(errno));
}

static const char *content_of(const char *line) {
    tw_skip_prefix(&line, "\xef\xbb\xbf"); // a byte order mark
    return line + strspn(line, " \t\f\x1a");
}

bool tw_read_stream_lines(FILE *stream, const char *name, tw_line_handler *handler, void *context,
                          tw_error *error) {
    reader from = open_reader(stream);
    tw_text line = {0};
    bool ok = true;
    bool last = false;
    size_t number = 0;
    while (ok && !last) {
        number++;
        ok = read_line(&from, &line, &last, error);
        const char *content = content_of(tw_text_string(&line));
        if (ok && content[0] != '\0' && content[0] != '#') {
            ok = handler(context, content, number, error);
        }
    }
    tw_text_free(&line);
    return ok || TW_FAIL_IN(error, "%s:%zu", name, number);
}

bool tw_read_lines(const char *path, tw_line_handler *handler, void *context, tw_error *error) {
    if (strcmp(path, "-") == 0) {
        return tw_read_stream_lines(stdin, "standard input", handler, context, error);
    }
    FILE *stream = fopen(path, "rbe");
    if (stream == NULL) {
        return TW_FAIL(error, "%s: %s", path, strerror(errno));
    }
    const bool ok = tw_read_stream_lines(stream, path, handler, context, error);
    fclose(stream);
    return ok;
}
