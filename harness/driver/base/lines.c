#include "lines.h"

#include "interrupt.h"
#include "memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

typedef struct reader {
    FILE *stream;
    size_t longest_line;
    encoding encoding;
    int ahead[2]; // the bytes that told the encoding
    size_t ahead_used;
    bool after_return;
} reader;

static reader open_reader(FILE *stream, size_t longest_line) {
    reader result = {.stream = stream, .longest_line = longest_line};
    result.ahead[0] = getc(stream);
    result.ahead[1] = result.ahead[0] != EOF ? getc(stream) : EOF;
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

// A byte of UTF-8, or two of UTF-16, which go to `bytes` too.
static int next_unit(reader *from, tw_text *bytes) {
    int unit = 0;
    for (int i = 0; i < (from->encoding == UTF8 ? 1 : 2); i++) {
        const int byte = next_byte(from);
        if (byte == EOF) {
            return EOF;
        }
        tw_text_add_bytes(bytes, &(char){(char)byte}, 1);
        unit = from->encoding == UTF16_BIG ? unit << 8 | byte : unit | byte << 8 * i;
    }
    return unit;
}

static bool decode_utf16(encoding from, tw_text *line, tw_error *error) {
    iconv_t converter = iconv_open("UTF-8", from == UTF16_BIG ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1) {
        return TW_FAIL(error, "the C library cannot convert UTF-16: %s", strerror(errno));
    }
    char *in = line->characters;
    size_t in_left = line->length;
    size_t out_left = 2 * in_left;
    char *const utf8 = tw_allocate(out_left, 1);
    char *out = utf8;
    const bool ok = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    tw_text_clear(line);
    tw_text_add_bytes(line, utf8, (size_t)(out - utf8));
    free(utf8);
    iconv_close(converter);
    return ok || TW_FAIL(error, "not valid UTF-16: a lone surrogate, or a character cut short");
}

static bool read_line(reader *from, tw_text *line, bool *last, tw_error *error) {
    static const char too_long[] = "the line is over the limit of 1 MiB";
    const size_t width = from->encoding == UTF8 ? 1 : 2;
    tw_text_clear(line);
    int unit = next_unit(from, line);
    if (from->after_return && unit == '\n') {
        tw_text_clear(line);
        unit = next_unit(from, line);
    }
    for (; unit != EOF && unit != '\n' && unit != '\r'; unit = next_unit(from, line)) {
        if (unit == 0) {
            return TW_FAIL(error, "found a NUL byte; expected UTF-8, or UTF-16 with a byte order "
                                  "mark");
        }
        if (line->length / width > from->longest_line) {
            return TW_FAIL(error, too_long);
        }
    }
    from->after_return = unit == '\r';
    *last = unit == EOF;
    if (!*last) {
        line->characters[line->length -= width] = '\0';
    }
    return (!tw_interrupted() || TW_FAIL(error, "interrupted")) &&
           (!ferror(from->stream) || TW_FAIL(error, "%s", strerror(errno))) &&
           (from->encoding == UTF8 || line->length == 0 ||
            decode_utf16(from->encoding, line, error)) &&
           (line->length <= from->longest_line || TW_FAIL(error, too_long));
}

static const char *content_of(const char *line) {
    tw_skip_prefix(&line, "\xef\xbb\xbf"); // a byte order mark
    return line + strspn(line, " \t\f\x1a");
}

bool tw_read_stream_lines(FILE *stream, const char *name, tw_line_handler *handler, void *context,
                          tw_error *error) {
    reader from = open_reader(stream, TW_MAX_LINE);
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

bool tw_read_text(FILE *stream, tw_text *text, int *line_number, tw_error *error) {
    reader from = open_reader(stream, SIZE_MAX);
    tw_text line = {0};
    bool ok = true;
    *line_number = 0;
    for (bool last = false; ok && !last; ++*line_number) {
        ok = read_line(&from, &line, &last, error);
        const char *content = content_of(tw_text_string(&line));
        tw_text_add(text, "%s%s", content, last ? "" : "\n");
    }
    tw_text_free(&line);
    return ok;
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
