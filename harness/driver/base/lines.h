// Reads a text file line by line, as editors on any system save it: UTF-8 or UTF-16, with or
// without a byte order mark, and with any line ending.
#pragma once

#include "text.h"

enum { TW_MAX_LINE = 1 << 20 };

// Gets each line that is neither blank nor a `#` comment, without its ending and leading space.
typedef bool tw_line_handler(void *context, const char *line, size_t number, tw_error *error);

// Errors, the handler's too, name the file and the line. The path `-` is standard input.
bool tw_read_lines(const char *path, tw_line_handler *handler, void *context, tw_error *error);
bool tw_read_stream_lines(FILE *stream, const char *name, tw_line_handler *handler, void *context,
                          tw_error *error);

// Adds all the lines, of any length, as UTF-8. Gives the number of the one that it stopped at.
bool tw_read_text(FILE *stream, tw_text *text, int *line_number, tw_error *error);
