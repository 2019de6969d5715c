// Writes a file whole or not at all: what was there stays until the new one is complete.
#pragma once

#include "error.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct tw_output_file {
    FILE *stream;
    const char *path;
    char *target;  // the path with its links followed
    char *partial; // null when writing straight to a device, a pipe or standard output
} tw_output_file;

// The path `-` is standard output.
bool tw_output_open(tw_output_file *file, const char *path, tw_error *error);
bool tw_output_commit(tw_output_file *file, tw_error *error);

// Whether all writes since the last call went through. If not, it sets errno.
bool tw_flush(FILE *stream);

// Finds out before a long run whether its result can be written.
bool tw_output_probe(const char *path, tw_error *error);

// Whether output goes straight to the path: a device, a pipe or an open descriptor.
bool tw_output_is_stream(const char *path);
// Whether it would take the place of a file that is not empty.
bool tw_output_replaces_data(const char *path);

// A file, however its path is spelled or linked. One that is yet to be made is a name in a folder.
typedef struct tw_file_identity {
    dev_t device;
    ino_t inode; // 0 if not even the folder exists
    mode_t type; // for S_ISREG and its kin; 0 if there is no file
    char name[NAME_MAX + 1];
} tw_file_identity;

// The path `-` stands for the descriptor `dash`.
tw_file_identity tw_identify_file(const char *path, int dash);
bool tw_same_file(const tw_file_identity *a, const tw_file_identity *b);
