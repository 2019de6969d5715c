// Small file-system helpers for vector sets.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdio.h>

typedef struct tw_path {
    char text[PATH_MAX + 1];
} tw_path;

// `folder/name`. One that is too long comes out so that the system refuses it as too long.
tw_path tw_join(const char *folder, const char *name);

// A broken symbolic link exists too.
bool tw_exists(const char *path);
bool tw_is_folder(const char *path);
// Like mkdir -p.
bool tw_make_folders(const char *path, tw_error *error);

// Opens for reading, but refuses what could block or never end, such as a pipe or a device.
FILE *tw_open_regular(const char *path, tw_error *error);

// Sets `path: ` and errno's message, and returns false.
bool tw_fail_errno(tw_error *error, const char *path);
