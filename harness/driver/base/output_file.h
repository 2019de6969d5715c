// Writes a file whole or not at all: what was there stays until the new one is complete.
#pragma once

#include "error.h"

#include <stdio.h>

typedef struct tw_output_file {
    FILE *stream;
    const char *path;
    char *target;  // the path with its links followed
    char *partial; // null when writing straight to a device, a pipe or standard output
} tw_output_file;

// The path `-` is standard output.
bool tw_output_open(tw_output_file *file, const char *path, tw_error *error);
bool tw_output_commit(tw_output_file *file, tw_error *error);

// Finds out before a long run whether its result can be written.
bool tw_output_probe(const char *path, tw_error *error);
