// Runs other programs to their end, and gives them room to work in.
#pragma once

#include "text.h"

typedef struct tw_tool {
    const char *const *arguments; // ended by a null; the first is looked up in PATH
    const char *folder;           // to run in; null for the current one
    const char *input;            // null for none
    tw_text *output;              // gets standard output
    tw_text *errors;              // gets standard error; null sends it to `output`
} tw_tool;

// The exit status as a shell gives it: 127 if the program could not start. An interrupt ends the
// program and all that it started.
int tw_run_tool(const tw_tool *tool);

// The path of a program in PATH, to be freed; null if there is none.
char *tw_find_tool(const char *name);

// A new folder under TMPDIR, by its absolute path, to be freed. Null on failure.
char *tw_make_temporary_folder(const char *purpose, tw_error *error);
// Removes a folder with all that it holds. Follows no links.
void tw_remove_folder(const char *path);
